"""Reports the outcome of `--expect` to people and to a CI server."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from brick_core.atomic import atomic_file
from brick_core.terminal import print_table
from brick_sorter.expectations import Verdict


def report_verdicts(verdicts: Sequence[Verdict], source: str, junit: Path | None) -> bool:
    """List the differences on standard error, write JUnit XML if asked, and say whether there were none."""
    rows = [
        (verdict.sighting.time, verdict.sighting, *difference)
        for verdict in verdicts
        for difference in verdict.differences
    ]
    if rows:
        counts = ", ".join(f"{count} {kind}" for kind, count in Counter(row[2] for row in rows).items())
        print_table(
            ("stamp", "part", "difference", "detail"), rows, f"Not as expected: {counts}", stderr=True
        )
    else:
        print_table(("parts", "differences"), [(len(verdicts), 0)], "As expected", stderr=True)
    if junit:
        write_junit(verdicts, source, junit)
    return not rows


def write_junit(verdicts: Sequence[Verdict], source: str, path: Path) -> None:
    """One test case for each part."""
    root = ElementTree.Element("testsuites")
    failures = sum(bool(verdict.differences) for verdict in verdicts)
    suite = _element(root, "testsuite", name=source, tests=max(len(verdicts), 1), failures=failures, errors=0)
    for verdict in verdicts:
        sighting = verdict.sighting
        name = f"{sighting} at {sighting.time:.3f} s, box {list(sighting.box or ())}"
        case = _element(suite, "testcase", classname=source, name=name)
        if verdict.differences:
            message = "; ".join(f"{kind}: {detail}" for kind, detail in verdict.differences)
            _element(case, "failure", type=verdict.differences[0].kind, message=message)
    if not verdicts:
        # CI servers fail a report that has no test case.
        _element(suite, "testcase", classname=source, name="no part expected, none reported")
    ElementTree.indent(root)
    with atomic_file(path) as partial:
        ElementTree.ElementTree(root).write(partial, encoding="utf-8", xml_declaration=True)


def _element(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    # XML has no way to write control characters, which a label or a path may hold.
    text = {key: re.sub(r"[\x00-\x1f\ud800-\udfff]", "?", str(value)) for key, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, text)
