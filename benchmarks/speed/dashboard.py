"""What three open pages cost the line: CPU time, and the simulated score.

Each line runs twice on the same parts in real time, with no page and with three in headless Chromium. The CPU
time is that of all the line's processes, without the browser.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from tests.sorter.dashboard.browsing import TIMEOUT_S, Sort, announced_url, chromium
from tests.system.launching import Launch

from brick_core.line_file import REFERENCE_LINE
from brick_core.terminal import print_table

MAX_ADDED_SHARE = 0.1
SETTLE_S = 5


def cpu_s(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def run(kind, pages, options, browser):
    """The share of a core that the line's processes use, and the score."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        given = {"parts": options.parts, "seed": 1, "line": options.line, "score": folder / "score.json"}
        if kind == "nodes":
            line = stack.enter_context(Launch("sim", folder, dashboard=0, corrections=folder, **given))
        else:
            words = [word for name, value in given.items() for word in (f"--{name}", value)]
            line = stack.enter_context(Sort(folder, "sim", *words))
        url = announced_url(lambda: line.log)
        for _ in range(pages):
            stack.enter_context(browser.new_context()).new_page().goto(url)
        time.sleep(SETTLE_S)
        root = psutil.Process(line.process.pid)
        processes = [root, *root.children(recursive=True)]
        processes = [each for each in processes if "starter" not in " ".join(each.cmdline())]
        began_s, used_s = time.monotonic(), cpu_s(processes)
        # A part comes every second or so.
        time.sleep(options.parts * 0.6)
        share = (cpu_s(processes) - used_s) / (time.monotonic() - began_s)
        line.process.wait(TIMEOUT_S)
        return share, json.loads(given["score"].read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=100)
    parser.add_argument("--line", type=Path, default=REFERENCE_LINE)
    parser.add_argument("--only", choices=("sort", "nodes"))
    options, rows, met = parser.parse_args(), [], True
    with chromium() as browser:
        for kind in [options.only] if options.only else ["sort", "nodes"]:
            (alone, score), (watched, score_watched) = (
                run(kind, pages, options, browser) for pages in (0, 3)
            )
            ends = [
                " / ".join(str(each[end]) for end in ("right", "wrong", "rejected"))
                for each in (score, score_watched)
            ]
            rows.append((kind, f"{alone:.1%}", f"{watched:.1%}", *ends))
            met &= watched - alone < MAX_ADDED_SHARE and ends[0] == ends[1]
    print_table(
        ("line", "core, no page", "three pages", "right / wrong / rejected", "with three pages"), rows
    )
    return not met


if __name__ == "__main__":
    sys.exit(main())
