"""Folders of long work, which only the command that began them may continue."""

import fcntl
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from brick_core.atomic import atomic_folder
from brick_core.errors import InputError


@contextmanager
def resumable_folder(folder: Path, record_name: str, record: BaseModel) -> Iterator[None]:
    """Begin `folder` with a record of its settings, or check them against the record that is there.

    The folder is locked for the block, and what a killed run left half-written is removed.
    """
    path = folder / record_name
    text = record.model_dump_json(indent=1)
    if not path.is_file():
        with atomic_folder(folder) as partial:
            (partial / record_name).write_text(text, encoding="utf-8")
    with path.open("rb+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            changed = _differences(json.load(file), json.loads(text), record_name)
        except BlockingIOError as error:
            raise InputError(f"Another command is still writing to {folder}.") from error
        except ValueError as error:
            raise InputError(f"{path} is damaged. Choose another folder.") from error
        if changed:
            raise InputError(
                f"{folder} was begun with other settings ({', '.join(changed)}). "
                "Repeat the first command to continue it, or choose another folder."
            )
        for leftover in folder.glob(".partial-*"):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()
        yield


def _differences(old: Any, new: Any, name: str) -> list[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        return [found for key in old | new for found in _differences(old.get(key), new.get(key), key)]
    return [] if old == new else [name]
