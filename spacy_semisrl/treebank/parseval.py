"""PARSEVAL scores (Black et al. 1991) as EVALB computes them, extended to crossing branches."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..util.diagnostics import quote
from ..util.errors import SemisrlError
from .node import Node
from .parameters import EvalbParameters
from .tree import EMPTY_TAG, Tree, has_gap


class Bracket(NamedTuple):
    """A phrase as PARSEVAL sees it. `span` is a bit mask of its words, so it may have gaps."""

    span: int
    label: str
    function: str


@dataclass
class SentenceCounts:
    """The PARSEVAL counts of one sentence.

    `matched` lists the gold brackets that the parse has with the same label. `length` is the length
    that the cutoff applies to. `words` are the words that are scored, and `tags` their gold tags.
    The brackets of `gold` and `parsed` are in preorder.
    """

    length: int
    words: tuple[str, ...]
    tags: tuple[str, ...]
    correct_tags: int
    gold: list[Bracket]
    parsed: list[Bracket]
    matched: list[Bracket]
    matched_unlabelled: int
    matched_with_functions: list[Bracket]
    crossing: int
    gold_nodes: int
    parsed_nodes: int
    is_failed: bool

    @property
    def wrong(self) -> int:
        """The number of brackets that are missing from the parse, or are in it and not in gold."""
        return len(self.gold) + len(self.parsed) - 2 * len(self.matched)


def count_brackets(
    gold: Tree, parsed: Tree, parameters: EvalbParameters, is_failed: bool | None = None
) -> SentenceCounts:
    """Compare a parse with its gold tree, and return the PARSEVAL counts.

    Unless `is_failed` is given, a parse counts as failed if it has no phrase and the gold tree has.
    """
    all_gold, all_parsed = gold.words(), parsed.words()
    gold_words, parsed_words = _scored_words(
        all_gold, all_parsed or all_gold, parameters, gold, parsed
    )
    gold_brackets = _brackets(gold, gold_words, parameters)
    parsed_brackets = _brackets(parsed, parsed_words, parameters)
    gold_nodes, parsed_nodes = len(gold.phrases()), len(parsed.phrases()) if all_parsed else 0

    def matched(with_functions: bool) -> list[Bracket]:
        nodes = matching_nodes(
            gold_brackets, parsed_brackets, parameters, with_functions=with_functions
        )
        return [gold_brackets[node] for node in nodes]

    tags = zip(gold_words, parsed_words if all_parsed else (), strict=False)
    gold_spans = Counter([bracket.span for bracket in gold_brackets.values()])
    parsed_spans = Counter([bracket.span for bracket in parsed_brackets.values()])
    return SentenceCounts(
        length=sum(word.label not in parameters.deleted_for_length for word in all_gold),
        words=tuple([str(word.word) for word in gold_words]),
        tags=tuple([word.label for word in gold_words]),
        correct_tags=sum(parameters.are_equal(one.label, other.label) for one, other in tags),
        gold=list(gold_brackets.values()),
        parsed=list(parsed_brackets.values()),
        matched=matched(with_functions=False),
        matched_unlabelled=(gold_spans & parsed_spans).total(),
        matched_with_functions=matched(with_functions=True),
        crossing=sum(
            span not in gold_spans
            and any(span & gold_span not in (0, span, gold_span) for gold_span in gold_spans)
            for span in parsed_spans.elements()
        ),
        gold_nodes=gold_nodes,
        parsed_nodes=parsed_nodes,
        is_failed=bool(gold_nodes and not parsed_nodes) if is_failed is None else is_failed,
    )


def bracket_nodes(
    gold: Tree, parsed: Tree, parameters: EvalbParameters
) -> tuple[dict[Node, Bracket], dict[Node, Bracket]]:
    """Return the bracket of each phrase that is scored, in a gold tree and in its parse."""
    words = gold.words()
    gold_words, parsed_words = _scored_words(
        words, parsed.words() or words, parameters, gold, parsed
    )
    return _brackets(gold, gold_words, parameters), _brackets(parsed, parsed_words, parameters)


def _scored_words(
    gold: list[Node],
    parsed: list[Node],
    parameters: EvalbParameters,
    gold_tree: Tree,
    parsed_tree: Tree,
) -> tuple[list[Node], list[Node]]:
    """Return the gold and parsed words that are scored, or raise if the sentences differ.

    The gold tags decide which words are punctuation, so a tagging error does not reject a sentence.
    """
    deleted = parameters.deleted
    gold, parsed = (
        [word for word in words if not (word.label == EMPTY_TAG and EMPTY_TAG in deleted)]
        for words in (gold, parsed)
    )

    def is_scored(word: Node) -> bool:
        return word.label not in deleted and word.word not in parameters.deleted_words

    if len(gold) != len(parsed):
        gold, parsed = list(filter(is_scored, gold)), list(filter(is_scored, parsed))
    pairs = [pair for pair in zip(gold, parsed, strict=False) if is_scored(pair[0])]
    differences = [
        f"{quote(str(parsed_word.word))} instead of {quote(str(gold_word.word))}"
        for gold_word, parsed_word in pairs
        if gold_word.word != parsed_word.word
        and parsed_word.word not in parameters.equal_words.get(str(gold_word.word), ())
    ]
    if differences or len(gold) != len(parsed):
        difference = (
            differences[0] if differences else f"{len(parsed)} words instead of {len(gold)}"
        )
        hint = (
            "" if difference.isascii() else "; if only the encodings differ, give --parsed-encoding"
        )
        raise SemisrlError(
            f"{parsed_tree.origin}: the words differ from those of {gold_tree.origin}: "
            f"it has {difference}{hint}"
        )
    return [gold_word for gold_word, _ in pairs], [parsed_word for _, parsed_word in pairs]


def _brackets(tree: Tree, words: list[Node], parameters: EvalbParameters) -> dict[Node, Bracket]:
    """Return the brackets of a tree over `words`, except those whose label is deleted."""
    deleted = parameters.deleted.union(
        *(equal for label, equal in parameters.equal_labels.items() if label in parameters.deleted)
    )
    return {
        node: Bracket(span, node.label, node.function)
        for node, span in tree.spans(set(words).__contains__).items()
        if span and node.children and node.label and node.label not in deleted
        if not parameters.only_discontinuous or has_gap(span)
    }


def matching_nodes(
    gold: dict[Node, Bracket],
    parsed: dict[Node, Bracket],
    parameters: EvalbParameters,
    *,
    with_functions: bool = False,
) -> dict[Node, Node]:
    """Return the parsed phrase that matches each gold one, if any. Each is used only once."""
    unused: dict[int, list[Node]] = {}
    for node, bracket in parsed.items():
        unused.setdefault(bracket.span, []).append(node)
    matches = {}
    for node, bracket in gold.items():
        for other in unused.get(bracket.span, ()):
            if with_functions and node.function != other.function:
                continue
            if node.label == other.label or parameters.are_same_category(node.label, other.label):
                unused[bracket.span].remove(other)
                matches[node] = other
                break
    return matches


def _ratio(part: float, whole: float, scale: int = 100) -> float:
    return round(scale * part / whole, 4) if whole else 0.0


def _precision_recall(matched: int, parsed: int, gold: int) -> dict[str, Any]:
    """Return precision, recall and F1 in per cent, with the counts behind them."""
    return {
        "precision": _ratio(matched, parsed),
        "recall": _ratio(matched, gold),
        "f1": _ratio(2 * matched, parsed + gold),
        "matched": matched,
        "gold": gold,
        "parsed": parsed,
    }


def f1_parts(sentence: SentenceCounts, with_functions: bool) -> tuple[int, int]:
    """Return what a sentence adds to the numerator and to the denominator of F1."""
    matched = sentence.matched_with_functions if with_functions else sentence.matched
    return 2 * len(matched), len(sentence.gold) + len(sentence.parsed)


def _count_discontinuous(brackets: list[Bracket]) -> int:
    return sum([has_gap(bracket.span) for bracket in brackets])


def total_scores(sentences: Sequence[SentenceCounts]) -> dict[str, Any]:
    """Return the overall scores in per cent, and the mean number of crossing brackets."""

    def total(count: Callable[[SentenceCounts], int]) -> int:
        return sum(map(count, sentences))

    count, length = len(sentences), total(lambda s: s.length)
    parsed, gold = total(lambda s: len(s.parsed)), total(lambda s: len(s.gold))
    exact = total(lambda s: len(s.matched) == len(s.gold) == len(s.parsed))
    return {
        "sentences": count,
        **_precision_recall(total(lambda s: len(s.matched)), parsed, gold),
        "unlabelled": _precision_recall(total(lambda s: s.matched_unlabelled), parsed, gold),
        "with_functions": _precision_recall(
            total(lambda s: len(s.matched_with_functions)), parsed, gold
        ),
        "discontinuous": _precision_recall(
            total(lambda s: _count_discontinuous(s.matched)),
            total(lambda s: _count_discontinuous(s.parsed)),
            total(lambda s: _count_discontinuous(s.gold)),
        ),
        "complete_match": _ratio(exact, count),
        "crossing_brackets": _ratio(total(lambda s: s.crossing), count, 1),
        "no_crossing": _ratio(total(lambda s: not s.crossing), count),
        "two_or_less_crossing": _ratio(total(lambda s: s.crossing <= 2), count),
        "tagging_accuracy": _ratio(total(lambda s: s.correct_tags), total(lambda s: len(s.words))),
        "not_parsed": total(lambda s: s.is_failed),
        "not_parsed_percent": _ratio(total(lambda s: s.is_failed), count),
        "nodes_per_word": {
            "gold": _ratio(total(lambda s: s.gold_nodes), length, 1),
            "parsed": _ratio(total(lambda s: s.parsed_nodes), length, 1),
        },
    }


def detailed_scores(sentences: Sequence[SentenceCounts]) -> dict[str, Any]:
    """Return the total scores, and those of the parsed sentences, each category and function."""
    return total_scores(sentences) | {
        "parsed_only": total_scores([sentence for sentence in sentences if not sentence.is_failed]),
        "categories": _scores_by_category(sentences),
        "functions": _scores_by_function(sentences),
    }


def _scores_by_category(sentences: Sequence[SentenceCounts]) -> dict[str, dict[str, Any]]:
    """Return the scores of each category, the most frequent in the gold trees first."""
    gold = Counter(bracket.label for sentence in sentences for bracket in sentence.gold)
    parsed = Counter(bracket.label for sentence in sentences for bracket in sentence.parsed)
    matched: Counter[str] = Counter()
    for sentence in sentences:
        # EQ_LABEL is ignored here, or a category could have more matches than parsed brackets.
        wanted = Counter([(bracket.span, bracket.label) for bracket in sentence.gold])
        found = Counter([(bracket.span, bracket.label) for bracket in sentence.parsed])
        matched.update([label for _, label in (wanted & found).elements()])
    return _scores_by_label(matched, parsed, gold)


def _scores_by_function(sentences: Sequence[SentenceCounts]) -> dict[str, dict[str, Any]]:
    """Return the scores of the phrases that have each function, the most frequent first."""

    def count(brackets: Callable[[SentenceCounts], list[Bracket]]) -> Counter[str]:
        return Counter(b.function for s in sentences for b in brackets(s) if b.function)

    return _scores_by_label(
        count(lambda s: s.matched_with_functions),
        count(lambda s: s.parsed),
        count(lambda s: s.gold),
    )


def _scores_by_label(
    matched: Counter[str], parsed: Counter[str], gold: Counter[str]
) -> dict[str, dict[str, Any]]:
    labels = sorted(gold | parsed, key=lambda label: (-gold[label], label))
    return {
        label: _precision_recall(matched[label], parsed[label], gold[label]) for label in labels
    }


def sentence_scores(sentence: SentenceCounts) -> dict[str, Any]:
    """Return the scores that EVALB prints on the line of one sentence."""
    return {
        "length": sentence.length,
        **_precision_recall(len(sentence.matched), len(sentence.parsed), len(sentence.gold)),
        "crossing_brackets": sentence.crossing,
        "words": len(sentence.words),
        "right_tags": sentence.correct_tags,
    }
