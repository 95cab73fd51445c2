"""The predicates and arguments that ``argument_extractor`` stores in ``doc.spans``."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .marks import VERSION, Marked, keys_holding, mark, read_runs, word_at

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

PREDICATES_KEY = "predicates"


@dataclass(frozen=True, slots=True)
class Argument:
    """A syntactic argument of a predicate.

    Attributes:
        relation: The dependency label, joined with any preposition, as in "prep_through".
        span: The argument's phrase.
        head: Its content word. For a prepositional phrase, that is the preposition's object.
        via: "direct" for a dependent of the predicate. Otherwise the construction through which it
            is inherited: "control", "coordination", "participle", "relative" or "support".
    """

    relation: str
    span: "Span"
    head: "Token"
    via: str

    @property
    def lemma(self) -> str:
        """Return the argument's lemma.

        Returns:
            The lemma of `head`.
        """
        return self.head.lemma_


@dataclass(frozen=True, slots=True)
class Predicate:
    """A verb or a noun with its syntactic arguments.

    Attributes:
        lemma: The lemma, with any particle, as in "give up".
        head: The predicate's head word.
        voice: "active" or "passive".
        arguments: The arguments, in the order of the text.
    """

    lemma: str
    head: "Token"
    voice: str
    arguments: tuple[Argument, ...]


def get_predicates(doc: "Doc") -> list[Predicate]:
    """Return the predicates that are stored on a Doc, as ``doc._.predicates`` does."""
    keys = keys_holding(doc, "predicate")
    return [_read_predicate(run) for key in keys for run in read_runs(doc, key, "predicate")]


def set_predicates(doc: "Doc", predicates: Iterable[Predicate], spans_key: str) -> None:
    """Store predicates under one key of ``doc.spans``, replacing what is there."""
    from spacy.tokens import Span

    spans = []
    for predicate in predicates:
        word = predicate.head.i
        kb_id = mark(f"predicate.v{VERSION}", voice=predicate.voice)
        spans.append(Span(doc, word, word + 1, label=predicate.lemma, kb_id=kb_id))
        for argument in predicate.arguments:
            span = argument.span
            kb_id = mark("argument", head=argument.head.idx - span.start_char, via=argument.via)
            spans.append(Span(doc, span.start, span.end, label=argument.relation, kb_id=kb_id))
    doc.spans[spans_key] = spans


def _read_predicate(run: list[Marked]) -> Predicate:
    """Rebuild a predicate from its stored spans."""
    opening, _, opening_fields = run[0]
    arguments = tuple(
        Argument(span.label_, span, word_at(span, int(fields["head"])), fields["via"])
        for span, _, fields in run[1:]
    )
    return Predicate(opening.label_, opening[0], opening_fields["voice"], arguments)
