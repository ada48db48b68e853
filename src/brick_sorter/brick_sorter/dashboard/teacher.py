"""Which bundle the line uses: teaching a new one, going back, and remembering the choice."""

import asyncio
import hashlib
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import Field

from brick_core.atomic import atomic_file
from brick_core.documents import Section, read_document
from brick_core.errors import InputError
from brick_perception.bundle import read_bundle
from brick_sorter.dashboard.lesson import Outcome, Task
from brick_sorter.dashboard.link import Link


class Taught(Section):
    folder: str = Field(pattern=r"^taught-[0-9a-f]{8}$")
    time_s: float
    outcome: Outcome


class Choice(Section):
    """None stands for the bundle that the line was started with."""

    version: Literal[1] = 1
    current: Taught | None = None
    other: Taught | None = None


class Shelf:
    """The bundles taught from one untaught bundle. Those of another stay apart, and are kept."""

    def __init__(self, home: Path, untaught: Path | None) -> None:
        self.home = home
        """The line's folder, which holds its crops too."""
        self.untaught = untaught.absolute() if untaught else None
        bundle = read_bundle(untaught)
        content = bundle.gallery.to_bytes() if bundle.gallery else bundle.finder
        self.teachable = bundle.gallery is not None
        self.catalogue = bundle.catalogue
        self.folder = home / "models" / hashlib.sha256(content).hexdigest()[:12]
        self._file = self.folder / "choice.json"
        kept = read_document(self._file, Choice) if self._file.exists() else Choice()
        # Someone may have moved a bundle out, to use it elsewhere.
        current, other = (
            each if each and (self.folder / each.folder).is_dir() else None
            for each in (kept.current, kept.other)
        )
        self.choice = Choice(current=current, other=other)

    def path(self, taught: Taught | None) -> Path | None:
        return self.folder / taught.folder if taught else self.untaught

    @property
    def current(self) -> Path | None:
        return self.path(self.choice.current)

    def choose(self, choice: Choice) -> None:
        """A bundle that is no longer on offer is removed, since the corrections can make it again."""
        with atomic_file(self._file) as partial:
            partial.write_text(choice.model_dump_json(indent=1), "utf-8")
        old, self.choice = self.choice, choice
        for taught in (old.current, old.other):
            if taught and taught not in (choice.current, choice.other):
                shutil.rmtree(self.folder / taught.folder, ignore_errors=True)


class Teacher:
    """Lives in the server's event loop."""

    def __init__(self, shelf: Shelf, link: Link, catalogue: str) -> None:
        self._shelf, self._link, self._catalogue = shelf, link, catalogue
        self._busy = False

    def status(self) -> dict[str, object]:
        shelf = self._shelf
        where = {"path": str(shelf.current or ""), "teachable": shelf.teachable, "busy": self._busy}
        return shelf.choice.model_dump(exclude={"version"}) | where

    async def teach(self) -> dict[str, object]:
        """Switch to the new bundle, unless it did worse in the test: then it is only offered."""
        shelf = self._shelf
        with self._alone():
            out = shelf.folder / f"taught-{uuid.uuid4().hex[:8]}"
            try:
                task = Task(store=shelf.home, model=shelf.untaught, catalogue=self._catalogue, out=out)
                outcome = await _learn_apart(task)
                taught = Taught(folder=out.name, time_s=time.time(), outcome=outcome)
                switched = outcome.right_after >= outcome.right_before
                if switched:
                    await self._switch(taught)
                else:
                    shelf.choose(Choice(current=shelf.choice.current, other=taught))
            except BaseException:
                shutil.rmtree(out, ignore_errors=True)
                raise
        return {"switched": switched, "outcome": outcome.model_dump()}

    async def use_other(self) -> None:
        choice = self._shelf.choice
        if choice.current == choice.other:
            raise InputError("Nothing has been taught yet, so there is no other model.")
        with self._alone():
            await self._switch(choice.other)

    async def _switch(self, taught: Taught | None) -> None:
        await asyncio.to_thread(self._link.load_model, self._shelf.path(taught))
        await asyncio.to_thread(self._shelf.choose, Choice(current=taught, other=self._shelf.choice.current))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if self._busy:
            raise InputError("The model is being changed already. Wait until that is done.")
        self._busy = True
        try:
            yield
        finally:
            self._busy = False


async def _learn_apart(task: Task) -> Outcome:
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-m", "brick_sorter.dashboard.lesson", task.model_dump_json())
    process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe)
    try:
        output, complaint = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(last_line.removeprefix("Error: ") or "Teaching was cut short.")
    return Outcome.model_validate_json(output)
