"""The component `constituent_parser`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import get_torch_default_device

from ..constituents import set_trees
from ..errors import SemisrlError
from ..files import replacing
from ..treebank.benepar.labels import nodes_of
from ..treebank.benepar.settings import check_installed
from ..treebank.tree import Node
from .component import Component

if TYPE_CHECKING:
    from ..treebank.benepar.parser import Benepar

_FOLDER = "benepar"
_ROOT = "TOP"


class ConstituentParser(Component):
    """Sets ``doc._.trees``. `model` is read when it is first needed, and never by a stored one."""

    semisrl_extras = ("benepar",)

    def __init__(self, vocab: Vocab, name: str, *, model: str | None, spans_key: str) -> None:
        super().__init__(vocab, name, spans_key=spans_key)
        check_installed()
        self.source = model
        self._parser: Benepar | None = None

    @property
    def parser(self) -> "Benepar":
        if self._parser is None:
            if self.source is None:
                raise SemisrlError(
                    f'{self.name} has no model: add it with config={{"model": ...}}, which is the '
                    "folder that `semisrl treebank train` wrote, or one of benepar's models"
                )
            self._parser = _load(self.source)
        return self._parser

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        model: str | Path | None = None,
    ) -> None:
        """Read a model now: this one, or that of the config."""
        self._parser = self.parser if model is None else _load(model)

    def predict(self, docs: Sequence[Doc]) -> list[list[Node]]:
        return trees_for(self.parser, docs)

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[Node]]) -> None:
        for doc, roots in zip(docs, predictions, strict=True):
            set_trees(doc, roots, self.spans_key)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        from ..treebank.benepar.folder import save

        with replacing(Path(path, _FOLDER)) as scratch:
            save(self.parser, scratch)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._parser = _load(Path(path, _FOLDER))
        return self

    def _to_state(self) -> dict[str, Any]:
        with TemporaryDirectory() as scratch:
            self.to_disk(scratch)
            return {"files": {its.name: its.read_bytes() for its in Path(scratch).glob("*/*")}}

    def _from_state(self, state: dict[str, Any]) -> None:
        with TemporaryDirectory() as scratch:
            for name, content in state["files"].items():
                Path(scratch, Path(name).name).write_bytes(content)
            self._parser = _load(scratch)


def trees_for(parser: "Benepar", docs: Sequence[Doc]) -> list[list[Node]]:
    """For each Doc, a tree for each sentence that has a word. Spaces are no words."""
    from ..treebank.benepar.parser import sentence_from

    sentences = [_sentences(doc, parser.reads_tags) for doc in docs]
    inputs = [
        sentence_from(
            [token.tag_ if parser.reads_tags else token.text for token in words],
            [bool(token.whitespace_) or _precedes_space(token) for token in words],
            parser.reads_tags,
        )
        for own in sentences
        for words in own
    ]
    analyses = iter(parser.analyse(inputs))

    def tree(words: list[Token]) -> Node:
        analysis = next(analyses)
        tags = analysis.tags or [token.tag_ or "X" for token in words]
        leaves = [
            Node(tag, word=its.text, position=its.i) for its, tag in zip(words, tags, strict=True)
        ]
        tops = nodes_of(leaves, analysis.spans)
        return tops[0] if len(tops) == 1 else Node(parser.root or _ROOT, tops)

    return [list(map(tree, own)) for own in sentences]


def _sentences(doc: Doc, needs_tags: bool) -> list[list[Token]]:
    if all(token.is_space for token in doc):
        return []
    if not doc.has_annotation("SENT_START"):
        raise SemisrlError("constituents need sentences: add a sentencizer or a parser before them")
    if needs_tags and not doc.has_annotation("TAG"):
        raise SemisrlError("this benepar model reads tags: add a tagger before it")
    sentences = ([token for token in sentence if not token.is_space] for sentence in doc.sents)
    return list(filter(None, sentences))


def _precedes_space(token: Token) -> bool:
    return token.i + 1 < len(token.doc) and token.nbor().is_space


def _load(model: str | Path) -> "Benepar":
    from ..treebank.benepar.folder import load

    # As spacy.require_gpu chose
    device = get_torch_default_device()
    return load(model, device.index if device.type == "cuda" else -1)
