"""Takes the manual's picture of the page again: `python -m tools.screenshot_dashboard`."""

import tempfile
from pathlib import Path

from tests.sorter.dashboard.browsing import TIMEOUT_S, Sort, announced_url, chromium

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "dashboard.png"
PARTS = 24

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Sort(folder, "sim") as sort, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(TIMEOUT_S * 1000)
        page.goto(announced_url(lambda: sort.log))
        while int(page.inner_text("#total")) < PARTS:
            page.wait_for_timeout(250)
        with page.expect_response(
            lambda reply: reply.url.endswith("/view") and any(t["parts"] for t in reply.json()["tracks"])
        ):
            pass
        page.wait_for_timeout(50)
        page.screenshot(path=PICTURE)
