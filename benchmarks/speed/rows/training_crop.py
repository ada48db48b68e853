"""One labelled picture for the recogniser, beside BlenderProc's defaults at the same size.

Ours is made in two steps: OpenGL draws a view's layers once, and training colours, lights and places them
anew at each use. Start-up and dropping the part are left out of BlenderProc's time.
"""

import tempfile
from pathlib import Path

import numpy as np
import torch
from benchmarks.speed.measuring import Row, cpu_s

from brick_core.catalogue import PAPER_PAIRS, shipped_catalogue
from brick_training.blender.environment import set_up
from brick_training.blender.process import render_scenes
from brick_training.blender.renderer import Cycles
from brick_training.fast.close_ups import close_ups
from brick_training.fast.tasks import RecogniserTask
from brick_training.fast.training import BATCH, STEPS
from brick_training.networks.recogniser import VIEW_PX
from brick_training.opengl.renderer import LABELS_PER_SHARD, OpenGL, read_views
from brick_training.parts import choose_parts
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

BATCHES = 8
BLENDER_VIEWS = 2


def ours_ms(chosen, seed, folder):
    """To draw and store one view, and to make one picture from a view."""
    renderer = OpenGL(catalogue=chosen.catalogue, meshes=chosen.meshes, seed=seed)
    drawing_s = cpu_s(renderer.render_shard, 0, folder)
    device, size = torch.device("cpu"), BATCH["recogniser", "cpu"]
    bank, dice = ViewBank(list(read_views(folder)), device), Dice(device, seed)
    batches = dice.rng.integers(len(bank.labels), size=(BATCHES, size))
    close_ups(bank, batches[0], VIEW_PX, dice)  # The first call makes the floors' patterns.
    lighting_s = sum(cpu_s(close_ups, bank, labels, VIEW_PX, dice) for labels in batches)
    return 1000 * drawing_s / len(bank.facts), 1000 * lighting_s / batches.size


def blenderproc_ms(chosen, seed, folder):
    renderer = Cycles(**chosen._asdict(), parts_per_scene=1, size=VIEW_PX, views=BLENDER_VIEWS, seed=seed)
    ((_, scene),) = renderer.draw(0, folder)
    (rendered,) = render_scenes([scene], renderer.meshes, folder, samples=None)
    return 1000 * rendered.render_cpu_s / BLENDER_VIEWS


def uses_of_a_view():
    """How often it is lit in a full training run at the defaults: the whole catalogue, on a GPU."""
    views = len(shipped_catalogue().parts) * OpenGL.model_fields["views"].default
    return STEPS["cuda"] * BATCH["recogniser", "cuda"] / RecogniserTask.uses / views


def measure(runs):
    set_up()
    torch.set_num_threads(1)
    numbers, figures = sorted({number for number, _ in PAPER_PAIRS}), []
    for seed in range(runs):
        some = np.random.default_rng(seed).choice(numbers, LABELS_PER_SHARD, replace=False).tolist()
        chosen = choose_parts(some, None, None)
        with tempfile.TemporaryDirectory() as folder:
            figures.append((*ours_ms(chosen, seed, Path(folder)), blenderproc_ms(chosen, seed, Path(folder))))
    drawing, lighting, theirs = np.transpose(figures)
    uses, theirs = uses_of_a_view(), theirs.tolist()
    shared = (lighting + drawing / uses).tolist()
    yield Row(f"One labelled training crop, {uses:.0f} to a view", "ms", shared, 500, theirs)
    yield Row("The same with a new view for each", "ms", (lighting + drawing).tolist(), None, theirs)
