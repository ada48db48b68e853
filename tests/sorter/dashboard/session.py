"""An operator's whole visit, the same for `brick sort` and for the nodes."""

import json
import re
from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from brick_core.catalogue import Catalogue
from brick_core.line_file import reference_line
from brick_perception.bundle import read_bundle, write_bundle
from brick_perception.gallery import Gallery

PART, NAME = "3648b", "Technic Gear 24 Tooth"


def model_without_the_part(folder):
    bundle = read_bundle()
    gallery, part = bundle.gallery, bundle.catalogue.get(PART)
    kept = np.flatnonzero([bundle.catalogue.find(label) is not part for label in gallery.labels])
    gallery = Gallery(
        gallery.embeddings[kept], tuple(gallery.labels[row] for row in kept), gallery.taught[kept]
    )
    catalogue = Catalogue(parts=tuple(other for other in bundle.catalogue.parts if other is not part))
    write_bundle(replace(bundle, gallery=gallery, catalogue=catalogue), folder / "model")
    return folder / "model"


def patient_line(folder):
    """One gate, for that part alone, and timing that a busy machine cannot trip."""
    line = json.loads(reference_line().model_dump_json())
    line["belt"]["end_m"] = 0.6
    line["mechanism"]["gates"] = [{"bin": "big-gears", "x_m": 0.5}]
    line["routes"] = [{"bin": "big-gears", "parts": [PART]}]
    line["timing"] |= {"watchdog_s": 60, "max_latency_s": 2, "reaction_s": 0.2}
    (folder / "line.json").write_text(json.dumps(line))
    return folder / "line.json"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def turn_to(page, name):
    page.get_by_role("link", name=name).click()


def watch_correct_and_teach(page, url):
    page.goto(url)
    state, sorted_count = page.locator("#state"), page.locator('#bins [data-key="big-gears"] b')
    expect(state).to_have_text("Running")
    expect(page.locator("#no-picture")).to_be_hidden()
    expect(page.locator("#health")).to_contain_text(re.compile("Naming.*Conveyor"))

    press(page, "Stop")
    expect(state).to_have_text("Stopped")
    press(page, "Reset")
    expect(state).to_have_text("Ready")
    press(page, "Start")
    expect(state).to_have_text("Running")

    expect(page.locator("#waiting")).to_have_text(re.compile(r"[3-9]|\d\d"))
    expect(page.locator("#parts .tag.rejected").first).to_be_visible()
    expect(sorted_count).to_have_text("0")
    turn_to(page, "Correct")
    group = page.locator(".group").first
    group.get_by_role("textbox").fill("gear 24 tooth")
    group.get_by_role("button", name=PART).click()
    expect(page.locator("#notice")).to_contain_text(f"named {NAME}")

    turn_to(page, "Teach")
    press(page, "Teach now")
    expect(page.locator("#notice")).to_be_visible()
    assert "now uses what you taught" in page.locator("#notice").inner_text()
    expect(page.locator("#model")).to_contain_text("What you taught")
    expect(state).to_have_text("Running")

    turn_to(page, "Watch")
    expect(sorted_count).to_have_text(re.compile(r"[2-9]|\d\d"))
    expect(page.locator("#parts li", has_text="Big gears").first).to_contain_text(NAME)
