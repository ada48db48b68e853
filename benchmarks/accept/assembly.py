"""Reading generated booklets: step by step, from the PDF alone, and from LeoCAD's pictures."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from tests.assembly import leocad

from brick_assembly.bricks import flat
from brick_assembly.generating.booklet import make_booklet
from brick_assembly.reading.booklet import BookletReader
from brick_assembly.reading.pdf import pages
from brick_assembly.reading.proposals import Proposals
from brick_assembly.reading.step import no_proposals, read_pair
from brick_assembly.scoring import aligned, score
from brick_core.terminal import print_table
from brick_perception.images import decode_image

FIRST_SEED = 4_000_000
"""Training draws from 1,000,000 on, and the reader was tuned on seeds below 1,000 and from 2 to 4 million."""
LARGE_BRICKS = 300


def own_pictures(booklet, _):
    return [decode_image(booklet.picture(panel)) for panel in booklet.panels]


def by_steps(booklet, folder, propose, draw=own_pictures, network=True, compare=True):
    """Each step from its two pictures and the true bricks before it. An unexplained step scores nothing."""
    counts, seconds, pictures = Counter(), [], draw(booklet, folder)
    for panel, before, after in zip(booklet.panels, [None, *pictures], pictures, strict=False):
        started_s, known = time.process_time(), panel.bricks[: -len(panel.added)]
        reading = read_pair(before, after, known, propose if network else no_proposals, compare=compare)
        found, doubts = (reading.added, reading.lookalikes) if reading and reading.explained else ([], {})
        seconds.append(time.process_time() - started_s)
        scored = score(found, panel.added)
        counts.update(
            exact=len(scored.exact), extra=len(scored.extra), unexplained=not found, doubts=len(doubts)
        )
    counts["models"] = counts["exact"] == len(flat(booklet.steps)) and not counts["extra"]
    return counts, seconds


def from_pdf(booklet, folder, propose):
    booklet.write_pdf(folder / "booklet.pdf")
    started_s, reader, truth = time.process_time(), BookletReader(propose), flat(booklet.steps)
    reader.read(pages(folder / "booklet.pdf"))
    seconds = [(time.process_time() - started_s) / len(booklet.panels)] * len(booklet.panels)
    scored = score(aligned(flat(reader.model), truth), truth)
    counts = Counter(exact=len(scored.exact), extra=len(scored.extra), models=scored.model_exact)
    counts.update(
        unexplained=len(reader.unexplained), doubts=sum(len(step.lookalikes) for step in reader.steps)
    )
    return counts, seconds


# How, on how many booklets, and the least share of exact bricks and of exact models.
MEASURES = {
    "steps": (by_steps, 100, 0.995, 0),
    "pdf": (from_pdf, 100, 0, 0.8),
    "compare-only": (partial(by_steps, network=False), 20, 0, 0),
    "network-only": (partial(by_steps, compare=False), 20, 0, 0),
    "leocad": (partial(by_steps, draw=leocad.draw_steps), 20, 0.9, 0),
    "leocad-unturned": (partial(by_steps, draw=partial(leocad.draw_steps, turning=False)), 10, 0, 0),
    "large": (from_pdf, 1, 0.9, 0),
}


def measure(name, seeds, propose):
    """The table's row, and whether it falls short."""
    how, _, least_bricks, least_models = MEASURES[name]
    total, seconds = Counter(), []
    for seed in seeds:
        booklet = make_booklet(seed, LARGE_BRICKS if name == "large" else None)
        with tempfile.TemporaryDirectory() as folder:
            counts, taken = how(booklet, Path(folder), propose)
        counts["bricks"] = len(flat(booklet.steps))
        print(name, seed, dict(counts), np.round(taken, 2).tolist(), file=sys.stderr)
        total.update(counts)
        seconds += taken
    share = total["exact"] / total["bricks"]
    row = [
        name,
        len(seeds),
        total["bricks"],
        100 * share,
        *(total[key] for key in ("extra", "doubts", "unexplained")),
    ]
    row += [int(total["models"]), *np.percentile(seconds, (50, 99, 100)).tolist()]
    return row, share < least_bricks or total["models"] < least_models * len(seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", choices=MEASURES, nargs="+", default=list(MEASURES))
    parser.add_argument("--booklets", type=int, help="For each measure, in place of its own count.")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="The first booklet's.")
    options, propose, results = parser.parse_args(), Proposals(), []
    for name in options.measure:
        if "leocad" in name and not leocad.available():
            print(f"Skipped {name}. {leocad.NEEDS}")
            continue
        seeds = range(options.seed, options.seed + (options.booklets or MEASURES[name][1]))
        results.append(measure(name, seeds, propose))
    columns = (
        "measure",
        "booklets",
        "bricks",
        "exact, %",
        "extra",
        "with lookalikes",
        "unexplained steps",
        "exact models",
    )
    print_table(
        (*columns, "CPU s a step: median", "99th", "most"), [row for row, _ in results], "Generated booklets"
    )
    return any(short for _, short in results)


if __name__ == "__main__":
    sys.exit(main())
