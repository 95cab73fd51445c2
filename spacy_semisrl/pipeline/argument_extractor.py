"""The component `argument_extractor`."""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpus.clean_view import CleanView
from ..data.predicates import Argument, Predicate, set_predicates
from ..syntax.extraction import predicates_in
from ..syntax.lexicon import predicate_at
from ..syntax.phrases import SpanStyle, words_of
from ..syntax.scheme import AUTO, choose_scheme
from ..syntax.structure import Structure
from ..syntax.tree import DependencyTree, labels_in
from .component import Component


class ArgumentExtractor(Component):
    """Sets ``doc._.predicates``. It needs no seeds."""

    def __init__(
        self, vocab: Vocab, name: str, *, spans_key: str, scheme: str, inherited: bool, nouns: bool
    ) -> None:
        super().__init__(vocab, name, spans_key=spans_key, scheme=scheme)
        self.inherited = inherited
        self.nouns = nouns

    def predict(self, docs: Sequence[Doc]) -> list[list[Predicate]]:
        """Return the predicates of each parsed Doc, changing none."""
        self._read_scheme()
        predictions = []
        for doc in docs:
            view = CleanView(doc)
            tree = DependencyTree(
                view.doc, self.scheme or choose_scheme(AUTO, labels_in(doc), doc.lang_)
            )
            structures = predicates_in(tree, inherited=self.inherited, nouns=self.nouns)
            predictions.append([_predicate(structure, view) for structure in structures])
        return predictions

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[Predicate]]) -> None:
        """Write what `predict` returned to ``doc.spans``."""
        for doc, predicates in zip(docs, predictions, strict=True):
            set_predicates(doc, predicates, self.spans_key)

    def _read_scheme(self) -> None:
        if self.scheme is None and self.scheme_name != AUTO:
            self.scheme = choose_scheme(self.scheme_name, (), "")

    def _to_state(self) -> dict[str, Any]:
        self._read_scheme()
        return super()._to_state()


def _predicate(structure: Structure, view: CleanView) -> Predicate:
    doc = structure.tree.doc
    arguments = []
    for argument in structure.arguments:
        (words,) = words_of(structure, argument, SpanStyle())
        span = view.original_span(doc[words.start : words.stop])
        head = view.original_token(doc[argument.head])
        arguments.append(Argument(argument.relation, span, head, argument.via))
    lemma = str(predicate_at(structure.tree, structure.target))
    voice = "passive" if structure.passive else "active"
    return Predicate(lemma, view.original_token(doc[structure.head]), voice, tuple(arguments))
