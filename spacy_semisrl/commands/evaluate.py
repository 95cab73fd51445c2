"""`semisrl evaluate`."""

from typing import Any

from spacy.language import Language

from ..corpus.base_pipeline import load
from ..errors import SemisrlError, check_choice
from ..evaluation.breakdown import IsCore
from ..evaluation.matching import MATCHES
from ..evaluation.scores import paired_records, score
from ..evaluation.significance import compared
from ..files import Pathish
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..labeling.propbank import is_numbered, is_numbered_role
from ..progress import track
from ..records import Record
from ..training.background.source import definitions_of
from ..training.calibration import oracle_recall


def evaluate(
    gold: Source,
    predicted: Source,
    *,
    match: str | None = None,
    against: Source | None = None,
    definitions: Pathish | None = None,
    ceiling: Pathish | Language | None = None,
    encoding: str = "utf-8",
    text_key: str = "text",
    layer: str | None = None,
    complete: bool = False,
) -> dict[str, Any]:
    """Score predicted targets, frames and roles against gold ones.

    Args:
        gold: The right annotations: paths, Records, Docs or JSON objects.
        predicted: The same texts in the same order, with predicted frames.
        match: "exact" or "head". By default it is "exact", unless the gold marks head words.
        against: Other predictions, to test the difference from.
        definitions: A FrameNet release that says which roles are core ones.
        ceiling: A pipeline whose candidates' oracle recall is to be measured.
        encoding: The encoding of text files.
        text_key: The key of the text in JSON Lines.
        layer: The layer of frames in WebAnno TSV.
        complete: Whether all targets are marked in the annotations.

    Returns:
        Precision, recall and F1 in per cent, under "targets", "frames" and "roles".
        docs/commands.md lists the other keys.
    """
    if match is not None:
        check_choice("--match", match, MATCHES)
    options = ReadOptions(encoding=encoding, text_key=text_key, layer=layer, complete=complete)
    others = None if against is None else stream(against, options)
    truths = list(stream(gold, options))
    is_core = _core_test(truths, definitions, gold)
    scores = score(
        track(paired_records(truths, stream(predicted, options)), "Reading"), match, is_core
    )
    if not scores.targets.gold and not scores.targets.predicted:
        raise SemisrlError("the gold marks no target, so there is nothing to score")
    found = scores.to_json()
    if ceiling is not None:
        found["ceiling"] = oracle_recall(load(ceiling), truths)
    if others is None:
        return found
    other = score(
        track(paired_records(truths, others, "--against"), "Reading"), scores.match, is_core
    )
    theirs = other.to_json()
    for level, test in compared(scores, other).items():
        theirs[level] |= test
    return found | {"against": theirs}


def _core_test(truths: list[Record], release: Pathish | None, gold: Source) -> IsCore | None:
    """Return a test for core roles, if FrameNet or PropBank defines them."""
    if frames := definitions_of(release, gold):
        # FrameNet's Core and Core-Unexpressed
        return lambda frame, role: (
            frame in frames and (frames[frame].roles.get(role) or "").startswith("Core")
        )
    if is_numbered({str(frame.frame) for record in truths for frame in record.frames}):
        return lambda _, role: is_numbered_role(role)
    return None
