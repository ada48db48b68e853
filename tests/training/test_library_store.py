import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from brick_core.errors import InputError
from brick_training import library_store
from brick_training.cli import app
from brick_training.parts import choose_parts, mould_variants

FILES = {
    "ldraw/LDConfig.ldr": "0 !COLOUR Red CODE 4 VALUE #FF0102 EDGE #333333\n",
    "ldraw/parts/99999x.dat": "0 Wedge\n"
    + "".join(
        f"3 16 {corners}\n"
        for corners in ("0 0 0 20 0 0 0 20 0", "0 0 0 0 0 20 20 0 0", "0 0 0 0 20 0 0 0 20")
    ),
    "ldraw/parts/99998.dat": "0 ~Moved to 99999x\n1 16 0 0 0 1 0 0 0 1 0 0 0 1 99999x.dat\n",
}


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
    return data.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        whole = zipped()
        body = {"/complete.zip": whole, "/cut.zip": whole[:200], "/portal": b"<html>", "/huge": whole}.get(
            self.path
        )
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(1 << 40 if self.path == "/huge" else len(whole)))
        self.end_headers()
        self.wfile.write(body or b"")


@pytest.fixture
def mirror():
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def no_library(tmp_path, monkeypatch, mirror):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LDRAWDIR", raising=False)
    monkeypatch.setattr(library_store, "SYSTEM_PLACES", (str(tmp_path / "ldraw"),))
    monkeypatch.setattr(library_store, "OFFICIAL_URL", f"{mirror}/complete.zip")


def ldraw(*options):
    return CliRunner().invoke(app, ["ldraw", *options], catch_exceptions=False).stdout.strip()


def test_a_download_serves_the_other_commands():
    assert ldraw() == str(library_store.downloaded_library())
    chosen = choose_parts(["99998:red", "99999X.DAT:Red"], None, library_store.open_library(None))
    assert [(number, colour.rgb) for number, colour in chosen.pairs] == [("99998", (255, 1, 2))]


def test_a_part_s_other_moulds_are_those_that_the_library_has(tmp_path):
    zipfile.ZipFile(io.BytesIO(zipped())).extractall(tmp_path)
    for number in ("3648a", "3648b", "3705"):
        (tmp_path / "ldraw" / "parts" / f"{number}.dat").write_text(FILES["ldraw/parts/99999x.dat"])
    library = library_store.open_library(None)
    for typed in ("3648a", "3648b"):
        catalogue = choose_parts([typed, "3705", "99998"], None, library).catalogue
        assert mould_variants(catalogue, library) == {typed: ("3648a",)}


def test_an_installed_library_is_found(tmp_path):
    zipfile.ZipFile(io.BytesIO(zipped())).extractall(tmp_path)
    assert ldraw() == str(tmp_path / "ldraw")
    assert not library_store.downloaded_library().exists()


@pytest.mark.parametrize(
    ("path", "message"), [("/gone", "404"), ("/cut.zip", "whole"), ("/portal", "whole"), ("/huge", "limit")]
)
def test_a_failed_download_leaves_the_last_one(mirror, path, message):
    ldraw()
    with pytest.raises(InputError, match=message):
        ldraw("--url", mirror + path)
    (kept,) = library_store.downloaded_library().parent.iterdir()
    assert zipfile.ZipFile(kept).namelist() == list(FILES)


def test_part_lists_and_typed_parts_are_joined(tmp_path):
    (tmp_path / "kit.csv").write_text("Part,Color,Quantity\n4265c,14,2\n32123b,4,1\n")
    chosen = choose_parts(["3705:0"], str(tmp_path / "kit.csv"), None)
    assert [(number, colour.code) for number, colour in chosen.pairs] == [
        ("4265c", 14),
        ("4265c", 4),
        ("3705", 0),
    ]
    assert len(choose_parts([], "paper", None).pairs) == 76


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["3705", "32523x"], "nearest known numbers are 32523"),
        (["3705:Octarine"], "not an LDraw colour"),
        ([], "Give part numbers"),
        (["3705", "--scenes", "3"], "--scenes: It has no effect"),
        (["3705", "--renderer", "cycles", "--size", "9"], "--size"),
        (["3705", "--renderer", "cycles"], "setup-blender"),
    ],
)
def test_render_refuses_before_any_work(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(
            app, ["render", *arguments, "--out", str(tmp_path / "set")], catch_exceptions=False
        )
    assert not (tmp_path / "set").exists()
