"""`semisrl evaluate`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from ..corpus.base_pipeline import load
from ..data.definitions import FrameDefinition, OwnDefinitions, attribute_values
from ..evaluation.breakdown import IsCore
from ..evaluation.matching import MATCHES
from ..evaluation.peers import conll2005_score, open_sesame_score
from ..evaluation.scores import paired_records, score
from ..evaluation.significance import compared
from ..formats.definitions import definitions_of
from ..formats.registry import Source, stream
from ..models.propbank import is_numbered, is_numbered_role
from ..training.calibration import oracle_recall
from ..training.names import with_defined_names
from ..util.errors import SemisrlError, check_choice
from ..util.options import with_options
from ..util.progress import track
from .inputs import read_options
from .options import EvaluateOptions


@with_options
def evaluate(gold: Source, predicted: Source, **options: Unpack[EvaluateOptions]) -> dict[str, Any]:
    """Score predicted targets, frames, roles and rows against gold ones.

    Args:
        gold: The right annotations: paths, Records, Docs or JSON objects.
        predicted: The same texts in the same order, with predicted frames.

    Returns:
        Precision, recall and F1 in per cent, under "targets", "frames", "events", "roles" and
        "rows". docs/commands.md lists the other keys.
    """
    match, against, ceiling = options["match"], options["against"], options["ceiling"]
    if match is not None:
        check_choice("--match", match, MATCHES)
    defined = definitions_of(options["definitions"], gold)
    reading = read_options(options, attributes=attribute_values(defined))
    others = None if against is None else stream(against, reading)
    truths = list(with_defined_names(stream(gold, replace(reading, expects_frames=True)), defined))
    if isinstance(defined, OwnDefinitions):
        defined = {}  # They have no core roles, and no other scorer knows them.
    is_propbank = is_numbered({str(frame.frame) for record in truths for frame in record.frames})
    is_core = _core_test(defined, is_propbank)
    pairs = list(track(paired_records(truths, stream(predicted, reading)), "Reading"))
    scores = score(pairs, match, is_core)
    if not scores.targets.gold and not scores.targets.predicted:
        raise SemisrlError("the gold marks no target, so there is nothing to score")
    found: dict[str, Any] = scores.to_json() | {"by_peers": {}}
    if scores.match == "exact" and is_propbank and scores.given:
        found["by_peers"]["CoNLL-2005"] = conll2005_score(pairs).to_json()
    elif scores.match == "exact" and defined and not is_propbank:
        found["by_peers"]["open-sesame"] = open_sesame_score(pairs, defined).to_json()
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


def _core_test(frames: Mapping[str, FrameDefinition], is_propbank: bool) -> IsCore | None:
    """Return a test for core roles, if FrameNet or PropBank defines them."""
    if is_propbank:
        return lambda _, role: is_numbered_role(role)
    if frames:
        # FrameNet's Core and Core-Unexpressed
        return lambda frame, role: (
            frame in frames and (frames[frame].roles.get(role) or "").startswith("Core")
        )
    return None
