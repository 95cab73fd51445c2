"""Sorting a parser's errors into linguistic types, and counting the labels that it confuses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..parameters import EvalbParameters
from ..parseval import Bracket, SentenceCounts
from ..scheme import Scheme
from .repair import Edit, LabelledMask, WorkingNode, edits_between

ERROR_TYPES = (
    "PP attachment",
    "clause attachment",
    "NP attachment",
    "VP attachment",
    "modifier attachment",
    "coordination",
    "NP structure",
    "clause structure",
    "topological field",
    "unary node",
    "different label",
    "other",
    "no parse",
)


class BracketError(NamedTuple):
    """One error of a parse, with the number of wrong brackets that it causes.

    `missed` lists the gold brackets among those.
    """

    type: str
    brackets: int
    missed: list[LabelledMask]


def errors_of(
    sentence: SentenceCounts, scheme: Scheme, parameters: EvalbParameters
) -> list[BracketError]:
    """Return the errors that account for the wrong brackets of a parse. Functions are ignored."""
    if not sentence.wrong:
        return []
    # Labels that count as equal are spelled as in the gold tree, where a bracket has their span.
    parsed = [bracket[:2] for bracket in sentence.parsed]
    gold = [bracket[:2] for bracket in sentence.gold]
    if parameters.equal_labels or not parameters.is_labelled:
        parsed = list(_with_gold_spellings(parsed, gold, parameters))
    if sentence.is_failed and not parsed:
        return [BracketError("no parse", len(gold), gold)]
    # A move may break a bracket that a later edit mends, so the last edit to find one has it.
    missed = Counter(gold) - Counter(parsed)
    edits = [(_type_of(e, scheme), e) for e in edits_between(parsed, gold, sentence.tags)]
    errors = []
    for error_type, edit in reversed(edits):
        found = Counter(edit.found) & missed
        missed -= found
        errors.append(BracketError(error_type, edit.brackets, list(found.elements())))
    return errors[::-1]


def _with_gold_spellings(
    parsed: list[LabelledMask], gold: list[LabelledMask], parameters: EvalbParameters
) -> Iterator[LabelledMask]:
    """Yield the parsed brackets, each with the label of the gold one that it matches, if any."""
    exact = Counter(gold) & Counter(parsed)
    unused = list((Counter(gold) - exact).elements())
    for span, label in parsed:
        if exact[span, label]:
            exact[span, label] -= 1
        else:
            for other in unused:
                if other[0] == span and parameters.are_same_category(other[1], label):
                    unused.remove(other)
                    label = other[1]
                    break
        yield span, label


def _type_of(edit: Edit, scheme: Scheme) -> str:
    """Return the type of error that an edit mends."""
    if edit.operation == "move":
        return _type_of_move(edit, scheme)
    if edit.label in scheme.fields:
        return "topological field"
    if edit.operation == "relabel":
        return "different label"
    kinds, labels = scheme.kinds, [node.label for node in _inside_fields(edit.nodes, scheme)]
    if len(labels) == 1:
        return "unary node"
    if edit.label in kinds.coordinating or not scheme.coordinators.isdisjoint(
        labels + edit.neighbours
    ):
        return "coordination"
    is_clause = edit.label in kinds.clausal | kinds.verbal
    # A phrase that is there to hold a modifier is wrong if that is attached elsewhere.
    if not is_clause or labels[0] == edit.label:
        holders = kinds.nominal | kinds.modifying | {labels[0]}
        if edit.label in holders and labels[-1] in kinds.prepositional:
            return "PP attachment"
        if edit.label in holders and labels[-1] in kinds.clausal:
            return "clause attachment"
    if is_clause:
        return "clause structure"
    if edit.label in kinds.nominal:
        return "NP structure"
    if edit.label in kinds.prepositional:
        return "PP attachment"
    return "modifier attachment" if edit.label in kinds.modifying else "other"


def _type_of_move(edit: Edit, scheme: Scheme) -> str:
    """Return the type of an attachment error, mostly from the labels of what was attached."""
    kinds = scheme.kinds
    nodes = _inside_fields(edit.nodes, scheme)
    labels = [node.label for node in nodes]
    is_beside_coordinator = not scheme.coordinators.isdisjoint(
        [labels[0], labels[-1], *edit.neighbours]
    )
    if is_beside_coordinator or not kinds.coordinating.isdisjoint(edit.parents):
        return "coordination"
    # In a flat scheme, a prepositional phrase holds the words of its noun phrase.
    is_inside_nominals = (kinds.nominal | kinds.prepositional).issuperset(edit.parents)
    if is_inside_nominals and not any(node.children for node in nodes):
        return "NP structure"
    for kind, error_type in (
        (kinds.prepositional, "PP attachment"),
        (kinds.clausal, "clause attachment"),
        (kinds.nominal, "NP attachment"),
        (kinds.verbal, "VP attachment"),
        (kinds.modifying, "modifier attachment"),
    ):
        if not kind.isdisjoint(labels):
            return error_type
    return "topological field" if scheme.fields.issuperset(edit.parents) else "other"


def _inside_fields(nodes: list[WorkingNode], scheme: Scheme) -> list[WorkingNode]:
    """Replace topological fields by their children, so that types are the same without them."""
    return [
        inner
        for node in nodes
        for inner in (node.children if node.children and node.label in scheme.fields else [node])
    ]


def count_errors(errors: Iterable[Iterable[BracketError]]) -> dict[str, dict[str, int]]:
    """Return the number of errors and of wrong brackets of each type, the most brackets first."""
    counts: Counter[str] = Counter()
    brackets: Counter[str] = Counter()
    for error in (error for sentence in errors for error in sentence):
        counts[error.type] += 1
        brackets[error.type] += error.brackets
    return {
        error_type: {"errors": counts[error_type], "brackets": total}
        for error_type, total in brackets.most_common()
    }


def count_confusions(sentences: Sequence[SentenceCounts]) -> dict[str, list[dict[str, Any]]]:
    """Count the phrases with the right words and a wrong category, or only a wrong function."""
    categories: Counter[tuple[str, str]] = Counter()
    functions: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        gold, parsed = Counter(sentence.gold), Counter(sentence.parsed)
        missing, extra = list((gold - parsed).elements()), list((parsed - gold).elements())
        for wanted, found in _take_pairs(missing, extra, shared_fields=2):
            functions[wanted.function, found.function] += 1
        for wanted, found in _take_pairs(missing, extra, shared_fields=1):
            categories[wanted.label, found.label] += 1
    return {
        key: [
            {"gold": wanted, "parsed": found, "count": count}
            for (wanted, found), count in counts.most_common()
        ]
        for key, counts in (("categories", categories), ("functions", functions))
    }


def _take_pairs(
    missing: list[Bracket], extra: list[Bracket], shared_fields: int
) -> list[tuple[Bracket, Bracket]]:
    """Take out of both lists the pairs of brackets that agree in their first fields."""
    waiting: dict[tuple[object, ...], list[Bracket]] = {}
    for bracket in extra:
        waiting.setdefault(bracket[:shared_fields], []).append(bracket)
    pairs, unpaired = [], []
    for bracket in missing:
        if partners := waiting.get(bracket[:shared_fields]):
            pairs.append((bracket, partners.pop()))
        else:
            unpaired.append(bracket)
    missing[:], extra[:] = unpaired, [bracket for rest in waiting.values() for bracket in rest]
    return pairs
