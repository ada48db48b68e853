"""Motion with default settings and no calibration, on random synthetic rigs that it was not tuned on."""

from tests.perception.rig import count, random_rig

SEEDS = range(1000, 1100)


def test_other_rigs():
    counts = {seed: (count((rig := random_rig(seed)).film()), len(rig.things)) for seed in SEEDS}
    wrong = {seed: pair for seed, pair in counts.items() if pair[0] != pair[1]}
    parts = sum(true for _, true in counts.values())
    print(f"\n{len(counts) - len(wrong)} of {len(counts)} rigs, with {parts} parts, are counted exactly.")
    print(f"The others, as seed: (counted, true): {wrong}")
    assert len(wrong) <= 0.02 * len(counts)
