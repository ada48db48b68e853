"""Relates what a model says, a part and a colour, to the classes of a COCO set."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from brick_core.catalogue import Catalogue, plain_number
from brick_core.errors import InputError
from brick_training.datasets.coco import Category, Picture


class ClassMatcher:
    """Mould variants are one part. Colour counts only where the class has one."""

    def __init__(self, pictures: Iterable[Picture], catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        used = {annotation.category for picture in pictures for annotation in picture.annotations}
        self.categories = sorted(used, key=lambda entry: (not entry.parts, not entry.colour, entry.name))
        """The narrowest first."""

    def accepts(self, category: Category, part: str, colour: str | None = None) -> bool:
        if colour is not None and category.colour not in (None, colour):
            return False
        if category.parts:
            return self._current(part) in map(self._current, category.parts)
        known = self._catalogue.find(part)
        return known is not None and known.category == category.group

    def category(self, part: str, colour: str) -> Category:
        """The set's class for this answer, or one of its own that matches nothing."""
        found = next((category for category in self.categories if self.accepts(category, part, colour)), None)
        return found or Category(f"{part} ({colour})", (part,), colour)

    def _current(self, number: str) -> str:
        known = self._catalogue.find(number)
        return plain_number(known.number if known else number)


def ignoring(pictures: list[Picture], names: Collection[str]) -> list[Picture]:
    """With the classes or supercategories called `names` marked as regions that do not count."""
    present = {name for p in pictures for a in p.annotations for name in (a.category.name, a.category.group)}
    if absent := [name for name in names if name not in present]:
        raise InputError(f"No annotation has the class or supercategory {absent[0]!r} that --ignore names.")
    return [
        replace(
            picture,
            annotations=[
                replace(entry, crowd=True)
                if entry.category.name in names or entry.category.group in names
                else entry
                for entry in picture.annotations
            ],
        )
        for picture in pictures
    ]
