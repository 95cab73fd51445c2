"""A training set as the reference Docs of spaCy's Examples, and back.

What `doc.spans` cannot hold travels in `doc.user_data`, so that `spacy train` fits the same
training set as `semisrl train`.
"""

from collections.abc import Sequence
from dataclasses import replace

from spacy.tokens import Doc

from ..corpus.annotations import parse_annotations, training_set_of, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..data.frames import SPANS_KEY, set_frames, stored_frames
from ..data.records import Record, check_record
from ..formats.docbin import annotate, annotation_of, record_of, with_tree
from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.scheme import DependencyScheme
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics

# The file and line of each frame. It also shows that the Doc is parsed and merged already.
_ORIGINS = "semisrl.origins"
# Set if the Doc's frames are the background's.
_BACKGROUND = "semisrl.background"
# The number of seeds in the Doc, and whether its record is complete.
_COUNTS = "semisrl.counts"
# The training set's definitions, word space and sample of raw text, on its first Doc.
_DEFINITIONS, _WORD_SPACE, _RAW = "semisrl.definitions", "semisrl.word_space", "semisrl.raw_sample"


def references_of(training_set: TrainingSet) -> list[Doc]:
    """Return the Docs of a training set, with their annotations put on them."""
    examples_on: dict[DependencyTree, list[TrainingExample]] = {
        tree: [] for tree in training_set.trees()
    }
    for example in (*training_set.examples, *training_set.background):
        examples_on[example.tree].append(example)
    complete = set(training_set.complete)
    for tree, examples in examples_on.items():
        doc = tree.doc
        if examples and examples[0].is_background:
            set_frames(doc, [example.frame for example in examples])
            doc.user_data[_BACKGROUND] = True
            continue
        events = [(example, frame) for example in examples for frame in example.events]
        frames = [replace(annotation_of(frame), keys={"id": e.name}) for e, frame in events]
        annotate(doc, Record(doc.text, frames, tree in complete))
        doc.user_data[_ORIGINS] = [example.origin for example, _ in events]
        doc.user_data[_COUNTS] = sum(example.is_seed for example in examples), tree in complete
    docs = [tree.doc for tree in examples_on]
    docs[0].user_data[_DEFINITIONS] = training_set.definitions
    docs[0].user_data[_WORD_SPACE] = training_set.word_space
    docs[0].user_data[_RAW] = training_set.raw_sample
    return docs


def seed_counts(reference: Doc) -> tuple[int, bool]:
    """Return the number of seeds in a reference, and whether its record is complete."""
    if _BACKGROUND in reference.user_data:
        return 0, False
    return reference.user_data.get(_COUNTS, (1, False))


def training_set_in(
    references: Sequence[Doc],
    base: BasePipeline,
    spans_key: str,
    scheme: str,
    diagnostics: Diagnostics,
) -> TrainingSet:
    """Return the training set on the references of any reader, parsing those that need it."""
    ready, others = [], []
    for number, doc in enumerate(references, 1):
        if _BACKGROUND in doc.user_data:
            continue
        record = record_of(doc, f"example {number}", spans_key)
        for frame, origin in zip(record.frames, doc.user_data.get(_ORIGINS, ()), strict=False):
            frame.origin = origin
        if _ORIGINS in doc.user_data:
            ready.append((check_record(record), doc))
        else:
            others.append(check_record(with_tree(record, doc)))
    parsed = ready + parse_annotations(base, others, diagnostics)
    training_set = training_set_of(parsed, base, scheme)
    training_set.background = _background_in(references, training_set.scheme)
    first = next((doc.user_data for doc in references if _DEFINITIONS in doc.user_data), {})
    training_set.definitions = first.get(_DEFINITIONS, {})
    training_set.word_space = first.get(_WORD_SPACE, {})
    training_set.raw_sample = first.get(_RAW, [])
    return training_set


def batch_in(references: Sequence[Doc], scheme: DependencyScheme, spans_key: str) -> TrainingSet:
    """Return the annotations of one batch, whose references have their trees."""
    docs = (doc for doc in references if _BACKGROUND not in doc.user_data)
    batch = training_set_under(scheme, [(record_of(d, "example", spans_key), d) for d in docs])
    batch.background = _background_in(references, scheme)
    return batch


def _background_in(references: Sequence[Doc], scheme: DependencyScheme) -> list[TrainingExample]:
    trees = (DependencyTree(doc, scheme) for doc in references if _BACKGROUND in doc.user_data)
    return [
        TrainingExample(tree, frame, "", "", is_background=True)
        for tree in trees
        for frame in stored_frames(tree.doc, SPANS_KEY)
    ]
