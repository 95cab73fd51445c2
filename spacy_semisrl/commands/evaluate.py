"""`semisrl evaluate`."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from ..errors import SemisrlError, check_choice
from ..evaluation.matching import MATCHES
from ..evaluation.scores import score
from ..evaluation.significance import compared
from ..formats.options import ReadOptions
from ..formats.table import Source, stream
from ..notes import quote
from ..progress import track
from ..records import Record


def evaluate(
    gold: Source,
    predicted: Source,
    *,
    match: str | None = None,
    against: Source | None = None,
    encoding: str = "utf-8",
    text_key: str = "text",
) -> dict[str, Any]:
    """Precision, recall and F1 in per cent, under "targets", "frames" and "roles".

    With `against`, that key has the other predictions' scores, each with `difference` and `p`.
    """
    if match is not None:
        check_choice("--match", match, MATCHES)
    options = ReadOptions(encoding=encoding, text_key=text_key)
    others = None if against is None else stream(against, options)
    truths: Iterable[Record] = stream(gold, options)
    if others is not None:
        truths = list(truths)
    scores = score(track(_paired(truths, stream(predicted, options)), "Reading"), match)
    if not scores.targets.gold and not scores.targets.predicted:
        raise SemisrlError("the gold marks no target, so there is nothing to score")
    if others is None:
        return scores.to_json()
    other = score(track(_paired(truths, others, "--against"), "Reading"), scores.match)
    theirs = other.to_json()
    for level, test in compared(scores, other).items():
        theirs[level] |= test
    return scores.to_json() | {"against": theirs}


def _paired(
    gold: Iterable[Record], predicted: Iterable[Record], name: str = "predicted"
) -> Iterator[tuple[Record, Record]]:
    for number, (truth, guess) in enumerate(zip_longest(gold, predicted)):
        if truth is None or guess is None:
            raise SemisrlError(
                f"{(truth or guess).origin}: records are paired by order, and the "
                f"{'gold' if truth is None else name} ones end after {number:,}"
            )
        if truth.text != guess.text:
            characters = enumerate(zip_longest(truth.text, guess.text))
            at = next(at for at, (one, other) in characters if one != other)
            raise SemisrlError(
                f"{truth.origin} and {guess.origin}: the texts differ from offset {at}: "
                f"{quote(truth.text[at:], 30)} against {quote(guess.text[at:], 30)}"
            )
        yield truth, guess
