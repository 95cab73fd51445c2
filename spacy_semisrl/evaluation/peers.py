"""Roles as other projects' scorers count them, for figures that stand beside theirs."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ..data.definitions import FrameDefinition
from ..data.records import FrameAnnotation, Offsets, Record
from ..formats.links import CONTINUED
from ..formats.propbank.reading import DETAILS
from ..formats.tokens import Tokens
from .matching import NON_CORE_WEIGHT, by_target, fillers_of, paired, trimmed
from .tally import Tally


def conll2005_score(pairs: Iterable[tuple[Record, Record]]) -> Tally:
    """Count roles as srl-eval.pl does: by all their words, for gold predicates of any sense."""
    tally = Tally()
    for gold, predicted in pairs:
        tokens = Tokens(gold, gold.details.get(DETAILS, {}).get("words"))
        for expected, found in paired(
            gold.text, by_target(gold).frames, by_target(predicted).frames
        ):
            if expected is not None:
                wanted, given = _arguments(expected, tokens), _arguments(found, tokens)
                tally.add((wanted & given).total(), given.total(), wanted.total())
    return tally


def _arguments(
    frame: FrameAnnotation | None, tokens: Tokens
) -> Counter[tuple[str, frozenset[range]]]:
    """Return each role's name and pieces. A continuation of nothing counts as a plain role."""
    return Counter(
        (role.role.removeprefix(CONTINUED), frozenset(map(tokens.at, role.spans)))
        for role in fillers_of(frame)
    )


def open_sesame_score(
    pairs: Iterable[tuple[Record, Record]], definitions: Mapping[str, FrameDefinition]
) -> Tally:
    """Count roles as open-sesame does.

    All fillers of a role are one item, which counts 1 if the role's type is Core, and else 0.5. A
    gold target whose roles are unknown has none.
    """

    def is_core(frame: str, role: str) -> bool:
        return frame in definitions and definitions[frame].roles.get(role) == "Core"

    def weight(items: Iterable[tuple[str, str, frozenset[Offsets]]]) -> float:
        return sum(1 if is_core(frame, role) else NON_CORE_WEIGHT for frame, role, _ in items)

    tally = Tally()
    for gold, predicted in pairs:
        for expected, found in paired(
            gold.text, by_target(gold).frames, by_target(predicted).frames
        ):
            if expected is not None or gold.complete:
                wanted, given = _role_items(expected, gold.text), _role_items(found, gold.text)
                tally.add(weight(wanted & given), weight(given), weight(wanted))
    return tally


def _role_items(
    frame: FrameAnnotation | None, text: str
) -> set[tuple[str, str, frozenset[Offsets]]]:
    """Return the frame's name with each role's name and the pieces of all its fillers."""
    if frame is None:
        return set()
    pieces: dict[str, set[Offsets]] = {}
    for role in frame.roles or ():
        for piece in role.spans:
            pieces.setdefault(role.role, set()).add(trimmed(text, piece))
    return {(str(frame.frame), role, frozenset(found)) for role, found in pieces.items()}
