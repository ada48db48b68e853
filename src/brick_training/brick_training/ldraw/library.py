"""Reads an LDraw library, as a folder or as its complete.zip."""

import re
import zipfile
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from brick_core.catalogue import plain_number, unknown_part
from brick_core.colours import Colour, parse_ldconfig
from brick_core.errors import InputError
from brick_training.ldraw.lettering import LETTERED_STUDS, lettering
from brick_training.ldraw.mesh import Floats, Mesh

MAX_DEPTH = 40
MAX_TRIANGLES = 2_000_000
MAX_FILE_BYTES = 32 << 20

_TO_MM_Z_UP = 0.4 * np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)
_SEARCHED = ("parts/", "p/", "unofficial/parts/", "unofficial/p/")


class Header(NamedTuple):
    title: str
    kind: str
    """Such as `Part`, `Shortcut` or `Part Alias`."""
    category: str
    target: str | None
    """The part that this one has moved to, or is an alias of."""
    shop_numbers: dict[str, str]
    """Under `bricklink` and `rebrickable`, where their number is another."""


class Library:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._subfiles: dict[str, Floats] = {}
        self._zip: zipfile.ZipFile | None = None
        if self.path.is_dir():
            names = [file.relative_to(self.path).as_posix() for file in self.path.rglob("*.*")]
        elif zipfile.is_zipfile(self.path):
            self._zip = zipfile.ZipFile(self.path)
            names = self._zip.namelist()
        else:
            raise InputError(f"{path} is neither an LDraw folder nor a zip file of one.")
        self._files = {name.lower().removeprefix("ldraw/"): name for name in names}
        if not self.numbers:
            raise InputError(f"{path} is not an LDraw library: it has no parts/*.dat.")

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        matches = (re.fullmatch(r"(?:unofficial/)?parts/([^/]+)\.dat", name) for name in self._files)
        return tuple(sorted({match[1] for match in matches if match}))

    def __contains__(self, number: str) -> bool:
        return any(f"{folder}{plain_number(number)}.dat" in self._files for folder in _SEARCHED[::2])

    def colours(self) -> dict[int, Colour]:
        if "ldconfig.ldr" not in self._files:
            raise InputError(f"{self.path} has no LDConfig.ldr.")
        return parse_ldconfig(self._read("ldconfig.ldr"))

    def header(self, number: str) -> Header:
        if number not in self:
            raise unknown_part(number, self.numbers, f"the LDraw library {self.path}")
        text = self._text(f"{plain_number(number)}.dat")
        head = re.split(r"\n\s*[1-5]\s", text, maxsplit=1)[0]
        title = " ".join(head.partition("\n")[0].split()[1:])
        kind = re.search(r"!LDRAW_ORG\s+(?:Unofficial_)?(.*?)\s*(?:UPDATE|ORIGINAL|$)", head, re.M)
        category = re.search(r"!CATEGORY\s+(.*\S)", head)
        link = re.search(r"^\s*1(?:\s+\S+){13}\s+(\S+)", text, re.M) if _is_link(title) else None
        return Header(
            title,
            kind[1] if kind else "Part",
            category[1] if category else title.lstrip("~=_|").partition(" ")[0],
            plain_number(link[1]) if link and link[1] in self else None,
            dict(re.findall(r"(?:keywords|,)\s*(bricklink|rebrickable) (\w*\d\w*)", head.lower())[::-1]),
        )

    def resolve(self, number: str) -> str:
        """The current number of a part that may be an alias, or have moved."""
        current = plain_number(number)
        for _ in range(MAX_DEPTH):
            target = self.header(current).target
            if target is None:
                return current
            current = target
        raise InputError(f"LDraw part {number} has moved in a circle.")

    def mesh(self, number: str) -> Mesh:
        current = self.resolve(number)
        try:
            triangles = self._parse(f"{current}.dat", 0) @ _TO_MM_Z_UP
        except InputError as error:
            raise InputError(f"LDraw part {number} cannot be read: {error}") from None
        solid = np.linalg.norm(Mesh(triangles).area_vectors, axis=1) > 1e-6
        if not solid.any():
            raise InputError(f"LDraw part {number} has no surface.")
        return Mesh(triangles[solid])

    def _read(self, key: str) -> str:
        name = self._files[key]
        try:
            with self._zip.open(name) if self._zip else (self.path / name).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1) if self._zip else file.read()
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{name} in {self.path} is unreadable: {error}") from None
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB.")
        return data.decode("utf-8-sig", errors="replace")

    def _text(self, name: str) -> str:
        for folder in _SEARCHED:
            if folder + name in self._files:
                return self._read(folder + name)
        raise InputError(f"its subfile {name} is missing from {self.path}.")

    def _subfile(self, name: str, depth: int) -> Floats:
        if name not in self._subfiles:
            self._subfiles[name] = self._parse(name, depth)
        return self._subfiles[name]

    def _parse(self, name: str, depth: int) -> Floats:
        """A file's triangles in LDraw's own frame, wound anticlockwise."""
        if depth > MAX_DEPTH:
            raise InputError(f"{name} includes itself, or lies more than {MAX_DEPTH} files deep.")
        pieces = [lettering()] if name in LETTERED_STUDS else []
        corners: list[float] = []
        clockwise = invert = False
        count = 0
        for line_number, line in enumerate(self._text(name).splitlines(), 1):
            kind, *words = line.split() or [""]
            try:
                if kind == "0" and words[:1] == ["BFC"]:
                    clockwise = "CW" in words or (clockwise and "CCW" not in words)
                    invert = "INVERTNEXT" in words
                elif kind == "1":
                    subfile = self._subfile(" ".join(words[13:]).lower().replace("\\", "/"), depth + 1)
                    count += len(subfile)
                    if count > MAX_TRIANGLES:
                        raise InputError(f"{name} has more than {MAX_TRIANGLES:,} triangles.")
                    if len(subfile):
                        pieces.append(_placed(subfile, words[1:13], invert))
                    invert = False
                elif kind in ("3", "4"):
                    corners += _polygon(words[1:], int(kind), clockwise)
            except ValueError:
                raise InputError(f"line {line_number} of {name} is malformed.") from None
        triangles = np.concatenate([*pieces, np.array(corners, np.float32).reshape(-1, 3, 3)])
        if not np.isfinite(triangles).all():
            raise InputError(f"{name} has a coordinate that is not a number.")
        return triangles


def _is_link(title: str) -> bool:
    return title.lower().startswith(("~moved to", "="))


def _placed(triangles: Floats, words: list[str], invert: bool) -> Floats:
    x, y, z, a, b, c, d, e, f, g, h, i = map(float, words)
    mirrored = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0
    matrix = np.array([[a, d, g], [b, e, h], [c, f, i], [x, y, z]], np.float32)
    placed: Floats = (triangles.reshape(-1, 3) @ matrix[:3] + matrix[3]).reshape(-1, 3, 3)
    return placed[:, ::-1] if mirrored != invert else placed


def _polygon(words: list[str], sides: int, clockwise: bool) -> list[float]:
    values = [float(word) for word in words[: 3 * sides]]
    if len(values) < 3 * sides:
        raise ValueError
    a, b, c, d = values[:3], values[3:6], values[6:9], values[9:]
    if sides == 3:
        return a + c + b if clockwise else values
    return a + c + b + a + d + c if clockwise else a + b + c + a + c + d
