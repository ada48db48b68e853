"""bundle.json: what kind of model a bundle holds, and the numbers that turn its outputs into answers."""

from typing import Literal

from pydantic import Field, model_validator

from brick_core.colours import colours
from brick_core.documents import Section


class Tuning(Section):
    """Priors are relative to a common, expected part's, which is 1."""

    find_score: float = Field(0.5, ge=0, le=1, description="The finder's score from which an object counts.")
    temperature: float = Field(0.033, ge=0.001, le=10, description="Cosines are divided by this.")
    unknown_cosine: float = Field(0.66, ge=-1, le=1, description="A match this weak is as likely a stranger.")
    taught_handicap: float = Field(
        0.05, ge=-1, le=1, description="Taken from a taught photo's cosine, which its rig alone raises."
    )
    unexpected_prior: float = Field(0.05, gt=0, le=1, description="Of a part outside `--catalogue`.")
    distractor_prior: float = Field(0.05, gt=0, le=1, description="Of each shape that is never an answer.")
    stranger_prior: float = Field(0.5, gt=0, le=100, description="Of each thing that is no LEGO part.")
    odd_colour_prior: float = Field(0.1, gt=0, le=1, description="Of a part in a colour not listed for it.")
    known_score: float = Field(0.75, ge=0, le=1, description="Below this score an answer is `unknown`.")
    sure_score: float = Field(0.97, ge=0, le=1, description="From this score no further view is looked at.")
    size_error_mm: float = Field(1.0, gt=0, le=100, description="Standard error of a small outline.")
    size_error_share: float = Field(0.025, ge=0, le=1, description="What it grows by, per unit of span.")
    misfit_prior: float = Field(
        0.005, gt=0, le=1, description="Of a part whose size is not the measured one."
    )
    unsized_prior: float = Field(0.2, gt=0, le=1, description="That a distractor has the measured size.")


class Manifest(Section):
    version: Literal[1] = 1
    kind: Literal["fast", "paper"]
    finder_px: int = Field(
        160, ge=32, le=2048, description="The long side at which the finder sees a picture."
    )
    view_px: int = Field(126, ge=16, le=1024, description="The side of the recogniser's views.")
    colours: tuple[int, ...] = Field((), description="`fast`: the LDraw code of each colour logit.")
    classes: tuple[tuple[str, int], ...] = Field((), description="`paper`: each label's part and colour.")
    tuning: Tuning = Field(default_factory=Tuning)

    @model_validator(mode="after")
    def _has_known_colours(self) -> "Manifest":
        if not self.palette:
            raise ValueError(
                f"a {self.kind} bundle lists its {'colours' if self.kind == 'fast' else 'classes'}"
            )
        if strange := set(self.palette) - set(colours()):
            raise ValueError(f"{min(strange)} is not an LDraw colour code")
        return self

    @property
    def palette(self) -> tuple[int, ...]:
        """The colours that the model tells apart."""
        return self.colours if self.kind == "fast" else tuple(sorted({code for _, code in self.classes}))
