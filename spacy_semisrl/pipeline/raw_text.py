"""From raw records to trees, and from frames on those trees to records of one sentence."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

from spacy.tokens import Doc, Span

from ..errors import located
from ..formats.docbin import annotation_of
from ..formats.options import ReadOptions
from ..formats.passages import passages
from ..formats.table import Source, stream
from ..formats.trees import doc_from_tree, tree_of
from ..frames import Frame
from ..progress import track
from ..records import Record, shifted
from ..syntax.lexicon import Lexicon, Use
from ..syntax.scheme import Scheme
from ..syntax.tree import Tree
from .base_model import Parser
from .seeds import Parsed

_PASSAGE = "semisrl.passage"


class RawText:
    def __init__(self, source: Source, options: ReadOptions | None = None) -> None:
        stream(source, options)  # This checks the paths, before any long work.
        self._source = source
        self._options = options

    def read(self, *, again: bool = False) -> Iterator[Record]:
        """`again` says that it will be read once more, so that an iterator must be kept."""
        if again and isinstance(self._source, Iterator):
            self._source = list(self._source)
        return stream(self._source, self._options)

    def trees(self, parser: Parser, scheme: Scheme, lexicon: Lexicon | None) -> Iterable[Tree]:
        """The passages that may have a predicate of `lexicon`, or all."""
        cut = (passage for record in self.read() for passage in _passages(record))
        return passage_trees(parser, cut, scheme, lexicon)


def passage_trees(
    parser: Parser, cut: Iterable[Record], scheme: Scheme, lexicon: Lexicon | None
) -> Iterator[Tree]:
    for passage, doc in parser.parse(track(cut, "Reading the raw text")):
        with located(passage.origin):
            if lexicon:
                lexicon.check(doc)
            if not lexicon or lexicon.may_occur_in(doc, scheme):
                doc.user_data[_PASSAGE] = passage
                yield Tree(doc, scheme)


def passage_of(doc: Doc) -> Record:
    """What a Doc of the raw text was parsed from. It is far smaller, so it can be kept."""
    return doc.user_data[_PASSAGE]


def cut_out(frames: Iterable[tuple[Use, Frame]]) -> Parsed:
    """A record for each sentence that has a frame. The uses are on trees of `RawText`."""
    found: dict[tuple[Doc, int], tuple[Span, list[Frame]]] = {}
    for use, frame in frames:
        sentence = use.sentence
        found.setdefault((sentence.doc, sentence.start), (sentence, []))[1].append(frame)
    return [_sentence_record(*pair) for pair in found.values()]


def without_spaces(sentence: Span) -> Span:
    words = [token.i for token in sentence if not token.is_space]
    return sentence.doc[words[0] : words[-1] + 1]


def _passages(record: Record) -> Iterator[Record]:
    tree = record.details.get("tree")
    # The text under a key of the user's own must not be copied to each of its sentences.
    keys = {name: value for name, value in record.keys.items() if value != record.text}
    for offset, text in [(0, record.text)] if tree else passages(record.text):
        source = {"id": record.keys.get("id", PurePath(record.origin).name), "offset": offset}
        details = {"source": source} | ({"tree": tree} if tree else {})
        yield Record(text, keys=keys, details=details, origin=record.origin)


def _sentence_record(sentence: Span, frames: list[Frame]) -> tuple[Record, Doc]:
    passage = passage_of(sentence.doc)
    sentence = without_spaces(sentence)
    tree = tree_of(sentence.as_doc())
    tree["spaces"][-1] = False
    shift = sentence.start_char
    source = passage.details["source"]
    record = Record(
        sentence.text,
        sorted((shifted(annotation_of(f), -shift) for f in frames), key=lambda f: f.target),
        keys=dict(passage.keys),
        details={"source": source | {"offset": source["offset"] + shift}, "tree": tree},
        origin=passage.origin,
    )
    doc = doc_from_tree(sentence.vocab, record)
    assert doc
    if "tree" not in passage.details:
        del record.details["tree"]
    return record, doc
