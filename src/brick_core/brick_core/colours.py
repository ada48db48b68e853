"""LDraw colours, and the numbers that BrickLink and Rebrickable give them."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from brick_core.errors import InputError

SHIPPED_COLOURS = Path(__file__).parent / "data" / "colours.tsv"

COMMON = {
    0: 17.0, 71: 13.0, 15: 12.0, 72: 9.0, 4: 7.0, 1: 4.5, 14: 4.5, 19: 4.0, 70: 4.0, 2: 2.0, 25: 1.5, 28: 1.5,
    27: 1.3, 320: 1.2, 272: 1.2, 84: 1.0, 297: 1.0, 191: 1.0, 322: 1.0, 10: 0.7, 288: 0.6, 378: 0.6, 3: 0.6,
    321: 0.5, 73: 0.5, 29: 0.6, 5: 0.5, 26: 0.5, 85: 0.5, 30: 0.4, 484: 0.5, 308: 0.4, 330: 0.3, 226: 0.4,
    212: 0.3, 47: 1.2, 43: 0.7, 36: 0.6, 57: 0.4, 46: 0.4, 33: 0.3, 34: 0.2,
}  # fmt: skip
"""Colours in current production, by LDraw code, each with a rough guess at its percentage of all parts."""

_BRICKLINK = {
    0: 11, 1: 7, 2: 6, 3: 39, 4: 5, 5: 47, 6: 8, 7: 9, 8: 10, 9: 62, 10: 36, 11: 40, 12: 25, 13: 23, 14: 3,
    15: 1, 17: 38, 18: 33, 19: 2, 22: 24, 25: 4, 26: 71, 27: 34, 28: 69, 29: 104, 30: 157, 31: 154, 33: 14,
    34: 20, 35: 108, 36: 17, 37: 50, 38: 18, 40: 13, 41: 74, 42: 16, 43: 15, 46: 19, 47: 12, 52: 51, 57: 98,
    70: 88, 71: 86, 72: 85, 73: 42, 78: 90, 80: 67, 82: 65, 84: 150, 85: 89, 92: 28, 135: 66, 148: 77,
    179: 95, 191: 110, 212: 105, 226: 103, 272: 63, 288: 80, 297: 115, 308: 120, 320: 59, 321: 153,
    322: 156, 323: 152, 326: 158, 330: 155, 334: 21, 353: 220, 378: 48, 379: 55, 383: 22, 462: 31, 484: 68,
}  # fmt: skip
_REBRICKABLE = {37: 45, 38: 57, 41: 143, 43: 41, 57: 182, 326: 158, 330: 326, 353: 1050}
"""Where it differs from the LDraw code, among the colours in `_BRICKLINK`."""
_SHOP_NAMES = {"Dark Purple": 85, "Flat Silver": 179}


class Colour(NamedTuple):
    code: int
    name: str
    rgb: tuple[int, int, int]
    """sRGB, 0 to 255."""
    alpha: int
    """255 is opaque."""

    @property
    def bricklink_id(self) -> int | None:
        return _BRICKLINK.get(self.code)

    @property
    def rebrickable_id(self) -> int | None:
        return _REBRICKABLE.get(self.code, self.code) if self.code in _BRICKLINK else None


@cache
def colours() -> dict[int, Colour]:
    """Every LDraw colour, by code."""
    rows = (line.split("\t") for line in SHIPPED_COLOURS.read_text(encoding="utf-8").splitlines()[1:])
    return {int(row[0]): _colour(*row) for row in rows}


def find_colour(name_or_code: str | int) -> Colour | None:
    """By LDraw code, or by name in any case and spacing, with `gray` for `grey`."""
    return _by_key().get(_key(str(name_or_code)))


def get_colour(name_or_code: str | int) -> Colour:
    colour = find_colour(name_or_code)
    if colour is None:
        raise InputError(
            f"{name_or_code!r} is not an LDraw colour, such as 'Light Bluish Grey' or its code, 71."
        )
    return colour


def parse_ldconfig(text: str) -> dict[int, Colour]:
    pattern = (
        r"^0\s+!COLOUR\s+(\S+)\s+CODE\s+(\d+)\s+VALUE\s+#([0-9A-F]{6})\s+EDGE\s+\S+(?:\s+ALPHA\s+(\d+))?"
    )
    return {
        int(code): _colour(code, name.replace("_", " "), rgb, alpha or "255")
        for name, code, rgb, alpha in re.findall(pattern, text, re.M | re.I)
    }


def colour_table(entries: Iterable[Colour]) -> str:
    """The text of `SHIPPED_COLOURS`."""
    rows = (
        f"{entry.code}\t{entry.name}\t{bytes(entry.rgb).hex()}\t{entry.alpha}\n" for entry in sorted(entries)
    )
    return "# Code, name, sRGB and alpha, from the LDraw Parts Library (CC BY 4.0).\n" + "".join(rows)


def _colour(code: str, name: str, rgb: str, alpha: str) -> Colour:
    red, green, blue = bytes.fromhex(rgb)
    return Colour(int(code), name, (red, green, blue), int(alpha))


def _key(text: str) -> str:
    return re.sub(r"[\s_]|(?<=[a-z])-", "", text.lower()).replace("gray", "grey")


@cache
def _by_key() -> dict[str, Colour]:
    own = {_key(key): colour for colour in colours().values() for key in (colour.name, str(colour.code))}
    return own | {_key(name): colours()[code] for name, code in _SHOP_NAMES.items()}
