"""PARSEVAL (Black et al. 1991) as EVALB counts it, for trees whose branches may cross."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..diagnostics import quote
from ..errors import SemisrlError
from .parameters import Parameters
from .tree import EMPTY_TAG, Node, Tree


class Bracket(NamedTuple):
    """`span` has a bit for each word."""

    span: int
    label: str
    function: str


@dataclass
class Sentence:
    """The counts of a sentence. `right` has the gold brackets that were found, with labels."""

    length: int
    words: int
    right_tags: int
    gold: list[Bracket]
    parsed: list[Bracket]
    right: list[Bracket]
    right_unlabelled: int
    right_with_functions: list[Bracket]
    crossing: int
    gold_nodes: int
    parsed_nodes: int
    is_failed: bool


def compare_trees(
    gold: Tree, parsed: Tree, parameters: Parameters, is_failed: bool | None = None
) -> Sentence:
    """If `is_failed` is not given, a parse has failed that lacks the phrases that the gold has."""
    all_gold, all_parsed = gold.words(), parsed.words()
    gold_words, parsed_words = _paired(all_gold, all_parsed or all_gold, parameters, gold, parsed)
    expected = _brackets(gold, gold_words, parameters)
    found = _brackets(parsed, parsed_words, parameters) if all_parsed else []
    gold_nodes, parsed_nodes = len(gold.phrases()), len(parsed.phrases()) if all_parsed else 0

    def is_like(one: str, other: str) -> bool:
        return one == other or other in parameters.equal_labels.get(one, ())

    def has_label(one: Bracket, other: Bracket) -> bool:
        return not parameters.is_labelled or is_like(one.label, other.label)

    tags = zip(gold_words, parsed_words if all_parsed else (), strict=False)
    gold_spans = {bracket.span for bracket in expected}
    return Sentence(
        length=sum(word.label not in parameters.deleted_for_length for word in all_gold),
        words=len(gold_words),
        right_tags=sum(is_like(one.label, other.label) for one, other in tags),
        gold=expected,
        parsed=found,
        right=_matched(expected, found, has_label),
        right_unlabelled=len(_matched(expected, found, lambda one, other: True)),
        right_with_functions=_matched(
            expected, found, lambda one, its: has_label(one, its) and one.function == its.function
        ),
        crossing=sum(
            span not in gold_spans and any(span & its not in (0, span, its) for its in gold_spans)
            for span, _, _ in found
        ),
        gold_nodes=gold_nodes,
        parsed_nodes=parsed_nodes,
        is_failed=bool(gold_nodes and not parsed_nodes) if is_failed is None else is_failed,
    )


def _paired(
    gold: list[Node], parsed: list[Node], parameters: Parameters, gold_tree: Tree, parsed_tree: Tree
) -> tuple[list[Node], list[Node]]:
    """The words that count. The gold tags decide, so that a wrong tag costs no sentence."""
    deleted = parameters.deleted
    gold, parsed = (
        [word for word in words if not (word.label == EMPTY_TAG and EMPTY_TAG in deleted)]
        for words in (gold, parsed)
    )
    if len(gold) != len(parsed):
        gold, parsed = ([w for w in words if w.label not in deleted] for words in (gold, parsed))
    pairs = [pair for pair in zip(gold, parsed, strict=False) if pair[0].label not in deleted]
    differences = [
        f"{quote(str(other.word))} for {quote(str(one.word))}"
        for one, other in pairs
        if one.word != other.word
        and other.word not in parameters.equal_words.get(str(one.word), ())
    ]
    if differences or len(gold) != len(parsed):
        difference = differences[0] if differences else f"{len(parsed)} for {len(gold)}"
        hint = "; if only the encodings differ, give --parsed-encoding" * (not difference.isascii())
        raise SemisrlError(
            f"{parsed_tree.origin}: the words are not those of {gold_tree.origin}: "
            f"it has {difference}{hint}"
        )
    return [one for one, _ in pairs], [other for _, other in pairs]


def _brackets(tree: Tree, words: list[Node], parameters: Parameters) -> list[Bracket]:
    deleted = parameters.deleted.union(
        *(equal for label, equal in parameters.equal_labels.items() if label in parameters.deleted)
    )
    return [
        Bracket(span, node.label, node.function)
        for node, span in tree.spans(set(words).__contains__).items()
        if span and node.children and node.label and node.label not in deleted
    ]


def _matched(
    gold: list[Bracket], parsed: list[Bracket], agree: Callable[[Bracket, Bracket], bool]
) -> list[Bracket]:
    unused: dict[int, list[Bracket]] = {}
    for bracket in parsed:
        unused.setdefault(bracket.span, []).append(bracket)
    matched = []
    for bracket in gold:
        for other in unused.get(bracket.span, ()):
            if agree(bracket, other):
                unused[bracket.span].remove(other)
                matched.append(bracket)
                break
    return matched


def _share(part: float, whole: float, scale: int = 100) -> float:
    return round(scale * part / whole, 4) if whole else 0.0


def _scores(right: int, parsed: int, gold: int) -> dict[str, Any]:
    return {
        "precision": _share(right, parsed),
        "recall": _share(right, gold),
        "f1": _share(2 * right, parsed + gold),
        "matched": right,
        "gold": gold,
        "parsed": parsed,
    }


def totals(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """The scores in per cent. Crossing brackets are a mean over sentences."""

    def total(count: Callable[[Sentence], int]) -> int:
        return sum(map(count, sentences))

    count, length = len(sentences), total(lambda s: s.length)
    parsed, gold = total(lambda s: len(s.parsed)), total(lambda s: len(s.gold))
    exact = total(lambda s: len(s.right) == len(s.gold) == len(s.parsed))
    return {
        "sentences": count,
        **_scores(total(lambda s: len(s.right)), parsed, gold),
        "unlabelled": _scores(total(lambda s: s.right_unlabelled), parsed, gold),
        "with_functions": _scores(total(lambda s: len(s.right_with_functions)), parsed, gold),
        "complete_match": _share(exact, count),
        "crossing_brackets": _share(total(lambda s: s.crossing), count, 1),
        "no_crossing": _share(total(lambda s: not s.crossing), count),
        "two_or_less_crossing": _share(total(lambda s: s.crossing <= 2), count),
        "tagging_accuracy": _share(total(lambda s: s.right_tags), total(lambda s: s.words)),
        "not_parsed": total(lambda s: s.is_failed),
        "not_parsed_percent": _share(total(lambda s: s.is_failed), count),
        "nodes_per_word": {
            "gold": _share(total(lambda s: s.gold_nodes), length, 1),
            "parsed": _share(total(lambda s: s.parsed_nodes), length, 1),
        },
    }


def summary(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """The totals, with those of the parsed sentences alone and the scores of each category."""
    return totals(sentences) | {
        "parsed_only": totals([sentence for sentence in sentences if not sentence.is_failed]),
        "categories": _by_category(sentences),
    }


def _by_category(sentences: Sequence[Sentence]) -> dict[str, dict[str, Any]]:
    gold = Counter(bracket.label for sentence in sentences for bracket in sentence.gold)
    parsed = Counter(bracket.label for sentence in sentences for bracket in sentence.parsed)
    right: Counter[str] = Counter()
    for sentence in sentences:
        # By the label itself, so that no category has more right brackets than parsed ones.
        same = _matched(sentence.gold, sentence.parsed, lambda one, its: one.label == its.label)
        right.update(bracket.label for bracket in same)
    labels = sorted(gold | parsed, key=lambda label: (-gold[label], label))
    return {label: _scores(right[label], parsed[label], gold[label]) for label in labels}


def row(sentence: Sentence) -> dict[str, Any]:
    """A sentence's line in the output of EVALB."""
    return {
        "length": sentence.length,
        **_scores(len(sentence.right), len(sentence.parsed), len(sentence.gold)),
        "crossing_brackets": sentence.crossing,
        "words": sentence.words,
        "right_tags": sentence.right_tags,
    }
