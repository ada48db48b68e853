"""Renders the shards that a data set still lacks, in local processes or on a Ray cluster."""

import logging
import multiprocessing
import os
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from pathlib import Path

from brick_core.atomic import atomic_folder
from brick_core.errors import InputError
from brick_training.datasets.shards import MANIFEST, Manifest, Renderer, shard_folder
from brick_training.progress import progress_bar
from brick_training.resuming import resumable_folder

_renderer: Renderer
"""Set once in each local worker, so that meshes are not sent again with every shard."""


def render_dataset(renderer: Renderer, out: Path, workers: int = 1, ray_address: str | None = None) -> None:
    """Make the data set `out`, or finish it if the same renderer began it."""
    with resumable_folder(out, MANIFEST, Manifest.of(renderer)):
        todo = [index for index in range(renderer.shard_count) if not shard_folder(out, index).is_dir()]
        if not todo:
            return
        if ray_address:
            finished = _on_ray(renderer, out, todo, ray_address)
        else:
            finished = _in_processes(renderer, out, todo, workers)
        with progress_bar("Rendering") as show:
            for done, _ in enumerate(finished, renderer.shard_count - len(todo) + 1):
                show(done / renderer.shard_count, f"{done} of {renderer.shard_count} shards")


def _in_processes(renderer: Renderer, out: Path, todo: list[int], workers: int) -> Iterator[None]:
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(workers, len(todo)), context, _start_worker, (renderer,))
    try:
        for future in as_completed([pool.submit(_render_here, index, out) for index in todo]):
            yield future.result()
    except BrokenExecutor:
        raise InputError("A worker died, perhaps for lack of memory. Repeat the command to resume.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(renderer: Renderer) -> None:
    global _renderer
    _renderer = renderer
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Pool workers would otherwise outlive a killed command, and write beside the one that resumes it."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _render_here(index: int, out: Path) -> None:
    with atomic_folder(shard_folder(out, index)) as folder:
        _renderer.render_shard(index, folder)


def _on_ray(renderer: Renderer, out: Path, todo: list[int], address: str) -> Iterator[None]:
    try:
        import ray
    except ImportError as error:
        raise InputError("Rendering on a cluster needs Ray: install brick-sorter[cluster].") from error
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}") from error
    try:
        task = ray.remote(_render_to_bytes).options(scheduling_strategy="SPREAD")
        shared = ray.put(renderer)
        waiting = [task.remote(shared, index) for index in todo]
        while waiting:
            (ready,), waiting = ray.wait(waiting)
            index, files = ray.get(ready)
            with atomic_folder(shard_folder(out, index)) as folder:
                for name, content in files.items():
                    (folder / name).write_bytes(content)
            yield None
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    finally:
        ray.shutdown()


def _render_to_bytes(renderer: Renderer, index: int) -> tuple[int, dict[str, bytes]]:
    """The files travel back through Ray, so the nodes need no shared disk."""
    with tempfile.TemporaryDirectory() as folder:
        renderer.render_shard(index, Path(folder))
        return index, {path.name: path.read_bytes() for path in Path(folder).iterdir()}
