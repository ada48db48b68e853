"""Renders the scenes of a job folder. This runs in BlenderProc's environment, which lacks our packages."""

import json
import os
import sys
import threading
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from startup import start_blenderproc


def render_job(folder):
    start_blenderproc(folder)
    import blenderproc as bproc
    import stage

    job = json.loads((folder / "job.json").read_bytes())
    shapes = dict(np.load(folder / "shapes.npz"))
    # Filmic, the default, drains the colour from plastic.
    bproc.renderer.set_output_format(view_transform="Standard")
    if job["samples"]:
        sample_sparingly(bproc, job["samples"])
    bproc.renderer.enable_segmentation_output(map_by="instance")
    for number, scene in enumerate(job["scenes"]):
        stage.build(scene, shapes)
        started_s = time.process_time()
        result = bproc.renderer.render(verbose=True)
        np.savez(
            folder / f"{number}.npz",
            colours=result["colors"],
            pieces=np.array(result["instance_segmaps"], np.uint16),
            render_cpu_s=time.process_time() - started_s,
        )


def sample_sparingly(bproc, samples):
    """Few samples and the denoiser's fast mode. Glass needs the bounces that BlenderProc turns off."""
    bproc.renderer.set_max_amount_of_samples(samples)
    bproc.renderer.set_noise_threshold(0)
    bproc.renderer.set_denoiser(None)
    bproc.renderer.set_light_bounces(
        diffuse_bounces=2, glossy_bounces=2, transmission_bounces=8, max_bounces=8
    )
    cycles = bpy.context.scene.cycles
    cycles.use_denoising = bpy.context.view_layer.cycles.use_denoising = True
    cycles.denoiser, cycles.denoising_quality, cycles.denoising_prefilter = "OPENIMAGEDENOISE", "FAST", "NONE"
    cycles.use_fast_gi = False
    cycles.filter_width = 1.2


def exit_with_parent():
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=exit_with_parent, daemon=True).start()
    # `bpy` can crash while the interpreter shuts down, which would hide the true status.
    try:
        render_job(Path(sys.argv[1]))
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
