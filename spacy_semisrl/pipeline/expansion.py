"""From seeds and raw records to new records, each a sentence with projected frames."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from spacy.tokens import Doc, Span

from ..errors import SemisrlError, located
from ..formats.docbin import annotation_of
from ..formats.passages import passages
from ..formats.trees import doc_from_tree, tree_of
from ..frames import Frame
from ..notes import Notes, counted, logger
from ..progress import track
from ..projection.mining import Miner, sentence_of
from ..projection.projector import Projector
from ..records import FrameAnnotation, Offsets, Record, sentence_key
from ..syntax.seeds import Seeds
from ..syntax.tree import Tree
from .base_model import Parser
from .factories import make_model_vectors, make_similarity
from .seeds import Parsed

_PASSAGE = "semisrl.passage"


def expansion(
    parser: Parser, seeds: Seeds, raw: Iterable[Record], notes: Notes, *, k: int, spans: str | None
) -> Parsed:
    """The `k` nearest sentences of each seed. A sentence is one record, however many claim it."""
    if k < 1:
        raise SemisrlError(f"k is {k}, but must be at least 1")
    vocab = parser.nlp.vocab
    seeds = replace(seeds, items=[seed for seed in seeds.items if not seed.is_projected])
    projector = Projector.fit(
        vocab, make_similarity(), make_model_vectors(), seeds, notes, spans=spans, inherited=True
    )
    docs = {seed.tree.doc for seed in seeds.items} | {tree.doc for tree in seeds.complete}
    own = {sentence_key(part.text) for doc in docs for part in (doc[:], *doc.sents)}
    miner = Miner(projector, k, own)
    miner.read(_trees(parser, raw, projector, seeds))
    miner.explain([seed.origin for seed in seeds.projectable()], notes)

    found: dict[tuple[Doc, int], tuple[Span, list[Frame]]] = {}
    for use, frame in miner.projections():
        sentence = sentence_of(use)
        found.setdefault((sentence.doc, sentence.start), (sentence, []))[1].append(frame)
    parsed = [_cut_out(sentence, frames) for sentence, frames in found.values()]
    logger.info(
        f"Projected {counted(sum(len(record.frames) for record, _ in parsed), 'frame')} "
        f"onto {counted(len(parsed), 'new sentence')}"
    )
    return parsed


def _trees(
    parser: Parser, raw: Iterable[Record], projector: Projector, seeds: Seeds
) -> Iterator[Tree]:
    cut = (passage for record in raw for passage in _passages(record))
    for passage, doc in parser.parse(track(cut, "Reading the raw text")):
        with located(passage.origin):
            projector.lexicon.check(doc)
            if projector.lexicon.may_occur_in(doc, seeds.scheme):
                doc.user_data[_PASSAGE] = passage
                yield Tree(doc, seeds.scheme)


def _passages(record: Record) -> Iterator[Record]:
    tree = record.details.get("tree")
    # The text under a key of the user's own must not be copied to each of its sentences.
    keys = {name: value for name, value in record.keys.items() if value != record.text}
    for offset, text in [(0, record.text)] if tree else passages(record.text):
        source = {"id": record.keys.get("id", PurePath(record.origin).name), "offset": offset}
        details = {"source": source} | ({"tree": tree} if tree else {})
        yield Record(text, keys=keys, details=details, origin=record.origin)


def _cut_out(sentence: Span, frames: list[Frame]) -> tuple[Record, Doc]:
    passage: Record = sentence.doc.user_data[_PASSAGE]
    words = [token.i for token in sentence if not token.is_space]
    sentence = sentence.doc[words[0] : words[-1] + 1]
    tree = tree_of(sentence.as_doc())
    tree["spaces"][-1] = False
    shift = sentence.start_char
    source = passage.details["source"]
    record = Record(
        sentence.text,
        sorted((_shifted(annotation_of(f), shift) for f in frames), key=lambda f: f.target),
        keys=dict(passage.keys),
        details={"source": source | {"offset": source["offset"] + shift}, "tree": tree},
        origin=passage.origin,
    )
    doc = doc_from_tree(sentence.vocab, record)
    assert doc
    if "tree" not in passage.details:
        del record.details["tree"]
    return record, doc


def _shifted(frame: FrameAnnotation, shift: int) -> FrameAnnotation:
    def moved(offsets: Offsets) -> Offsets:
        return offsets[0] - shift, offsets[1] - shift

    frame.target = list(map(moved, frame.target))
    for role in frame.roles or ():
        role.spans = list(map(moved, role.spans))
        role.head = role.head and moved(role.head)
    return frame
