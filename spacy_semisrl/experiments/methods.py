"""The ways to train a labeler that an experiment compares."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

SeedCount = int | Literal["all"]


@dataclass(frozen=True)
class Method:
    """A way to train. Its baseline is the method that is named like its `preset`.

    Attributes:
        title: Its name in a report.
        preset: The preset that is trained.
        text: What is done with the raw text.
        diathesis, inherited: The settings of projection of those names.
        word_space: Whether projection compares words in the paper's word space.
        tuned: Whether its A, B and a are tuned.
        background: Whether the other lemmas' annotations are learned from too.
        own_names: Whether the seeds' frames and roles are renamed.
        suggested: Whether `suggest` chooses the seeds.
    """

    title: str
    preset: str
    text: Literal["projection", "self-training", "teacher"] | None = None
    diathesis: bool = False
    inherited: bool = True
    word_space: bool = False
    tuned: bool = False
    background: bool = False
    own_names: bool = False
    suggested: bool = False


METHODS = {
    "paper": Method("seeds alone", "paper"),
    "paper-printed": Method("projection as printed", "paper", "projection"),
    "paper-self-training": Method("self-training", "paper", "self-training"),
    "paper-direct": Method("direct dependents only", "paper", "projection", inherited=False),
    "paper-word-space": Method("the paper's word space", "paper", "projection", word_space=True),
    "paper-tuned": Method("A, B and a tuned", "paper", "projection", tuned=True),
    "paper-text": Method("projection with diathesis", "paper", "projection", diathesis=True),
    "fast": Method("seeds alone", "fast"),
    "fast-text": Method("raw text", "fast", "projection", diathesis=True),
    "fast-background": Method("background", "fast", background=True),
    "fast-own-names": Method("background, own names", "fast", background=True, own_names=True),
    "fast-suggested": Method("suggested seeds", "fast", suggested=True),
    "fast-suggested-background": Method(
        "suggested seeds and background", "fast", background=True, suggested=True
    ),
    "accurate": Method("seeds alone", "accurate"),
    "accurate-text": Method("raw text", "accurate", "projection", diathesis=True),
    "fast-taught": Method("raw text as accurate labels it", "fast", "teacher"),
}


class Setting(NamedTuple):
    """A method, the number of seeds for each lemma, and of neighbours (0 without raw text)."""

    method: str
    seeds: SeedCount
    k: int = 0

    @property
    def baseline(self) -> "Setting":
        return Setting(METHODS[self.method].preset, self.seeds)
