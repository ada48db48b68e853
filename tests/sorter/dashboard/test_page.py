"""The page itself, in Chromium, on a line that stands still."""

import pytest
from playwright.sync_api import expect
from tests.sorter.dashboard.session import press, turn_to

from brick_core.sorting import State

SCREENS = {"phone": (360, 640), "tablet": (820, 1180), "desktop": (1440, 900)}


def tab_to(page, text):
    for _ in range(60):
        page.keyboard.press("Tab")
        if (
            text
            in page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")[:60]
        ):
            return
    pytest.fail(f"The keyboard does not reach {text}.")


def test_a_label_with_markup_stays_text_and_can_be_undone(page, served):
    label = '<img src=x onerror="document.title=1">../<b>'
    served.send()
    page.goto(f"{served.url}#correct")
    page.get_by_role("textbox").fill(label)
    page.get_by_role("button", name="Add as a new label").click()
    expect(page.locator("#notice-text")).to_have_text(f"1 picture named {label}.")
    press(page, "Undo")
    expect(page.locator("#waiting")).to_have_text("1")
    expect(page.locator("#notice-text")).to_have_text("Undone.")
    page.get_by_role("button", name="Add as a new label").click()
    expect(page.locator("#waiting")).to_be_hidden()
    turn_to(page, "Teach")
    expect(page.locator("#corrections b")).to_have_text(label)
    assert (page.title(), page.locator('img[src="x"]').count()) == ("Brick sorter", 0)


def test_an_unticked_picture_is_left_and_a_sure_part_can_be_corrected(page, served):
    first, second, sure = served.send(), served.send(), served.send(sure=True)
    page.goto(served.url)
    page.locator(f'#parts [data-key="{sure}"] button').click()
    expect(page.locator(".group")).to_have_count(2)
    page.locator(".group").first.get_by_role("button", name="3706").click()
    expect(page.locator(".group")).to_have_count(1)
    page.locator(f'input[value="{first}"]').uncheck()
    page.get_by_role("button", name="3705").click()
    expect(page.locator(f'input[value="{second}"]')).to_be_hidden()
    assert {each["part"]: each["ids"] for each in served.get("corrections")} == {
        "3706": [sure],
        "3705": [second],
    }


def test_it_can_be_worked_by_keyboard(page, served):
    served.send()
    page.goto(served.url)
    state = page.locator("#state")
    expect(state).to_have_text("Ready")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(state).to_have_text("Stopped")
    for target in ("Reset", "Correct"):
        tab_to(page, target)
        page.keyboard.press("Enter")
    expect(page.locator(".group")).to_be_visible()
    tab_to(page, "Search")
    page.keyboard.type("brick 2x4\n\n")
    expect(page.locator("#notice-text")).to_have_text("1 picture named Brick 2 x 4.")
    expect(state).to_have_text("Ready")
    page.keyboard.press("Escape")
    expect(state).to_have_text("Stopped")


def test_speed_gates_and_bins_are_controlled(page, served):
    with served.pipeline.control() as controller:
        controller._bins.counts["pins"] = 7
    page.goto(served.url)
    pins = page.locator('#bins [data-key="pins"]')
    expect(pins.locator("b")).to_have_text("7")
    pins.get_by_role("button").click()
    expect(page.locator("#notice")).to_contain_text("Press again")
    pins.get_by_role("button").click()
    expect(pins.locator("b")).to_have_text("0")
    turn_to(page, "Machine")
    with page.expect_response("**/api/order"):
        page.get_by_label("Belt speed").fill("12.5")
    assert served.state().set_speed_mps == 0.125
    press(page, "Gears")
    expect(page.locator("#notice")).to_contain_text("Testing Gears")
    press(page, "Start")
    expect(page.locator("#notice")).to_contain_text("A gate is being tested")
    assert served.state().state is State.IDLE


def test_stop_is_in_reach_on_every_page_and_screen(page, served):
    for size in range(30, 130, 12):
        served.send(size=(size, 20))
    page.goto(served.url)
    for name, ready in (
        ("Watch", ".part"),
        ("Correct", ".group"),
        ("Teach", "#teach"),
        ("Machine", "#speed"),
    ):
        turn_to(page, name)
        expect(page.locator(ready).first).to_be_visible()
        for screen, (width, height) in SCREENS.items():
            page.set_viewport_size({"width": width, "height": height})
            on_top, page_width = page.evaluate(
                """() => {
                    scrollTo(0, 1e6);
                    const { x, y, width, height } = document.getElementById("stop").getBoundingClientRect();
                    const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
                    return [onTop?.id, document.documentElement.scrollWidth];
                }"""
            )
            assert (on_top, page_width <= width) == ("stop", True), (name, screen)


def test_it_shows_a_lost_line_and_finds_it_again(page, serve):
    served = serve()
    page.goto(served.url)
    state = page.locator("#state")
    expect(state).to_have_text("Ready")
    with served.pipeline.control():
        expect(state).to_have_text("No connection")
    expect(state).to_have_text("Ready")
    serve.end()
    expect(page.locator("#banner")).to_contain_text("The belt may still be moving")
    serve(port=served.port)
    expect(state).to_have_text("Ready")
