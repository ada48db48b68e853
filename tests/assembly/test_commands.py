"""`brick-assembly` as it is typed."""

import io
import json

import pytest
from PIL import Image, ImageDraw
from tests.assembly.drawings import BASE, drawing
from typer.testing import CliRunner

from brick_assembly.cli import app
from brick_assembly.files.ldraw import read_ldraw
from brick_assembly.files.state import read_state
from brick_core.errors import InputError


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def pdf(*pages):
    file = io.BytesIO()
    pages[0].save(file, "PDF", save_all=True, append_images=pages[1:], quality=90)
    return file.getvalue()


def test_generate_read_and_evaluate(tmp_path):
    made, model = tmp_path / "made", tmp_path / "read.ldr"
    run("generate", "--seed", 8, "--bricks", 10, "--shape", "house", "--out", made)
    extras = (
        "--gltf",
        tmp_path / "model.glb",
        "--inventory",
        tmp_path / "parts.csv",
        "--pictures",
        tmp_path / "seen",
    )
    result = run("read", made / "booklet.pdf", "--out", model, "--json", *extras)
    steps = read_ldraw(made / "model.ldr")
    assert result.exit_code == 0
    assert [len(json.loads(line)["added"]) for line in result.stdout.splitlines()] == list(map(len, steps))
    scored = json.loads(run("evaluate", model, made / "model.ldr", "--json").stdout)
    assert scored == {"bricks": 10, "exact": 10, "missed": 0, "extra": 0, "model_exact": True}
    assert len(list((tmp_path / "seen").iterdir())) == len(steps)
    assert all(path.exists() for path in extras[1::2])


@pytest.mark.parametrize("number", [1, 3])
def test_step_writes_the_next_state(number, generated, tmp_path):
    before, after = (generated / "steps" / f"{each:03}" for each in (number - 1, number))
    result = run("step", f"{before}.jpg", f"{after}.jpg", f"{before}.json", "--out", tmp_path / "next.json")
    assert result.exit_code == 0
    assert set(read_state(tmp_path / "next.json")) == set(read_state(after.with_suffix(".json")))


def test_a_picture_without_the_model_is_no_step(generated, tmp_path):
    steps = generated / "steps"
    result = run(
        "step", steps / "002.jpg", steps / "000.jpg", steps / "002.json", "--out", tmp_path / "next.json"
    )
    assert (result.exit_code, (tmp_path / "next.json").exists()) == (1, False)
    assert "cannot be explained" in result.stderr


def test_the_model_so_far_is_kept(tmp_path):
    first, second = (Image.fromarray(drawing(BASE)[..., ::-1]) for _ in range(2))
    ImageDraw.Draw(second).ellipse((180, 130, 230, 180), fill="magenta")
    (tmp_path / "booklet.pdf").write_bytes(pdf(first, second))
    result = run("read", tmp_path / "booklet.pdf", "--out", tmp_path / "model.ldr")
    assert result.exit_code == 1
    assert "Step 2 on page 2" in result.stderr
    assert read_ldraw(tmp_path / "model.ldr") == [BASE]


def letter():
    page = Image.new("RGB", (600, 400), "white")
    ImageDraw.Draw(page).text((30, 30), "Dear builder,\nW 1 4 7 28 X &", fill="black", font_size=64)
    return pdf(page)


LOCK = (
    b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <" + b"1" * 64 + b"> /U <" + b"2" * 64 + b"> >>\n/Root"
)
BAD_PDFS = {
    "empty": (lambda: b"", "damaged"),
    "text": (lambda: b"Step 1: take a brick.", "not a PDF"),
    "cut short": (lambda: letter()[:900], "damaged"),
    "encrypted": (lambda: letter().replace(b"/Root", LOCK), "encrypted"),
    "no steps": (letter, "no building steps"),
}


@pytest.mark.parametrize(("data", "message"), BAD_PDFS.values(), ids=BAD_PDFS)
def test_a_bad_pdf_gets_a_message_and_overwrites_nothing(data, message, tmp_path):
    (tmp_path / "booklet.pdf").write_bytes(data())
    (tmp_path / "model.ldr").write_text("0 mine")
    with pytest.raises(InputError, match=message):
        run("read", tmp_path / "booklet.pdf", "--out", tmp_path / "model.ldr")
    assert (tmp_path / "model.ldr").read_text() == "0 mine"


def test_the_booklet_is_never_the_output(generated):
    with pytest.raises(InputError, match="different files"):
        run("read", generated / "booklet.pdf", "--out", generated / "booklet.pdf")
