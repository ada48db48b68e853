from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from brick_conveyor.drivers.sim import SimDriver
from brick_core.errors import InputError
from brick_core.line_file import Bin, reference_line
from brick_sorter.live import LivePipeline
from brick_sorter.paced import Paced
from brick_sorter.pipeline import Pipeline
from brick_sorter.rig import open_rig
from brick_sorter.sim.settings import sim_settings
from brick_sorter.unattended import HaltWatch


def short_line():
    """Only the first gate, so that a ride takes three seconds. It takes everything."""
    line = reference_line()
    return line.model_copy(
        update={
            "belt": line.belt.model_copy(update={"end_m": 0.5}),
            "mechanism": line.mechanism.model_copy(update={"gates": line.mechanism.gates[:1]}),
            "routes": (line.routes[0].model_copy(update={"categories": ()}),),
            # A busy test machine is no fault of the line.
            "timing": line.timing.model_copy(update={"watchdog_s": 5, "max_latency_s": 2}),
        }
    )


def test_parts_end_in_the_bins_that_their_records_name(true_names):
    with open_rig(sim_settings("sim", parts=8, pair_share=0)) as rig:
        ends = []
        rig.source.belt.on_end.append(lambda part: ends.append(part.end))
        records = [record.fields() for record in Pipeline(rig, true_names(rig.scorer)).run()]
    assert (rig.scorer.score.right, rig.scorer.score.doubled) == (8, 0)
    assert sorted(record["bin"] for record in records) == sorted(ends)
    assert len({record["id"] for record in records}) == 8


def test_the_fast_belt_is_counted_but_not_sorted(true_names):
    with open_rig(sim_settings("sim:fast", parts=10)) as rig:
        pipeline = Pipeline(rig, true_names(rig.scorer))
        records = [record.fields() for record in pipeline.run()]
    assert (len(records), rig.scorer.score.missed) == (10, 0)
    assert not any("bin" in record for record in records)
    with pytest.raises(InputError, match="no conveyor"), pipeline.control():
        pass


def test_a_full_bin_ends_an_unattended_run(true_names):
    line = short_line().model_copy(update={"bins": {"straight-liftarms": Bin(capacity=1)}})
    with open_rig(sim_settings("sim", parts=9), line) as rig:
        pipeline = Pipeline(rig, true_names(rig.scorer))
        pipeline.observers.append(watch := HaltWatch(pipeline.stop))
        reasons = [record.fields()["reason"] for record in pipeline.run()]
    assert "straight-liftarms" in watch.cause
    assert reasons[0] == "sorted"
    assert "interrupted" in reasons


@pytest.mark.parametrize("kind", [Pipeline, LivePipeline])
def test_a_failing_detector_leaves_the_outputs_safe(kind, true_names):
    class Broken(true_names):
        def add(self, crop):
            assert rig.driver.command.enabled
            raise MemoryError

    with open_rig(sim_settings("sim", parts=0), short_line(), real_time=kind is LivePipeline) as rig:
        with pytest.raises(MemoryError):
            list(kind(rig, Broken(rig.scorer)).run())
        assert not rig.driver.command.enabled


@pytest.mark.parametrize("kind", [Pipeline, LivePipeline])
def test_a_reader_that_leaves_stops_the_line(kind, true_names):
    with open_rig(sim_settings("sim", parts=0), short_line(), real_time=kind is LivePipeline) as rig:
        with closing(kind(rig, true_names(rig.scorer)).run()) as records:
            next(records)
            assert rig.driver.command.enabled
        assert not rig.driver.command.enabled


def test_in_overload_every_part_is_accounted_for_once(true_names):
    settings = sim_settings("sim:fast", parts=20, speed_mps=0.3, parts_per_minute=360)
    with open_rig(settings) as rig:
        # Unlike a live belt, a paced one loses no frame on a busy test machine.
        paced = Paced(rig.source)
        rig = replace(rig, source=paced, now_ns=paced.now_ns)
        records = list(LivePipeline(rig, true_names(rig.scorer, naming_s=0.6)).run())
    assert len({record.track_id for record in records}) == len(records) == 20
    assert 0 < sum(record.detection is None for record in records) < 20


def test_a_recording_never_drives_hardware_unless_asked(tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), np.zeros((720, 1280, 3), np.uint8))
    with open_rig(str(tmp_path), reference_line().model_copy(update={"driver": "hardware"})) as rig:
        assert type(rig.driver) is SimDriver
    with pytest.raises(InputError, match="driver: hardware"), open_rig(str(tmp_path), driver="hardware"):
        pass
