"""Raw text as another pipeline labels it, for a faster one to learn from."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.language import Language

from ..formats.docbin import frame_on, with_tree
from ..frames import Frame
from ..notes import Notes, counted, logger
from ..records import Record, sentence_key
from ..syntax.lexicon import Lexicon, Use, predicate_at
from ..syntax.seeds import Seeds, target_of
from ..syntax.tree import Tree
from .base_model import Parser
from .cutting import cut_out
from .prediction import labelled
from .raw_text import RawText
from .seeds import Parsed

_TEACHER = "teacher"


def taught(parser: Parser, teacher: Language, seeds: Seeds, text: RawText) -> Parsed:
    """Sentences with those of the teacher's frames that the seeds have."""
    trees = list(text.trees(parser, seeds.scheme, Lexicon.of(seeds.items)))
    records = (with_tree(Record(tree.doc.text), tree.doc) for tree in trees)
    wanted, own = {seed.frame.name for seed in seeds.items}, seeds.sentence_keys()

    def frames() -> Iterator[tuple[Use, Frame]]:
        for tree, record in zip(trees, labelled(teacher, records, None, Notes()), strict=True):
            for frame in (frame_on(tree.doc, its) for its in record.frames if its.frame in wanted):
                use = _use_of(tree, frame)
                if sentence_key(use.sentence.text) not in own and _lies_in_sentence(frame, use):
                    yield use, replace(frame, seed=_TEACHER)

    parsed = cut_out(frames())
    logger.info(
        f"The teacher found {counted(sum(len(record.frames) for record, _ in parsed), 'frame')} "
        f"in {counted(len(parsed), 'new sentence')}"
    )
    return parsed


def _use_of(tree: Tree, frame: Frame) -> Use:
    target = target_of(tree, frame)
    return Use(tree, predicate_at(tree, target), target)


def _lies_in_sentence(frame: Frame, use: Use) -> bool:
    """A teacher with another parser may cut the sentences elsewhere."""
    sentence = use.sentence
    spans = (span for role in frame.roles for span in role.spans)
    return all(sentence.start <= span.start and span.end <= sentence.end for span in spans)
