"""The command `semisrl treebank score`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from ...evaluation.bootstrap import Bootstrap
from ...evaluation.significance import p_value
from ...util.options import those_of, with_options
from ..analysis.error_types import count_confusions, count_errors, errors_of
from ..corpus import rare_garbage_collection
from ..formats.registry import TreeSource
from ..pairing import ParsedTreebank
from ..parseval import SentenceCounts, detailed_scores, f1_parts, sentence_scores, total_scores
from ..parsing import input_trees
from ..rules import Rule, count_rules, rules_of, unseen_counts
from ..transforms.crossing import resolve_crossing
from ..transforms.shape import remove_empty
from ..tree import Tree
from .options import Pairing, ScoreOptions

_RESAMPLES = 1000


@rare_garbage_collection()
@with_options
def score(gold: TreeSource, parsed: TreeSource, **options: Unpack[ScoreOptions]) -> dict[str, Any]:
    """Compute the PARSEVAL scores of parses against gold trees, which are paired by order.

    Without `params`, the root, empty elements and the scheme's punctuation are ignored. `apply`
    takes the transforms that were given to `parse`. They are applied to the gold trees, except for
    grammar annotations such as `markovize`.

    Args:
        gold: The gold trees: a file, a folder, a Tree or a list of these.
        parsed: The parses of the same sentences, in the same order.

    Returns:
        The scores in per cent, as ``--json`` prints them. See docs/treebank-reference.md.
    """
    against, train = options["against"], options["train"]
    pairs = ParsedTreebank(gold, parsed, against, **those_of(Pairing, options))
    training = None if train is None else pairs.gold.alike(train)

    def as_in_training(tree: Tree) -> Tree:
        """Make a tree context-free, as `parse` does before it reads off rules."""
        remove_empty(tree, pairs.scheme)
        resolve_crossing(tree, pairs.scheme)
        return tree

    sentences: list[SentenceCounts] = []
    others: list[SentenceCounts] = []
    test_rules: Counter[Rule] = Counter()
    for parse, *other in pairs:
        sentences.append(parse.counts)
        others += [one.counts for one in other]
        if training:
            test_rules.update(rules_of(as_in_training(parse.gold)))
    errors = [errors_of(sentence, pairs.scheme, pairs.parameters) for sentence in sentences]
    cutoff = pairs.parameters.cutoff
    scores = detailed_scores(sentences) | {
        "cutoff": {"words": cutoff} | total_scores([s for s in sentences if s.length <= cutoff]),
        "left_out": pairs.left_out,
        "errors": count_errors(errors),
        "confusions": count_confusions(sentences),
    }
    if training:
        training_trees = map(as_in_training, input_trees(training, pairs.scheme_changes))
        scores["test_rules"] = unseen_counts(count_rules(training_trees), test_rules)
    if others:
        other_errors = (errors_of(sentence, pairs.scheme, pairs.parameters) for sentence in others)
        scores["against"] = _difference(sentences, others) | {"errors": count_errors(other_errors)}
    per_sentence = [
        sentence_scores(sentence) | {"errors": [error.type for error in sentence_errors]}
        for sentence, sentence_errors in zip(sentences, errors, strict=True)
    ]
    return scores | {"per_sentence": per_sentence}


def _difference(
    sentences: Sequence[SentenceCounts], others: Sequence[SentenceCounts]
) -> dict[str, Any]:
    """Return the scores of the other parses, and test the difference of F1 from them."""
    bootstrap = Bootstrap(len(sentences), _RESAMPLES, seed=0)
    sizes = [[(len(s.parsed), len(s.gold)) for s in side] for side in (sentences, others)]

    def tested(with_functions: bool) -> dict[str, Any]:
        parts = [
            np.array([f1_parts(s, with_functions) for s in side]) for side in (sentences, others)
        ]
        counts = [
            np.column_stack([p[:, 0] // 2, size]) for p, size in zip(parts, sizes, strict=True)
        ]
        return bootstrap.difference(*parts) | {"p": round(p_value(*counts), 4)}

    pairs = list(zip(sentences, others, strict=True))
    return total_scores(others) | {
        "f1_change": tested(with_functions=False),
        "f1_change_with_functions": tested(with_functions=True),
        "sentences_won": sum(one.wrong < other.wrong for one, other in pairs),
        "sentences_lost": sum(one.wrong > other.wrong for one, other in pairs),
    }
