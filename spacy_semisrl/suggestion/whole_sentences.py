"""From raw text to whole sentences that are worth annotating, each with the model's guess."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from ..corpus.annotations import ParsedRecords
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.sentences import passage_of
from ..data.frames import NO_FRAME
from ..data.records import sentence_key
from ..formats.docbin import annotation_of
from ..models.labeler import frame_at
from ..syntax.examples import TrainingSet
from ..syntax.tree import DependencyTree
from ..training.word_space import count_word_space
from ..util.diagnostics import counted, logger
from .doubt import SentenceChooser
from .guesses import seeds_labeler

# As in training, the word space is counted from some 400,000 words.
_WORD_SPACE_CHARACTERS = 2_500_000


def doubted_sentences(
    base: BasePipeline,
    seeds: TrainingSet,
    text: RawText,
    excluded: Collection[str],
    count: int,
    spans: str | None,
) -> ParsedRecords:
    """Return the `count` sentences most worth annotating, outside those with `excluded` keys.

    Each is a complete record. Where the model finds no frame, its likeliest word is marked as
    evoking none, so that the record has something to be checked before it is trained on.
    """
    beginning = text.beginning(_WORD_SPACE_CHARACTERS).trees(base, seeds.scheme, None)
    seeds = replace(seeds, word_space=count_word_space(beginning))
    labeler = seeds_labeler(base.nlp.vocab, seeds, spans)
    chooser = SentenceChooser(labeler, seeds)
    trees = chooser.choose(_outside(text.trees(base, seeds.scheme, None), excluded), count)
    if len(trees) < count:
        logger.warning(
            f"The raw text has only {counted(len(trees), 'new sentence')}, and not {count:,}"
        )
    records = []
    for tree, frames in labeler.annotate({tree: [] for tree in trees}, None).items():
        frames = frames or [frame_at(chooser.likeliest_target(tree), NO_FRAME)]
        annotations = sorted(map(annotation_of, frames), key=lambda frame: frame.target)
        records.append((replace(passage_of(tree.doc), frames=annotations, complete=True), tree.doc))
    return records


def _outside(trees: Iterable[DependencyTree], keys: Collection[str]) -> Iterator[DependencyTree]:
    return (tree for tree in trees if sentence_key(tree.doc.text) not in keys)
