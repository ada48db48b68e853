"""How well a pixel's colour fits a brick's, under a shading that is learned from the known bricks.

A surface shows `gain * colour + lift`, with one gain and one lift for each kind of surface. Both start as
broad beliefs, which the pixels of known bricks narrow.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.raster import Raster
from brick_assembly.reading.evidence import Evidence
from brick_assembly.shapes import FACING_X, FACING_Z, KINDS, LEVEL, PALETTE, Floats
from brick_core.colours import colours

NOISE_LEVELS = 6.0
HALF_FIT = 14.0
"""The squared Mahalanobis distance at which a misfit is one half."""
# Gain and lift, how far a drawing's may be from those, and how far they vary within one drawing.
_SIDE = ((0.86, 12), (0.11, 15), (0.045, 15))
BELIEFS = np.array(
    [
        ((1, 0), (0.02, 3), (0.01, 2)),
        _SIDE,
        _SIDE,
        ((0.85, 5), (0, 0), (0.14, 20)),
        ((0.7, 5), (0, 0), (0.2, 20)),
    ]
)
SAMPLES = 1500
WITNESSES = 3.0
"""All the pixels of one colour count as this many independent ones."""


class Shading:
    def __init__(
        self, evidence: Evidence, known: Sequence[Brick], from_below: bool, raster: Raster | None = None
    ) -> None:
        """`raster` shows the known bricks, where their camera has been found."""
        self.palette = tuple(dict.fromkeys([*PALETTE, *(brick.colour for brick in known)]))
        rgb = np.array([colours()[code].rgb for code in self.palette], float)
        self._terms = np.stack([rgb, np.ones_like(rgb)], axis=2)
        beliefs = BELIEFS.copy()
        if from_below:
            beliefs[LEVEL] = _SIDE
        means, doubts, varying = beliefs[:, 0], *(beliefs[:, row, None] ** 2 * np.eye(2) for row in (1, 2))
        if raster is not None:
            chosen = np.flatnonzero((raster.labels > 0) & (evidence.flat > 0.9))
            chosen = chosen[:: len(chosen) // SAMPLES + 1]
            seen = Raster(raster.labels.take(chosen), raster.nearness.take(chosen))
            columns, tints = self.columns(known)[seen.slots], evidence.tints[evidence.tint.take(chosen)]
            for kind in (LEVEL, FACING_X, FACING_Z):
                own = seen.kinds == kind
                means[kind], doubts[kind] = self._learn(
                    means[kind], doubts[kind], varying[kind], columns[own], tints[own]
                )
        self.misfits = self._misfits(evidence.tints, means, doubts + varying)
        """[tint * KINDS + kind, colour's column], from 0 to 1."""

    def columns(self, bricks: Sequence[Brick]) -> NDArray[np.int32]:
        """For each slot of a raster of these bricks."""
        return np.array([0, *(self.palette.index(brick.colour) for brick in bricks)], np.int32)

    def _precisions(self, doubt: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(
            np.linalg.inv(self._terms @ doubt @ self._terms.transpose(0, 2, 1) + NOISE_LEVELS**2 * np.eye(3))
        )

    def _learn(
        self,
        belief: NDArray[np.float64],
        doubt: NDArray[np.float64],
        varying: NDArray[np.float64],
        columns: NDArray[np.int32],
        tints: Floats,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Pixels that new bricks cover fit badly, and so lose their say."""
        terms, mean, spread = self._terms[columns], belief, doubt
        for narrowing in (1, 0.2, 0):
            errors = tints - terms @ mean
            distances = np.einsum(
                "ni,nij,nj->n", errors, self._precisions(doubt * narrowing + varying)[columns], errors
            )
            weights = np.exp(-((distances / HALF_FIT) ** 2) * 2)
            weights *= WITNESSES / NOISE_LEVELS**2 / (np.bincount(columns)[columns] / 2 + 15)
            weighted = (terms * weights[:, None, None]).reshape(-1, 2).T
            spread = np.linalg.inv(np.linalg.inv(doubt) + weighted @ terms.reshape(-1, 2))
            mean = spread @ (np.linalg.solve(doubt, belief) + weighted @ tints.ravel())
        return mean, spread

    def _misfits(self, tints: Floats, means: NDArray[np.float64], doubts: NDArray[np.float64]) -> Floats:
        centres = np.concatenate([self._terms @ mean for mean in means])
        precisions = np.concatenate([self._precisions(doubt) for doubt in doubts])
        pulled = np.einsum("nij,nj->ni", precisions, centres)
        # The quadratic form, multiplied out, is one matrix product for all tints, kinds and colours.
        factors = np.column_stack([precisions.reshape(-1, 9), -2 * pulled, (pulled * centres).sum(axis=1)])
        powers = np.column_stack(
            [(tints[:, None] * tints[..., None]).reshape(-1, 9), tints, np.ones(len(tints))]
        )
        odds = np.square(powers.astype(np.float32) @ (factors.T / HALF_FIT).astype(np.float32))
        return np.asarray(odds / (odds + 1)).reshape(len(tints) * KINDS, -1)
