"""From raw text to whole sentences that are worth annotating, each with the model's guess."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from ..corpus.annotations import ParsedRecords
from ..corpus.clean_view import CleanView
from ..data.definitions import FrameDefinition
from ..data.frames import NO_FRAME
from ..data.records import sentence_key
from ..events.lists.splitting import with_lists_split
from ..formats.docbin import annotation_of
from ..models.labeler import frame_at
from ..models.protocols import FrameModel
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import PredicateInstance, predicate_at
from ..syntax.tree import DependencyTree
from ..util.diagnostics import counted, logger
from .choosing import chosen, likely_targets, reserved, with_random_part
from .guesses import seeds_labeler
from .pool import Pool


def sentences_to_annotate(
    pool: Pool,
    seeds: TrainingSet,
    definitions: Mapping[str, FrameDefinition],
    count: int,
    spans: str | None,
) -> ParsedRecords:
    """Return the `count` sentences of the pool to annotate next, with the random ones marked.

    Each is a complete record. Where the model finds no frame, its likeliest word is marked as
    evoking none, so that the record has something to be checked before it is trained on.
    """
    seeds = replace(seeds, word_space=pool.word_space)
    labeler = seeds_labeler(pool.base.nlp.vocab, seeds, spans)
    assert labeler.frame_model
    text_of = {tree: text for text, tree in pool.trees.items()}
    random = reserved([pool.trees[candidate.record.text] for candidate in pool.random], count)
    is_reserved = set(random).__contains__
    others = [tree for tree in text_of if not is_reserved(tree)]
    best = chosen(others, count, definitions, seeds, labeler.frame_model)
    is_random = dict(islice(with_random_part(best, random, ()), count))
    if len(is_random) < count:
        logger.warning(
            f"The raw text has only {counted(len(is_random), 'new sentence')}, and not {count:,}"
        )
    records = []
    for tree, frames in labeler.annotate(dict.fromkeys(is_random, ()), None).items():
        frames = with_lists_split(tree, frames)
        frames = frames or [frame_at(_likeliest_target(labeler.frame_model, tree), NO_FRAME)]
        annotations = map(annotation_of, map(CleanView(tree.source).outward, frames))
        record = pool.candidates[text_of[tree]].record
        record = replace(
            record,
            frames=sorted(annotations, key=lambda frame: frame.target),
            complete=True,
            details=record.details | ({"random": True} if is_random[tree] else {}),
        )
        records.append((record, tree.source))
    return records


def _likeliest_target(model: FrameModel, tree: DependencyTree) -> PredicateInstance:
    """Return the word of a sentence that is likeliest to evoke a frame, or else its root."""
    if found := likely_targets(model, [tree]):
        return max(found, key=lambda target: target[2])[0]
    root = (tree.top(token.i for token in tree.doc if sentence_key(token.text)),)
    return PredicateInstance(tree, predicate_at(tree, root), root)
