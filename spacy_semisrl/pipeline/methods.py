"""The two ways to learn, and what a component needs to use either.

"seeds" has SVMs for each predicate and role over a predicate's arguments, which suits a few
annotations. "corpus" has models that all words share, over many more candidates.
"""

from typing import TYPE_CHECKING, Any

from spacy.vocab import Vocab

from ..errors import SemisrlError, check_choice
from ..labeling.svm.frames import Identifier
from ..syntax.examples import MANY_COMPLETE, TrainingSet

if TYPE_CHECKING:
    from ..labeling.loglinear.frames import FrameFinder

METHODS = ("auto", "seeds", "corpus")
# From this many annotations on, or MANY_COMPLETE in complete records, "auto" means "corpus".
MANY = 5_000


def check_method(method: str, threshold: float | None) -> None:
    check_choice("method", method, METHODS)
    check_threshold(threshold)


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 < threshold < 1:
        raise SemisrlError(f"threshold is {threshold}, but must be a probability between 0 and 1")


def is_corpus(method: str, seeds: TrainingSet) -> bool:
    complete = set(seeds.complete)
    own = [seed.tree in complete for seed in seeds.examples if not seed.is_projected]
    return method == "corpus" or (
        method == "auto" and (sum(own) >= MANY_COMPLETE or len(own) >= MANY)
    )


def are_few(seeds: TrainingSet) -> bool:
    """Too few, even with their background, to teach an encoder much."""
    return not is_corpus("auto", seeds) and len(seeds.background) < MANY


def fit_identifier(
    vocab: Vocab, seeds: TrainingSet, method: str, *, C: float, inherited: bool
) -> "Identifier | FrameFinder":
    # Under a background, definitions only relate its frames.
    has_lexicon = method == "auto" and seeds.units and not seeds.background
    if not (has_lexicon or is_corpus(method, seeds)):
        return Identifier.fit(vocab, seeds, C=C, inherited=inherited)
    from ..labeling.loglinear.frames import FrameFinder  # Numba is loaded only if it is needed.

    units = seeds.units
    if not is_corpus("auto", seeds):
        own = {seed.frame.name for seed in seeds.examples}
        units = {frame: names for frame, names in units.items() if frame in own}
    return FrameFinder.fit(vocab, seeds, units)


def identifier_from(
    vocab: Vocab, state: dict[str, Any] | None
) -> "Identifier | FrameFinder | None":
    if state is None:
        return None
    if "namer" not in state:
        return Identifier.from_state(vocab, state)
    from ..labeling.loglinear.frames import FrameFinder

    return FrameFinder.from_state(vocab, state)
