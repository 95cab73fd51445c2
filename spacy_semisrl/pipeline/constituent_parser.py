"""The pipeline component `constituent_parser`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import get_torch_default_device

from ..corpus.clean_view import CleanView
from ..data.constituents import set_trees
from ..files import replacing
from ..treebank.benepar.labels import nodes_of
from ..treebank.benepar.settings import check_installed
from ..treebank.tree import Node
from ..util.errors import SemisrlError
from .component import Component

if TYPE_CHECKING:
    from ..treebank.benepar.parser import Benepar

_FOLDER = "benepar"
_ROOT = "TOP"


class ConstituentParser(Component):
    """A component that parses each sentence with benepar, and sets ``doc._.trees``.

    It needs sentence boundaries, and tags if the model reads tags.

    Args:
        vocab: The pipeline's vocabulary.
        name: The component's name in the pipeline.
        model: The folder of a benepar model, or the name of a downloaded one. It is loaded on first
            use. A saved pipeline has its own copy of the weights, and ignores this.
        spans_key: The key of ``doc.spans`` under which the trees are stored.
    """

    semisrl_extras = ("benepar",)

    def __init__(self, vocab: Vocab, name: str, *, model: str | None, spans_key: str) -> None:
        super().__init__(vocab, name, spans_key=spans_key)
        check_installed()
        self.source = model
        self._parser: Benepar | None = None

    @property
    def parser(self) -> "Benepar":
        """The benepar model, which is loaded on first access."""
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
        """Load the model now instead of on first use. Nothing is trained.

        Args:
            get_examples: Unused; spaCy passes it to every component.
            nlp: Unused; spaCy passes it to every component.
            model: The folder or name of the model to load. By default, the one in the config.
        """
        self._parser = self.parser if model is None else _load(model)

    def predict(self, docs: Sequence[Doc]) -> list[list[Node]]:
        """Parse a batch of Docs without changing them.

        Args:
            docs: The Docs to parse.

        Returns:
            For each Doc, the root of a tree for each sentence that is not only whitespace.
        """
        return trees_for(self.parser, docs)

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[Node]]) -> None:
        """Store predicted trees on the Docs.

        Args:
            docs: The Docs to change.
            predictions: The result of `predict` for these Docs.
        """
        for doc, roots in zip(docs, predictions, strict=True):
            set_trees(doc, roots, self.spans_key)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model, with its weights.

        Args:
            path: The component's folder. The model is written to its subfolder ``benepar``.
            exclude: Unused; part of spaCy's serialization interface.
        """
        from ..treebank.benepar.folder import save

        with replacing(Path(path, _FOLDER)) as scratch:
            save(self.parser, scratch)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the model that `to_disk` saved.

        Args:
            path: The component's folder.
            exclude: Unused; part of spaCy's serialization interface.

        Returns:
            This component.
        """
        self._parser = _load(Path(path, _FOLDER))
        return self

    def _to_state(self) -> dict[str, Any]:
        """Return the files of the saved model as bytes, by name."""
        with TemporaryDirectory() as scratch:
            self.to_disk(scratch)
            return {"files": {file.name: file.read_bytes() for file in Path(scratch).glob("*/*")}}

    def _from_state(self, state: dict[str, Any]) -> None:
        """Load the model from the files that `_to_state` returned."""
        with TemporaryDirectory() as scratch:
            for name, content in state["files"].items():
                Path(scratch, Path(name).name).write_bytes(content)
            self._parser = _load(scratch)


def trees_for(parser: "Benepar", docs: Sequence[Doc]) -> list[list[Node]]:
    """Parse the Docs, and return for each the roots of its trees. Space and markup are skipped."""
    from ..treebank.benepar.parser import input_from_words

    views = [CleanView(doc) for doc in docs]
    sentences = [_sentence_words(view.doc, parser.reads_tags) for view in views]
    inputs = [
        input_from_words(
            [token.tag_ if parser.reads_tags else token.text for token in words],
            [bool(token.whitespace_) for token in words],
            parser.reads_tags,
        )
        for doc_sentences in sentences
        for words in doc_sentences
    ]
    predictions = iter(parser.predict(inputs))

    def next_tree(view: CleanView, words: list[Token]) -> Node:
        """Build a tree over a sentence's tokens from the next prediction."""
        prediction = next(predictions)
        tags = prediction.tags or [token.tag_ or "X" for token in words]
        leaves = [
            Node(tag, word=token.text, position=view.original_token(token).i)
            for token, tag in zip(words, tags, strict=True)
        ]
        tops = nodes_of(leaves, prediction.spans)
        return tops[0] if len(tops) == 1 else Node(parser.root or _ROOT, tops)

    return [
        [next_tree(view, words) for words in doc_sentences]
        for view, doc_sentences in zip(views, sentences, strict=True)
    ]


def _sentence_words(doc: Doc, needs_tags: bool) -> list[list[Token]]:
    """Return the tokens of each sentence, checking the annotations."""
    if not len(doc):
        return []
    if not doc.has_annotation("SENT_START"):
        raise SemisrlError("constituents need sentences: add a sentencizer or a parser before them")
    if needs_tags and not doc.has_annotation("TAG"):
        raise SemisrlError("this benepar model reads tags: add a tagger before it")
    return list(map(list, doc.sents))


def _load(model: str | Path) -> "Benepar":
    """Load a model onto the device that spaCy uses, which `spacy.require_gpu` sets."""
    from ..treebank.benepar.folder import load

    device = get_torch_default_device()
    return load(model, device.index if device.type == "cuda" else -1)
