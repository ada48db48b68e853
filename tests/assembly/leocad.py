"""A booklet's steps as LeoCAD draws them, in its own style and perspective."""

import os
import shutil
import subprocess

from brick_assembly.files.ldraw import write_ldraw
from brick_perception.images import list_images, read_image
from brick_training.library_store import installed_library

NEEDS = "It needs leocad, xvfb-run or a display, and an LDraw library (LDRAWDIR)."


def available():
    return bool(
        shutil.which("leocad")
        and (os.environ.get("DISPLAY") or shutil.which("xvfb-run"))
        and installed_library()
    )


def draw_steps(booklet, folder, turning=True):
    """From the corner that the booklet shows in each step, or else all from LeoCAD's default camera."""
    model = folder / "model.ldr"
    write_ldraw(booklet.steps, model)
    by_view = {}
    for panel in booklet.panels:
        angles = (30 if panel.camera.pitch_rad > 0 else -30, 45 + 90 * panel.camera.quadrant)
        by_view.setdefault(("--camera-angles", *angles) if turning else (), []).append(panel.number)
    pictures = {}
    for view, numbers in by_view.items():
        display = [] if os.environ.get("DISPLAY") else ["xvfb-run", "--auto-servernum"]
        options = [
            "--libpath",
            installed_library(),
            "--image",
            folder / "step.png",
            "--width",
            800,
            "--height",
            600,
        ]
        command = [*display, "leocad", *options, "--from", numbers[0], "--to", numbers[-1], *view, model]
        subprocess.run(list(map(str, command)), check=True, capture_output=True, timeout=200)
        for number, path in enumerate(list_images(folder), numbers[0]):
            if number in numbers:
                pictures[number] = read_image(path)
            path.unlink()
    return [pictures[panel.number] for panel in booklet.panels]
