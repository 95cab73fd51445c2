"""What ``argument_extractor`` leaves on a Doc, laid out in ``doc.spans`` as frames are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .marks import VERSION, Marked, keys_holding, mark, read_runs, word_at

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

PREDICATES_KEY = "predicates"


@dataclass(frozen=True, slots=True)
class Argument:
    """`via` is "direct", or says how the argument is inherited."""

    relation: str
    span: "Span"
    head: "Token"
    via: str

    @property
    def lemma(self) -> str:
        return self.head.lemma_


@dataclass(frozen=True, slots=True)
class Predicate:
    """`lemma` includes any particle, and `voice` is "active" or "passive"."""

    lemma: str
    head: "Token"
    voice: str
    arguments: tuple[Argument, ...]


def get_predicates(doc: "Doc") -> list[Predicate]:
    """This is ``doc._.predicates``."""
    keys = keys_holding(doc, "predicate")
    return [_read_predicate(run) for key in keys for run in read_runs(doc, key, "predicate")]


def set_predicates(doc: "Doc", predicates: Iterable[Predicate], spans_key: str) -> None:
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
    opening, _, opening_fields = run[0]
    arguments = tuple(
        Argument(span.label_, span, word_at(span, int(fields["head"])), fields["via"])
        for span, _, fields in run[1:]
    )
    return Predicate(opening.label_, opening[0], opening_fields["voice"], arguments)
