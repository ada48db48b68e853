"""What three open pages cost the line: CPU time, and the simulated score.

Each line runs twice on the same parts in real time, with no page and with three in headless Chromium. The CPU
time is that of all the line's processes, without the browser. The browser stands in for other devices, so it
is kept to one core, and to a phone's screen, which asks as much of the line as a large one.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from tests.sorter.dashboard.browsing import Sort, announced_url, chromium
from tests.system.launching import Launch, wait_for

from brick_core.line_file import REFERENCE_LINE
from brick_core.terminal import print_table

MAX_ADDED_SHARE = 0.1
SETTLE_S = 5
PLAIN_PARTS = "32524,32140,32054,3737,32072,42003,48989"
"""One for each tray. No two runs in real time see the same views, so a part in doubt would vary by itself."""
PHONE = {"width": 360, "height": 640}
COUNT_VIEWS = """window.views = 0;
new PerformanceObserver((list) => (views += list.getEntries().filter((e) => e.name.endsWith("/view")).length))
    .observe({ type: "resource" });"""


def cpu_s(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def run(kind, pages, options, browser):
    """The share of a core that the line uses, the pictures a second of the slowest page, and the score."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        given = {"parts": options.parts, "seed": 1, "line": options.line, "score": folder / "score.json"}
        opened = [stack.enter_context(browser.new_context(viewport=PHONE)).new_page() for _ in range(pages)]
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, {max(os.sched_getaffinity(0))})
        if kind == "nodes":
            feed = folder / "feed.yaml"
            feed.write_text(json.dumps({"/**/belt": {"ros__parameters": {"only": options.feed}}}))
            given |= {"dashboard": 0, "corrections": folder, "params_file": feed}
            line = stack.enter_context(Launch("sim", folder, **given))
        else:
            words = [word for name, value in given.items() for word in (f"--{name}", value)]
            line = stack.enter_context(Sort(folder, "sim", "--only", options.feed, *words))
        url = announced_url(lambda: line.log)
        for page in opened:
            page.goto(url)
        time.sleep(SETTLE_S)
        root = psutil.Process(line.process.pid)
        processes = [root, *root.children(recursive=True)]
        processes = [each for each in processes if "starter" not in " ".join(each.cmdline())]
        for page in opened:
            page.evaluate(COUNT_VIEWS)
        began_s, used_s = time.monotonic(), cpu_s(processes)
        # A part comes every second or so.
        time.sleep(options.parts * 0.6)
        share = (cpu_s(processes) - used_s) / (time.monotonic() - began_s)
        views = min((page.evaluate("views") for page in opened), default=0) / (time.monotonic() - began_s)
        # A line that has stopped would wait for its operator.
        wait_for(lambda: line.process.poll() is not None, lambda: line.log, options.parts + 20, poll_s=0.5)
        return share, views, json.loads(given["score"].read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=100)
    parser.add_argument("--feed", default=PLAIN_PARTS)
    parser.add_argument("--line", type=Path, default=REFERENCE_LINE)
    parser.add_argument("--only", choices=("sort", "nodes"))
    options, rows, met = parser.parse_args(), [], True
    with chromium() as browser:
        for kind in [options.only] if options.only else ["sort", "nodes"]:
            (alone, _, score), (watched, views, score_watched) = (
                run(kind, pages, options, browser) for pages in (0, 3)
            )
            ends = [
                " / ".join(str(each[end]) for end in ("right", "wrong", "rejected"))
                for each in (score, score_watched)
            ]
            rows.append((kind, f"{alone:.1%}", f"{watched:.1%}", f"{views:.1f}", *ends))
            met &= watched - alone < MAX_ADDED_SHARE and ends[0] == ends[1]
    cost = ("core, no page", "three pages", "pictures a second")
    print_table(("line", *cost, "right / wrong / rejected", "with three pages"), rows)
    return not met


if __name__ == "__main__":
    sys.exit(main())
