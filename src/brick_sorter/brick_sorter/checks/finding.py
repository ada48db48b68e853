"""The outcome of one test."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "failed", "untested"]
    measured: str
    advice: str = ""
    """What to change, or what would let the test be made."""


def judged(check: str, measured: str, *faults: str | bool) -> Finding:
    """A fault is its advice, or False where it does not apply."""
    advice = " ".join(fault for fault in faults if isinstance(fault, str) and fault)
    return Finding(check, "failed" if advice else "ok", measured, advice)
