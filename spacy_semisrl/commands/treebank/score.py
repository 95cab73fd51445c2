"""The command `semisrl treebank score`."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from ...diagnostics import counted
from ...errors import SemisrlError
from ...files import Pathish, existing
from ...treebank.corpus import TreebankReader, report_unknown_labels
from ...treebank.formats.registry import TreeSource, read_trees
from ...treebank.parameters import default_parameters, read_parameters
from ...treebank.parseval import (
    SentenceCounts,
    count_brackets,
    detailed_scores,
    sentence_scores,
    total_scores,
)
from ...treebank.rules import Rule, count_rules, rules_of, unseen_counts
from ...treebank.scheme import AUTO
from ...treebank.transforms import TransformChain
from ...treebank.transforms.crossing import resolve_crossing
from ...treebank.transforms.shape import remove_empty
from ...treebank.tree import Tree


def score(
    gold: TreeSource,
    parsed: TreeSource,
    *,
    params: Pathish | None = None,
    apply: str | Iterable[str] = (),
    train: TreeSource | None = None,
    scheme: str = AUTO,
    encoding: str = "utf-8",
    parsed_encoding: str | None = None,
) -> dict[str, Any]:
    """Compute the PARSEVAL scores of parses against gold trees, which are paired by order.

    Args:
        gold: The gold trees: a file, a folder, a Tree or a list of these.
        parsed: The parses of the same sentences, in the same order.
        params: An EVALB parameter file. By default the root, empty elements and the scheme's
            punctuation are ignored.
        apply: The transforms that were given to `parse`. They are applied to the gold trees, except
            for grammar annotations such as `markovize`.
        train: The training trees. If given, the gold rules that are unseen in them are counted.
        scheme: The annotation scheme: "negra", "tueba", "penn", "alpino", a .toml file, or "auto"
            to detect it from the labels.
        encoding: The encoding of the input files.
        parsed_encoding: The encoding of `parsed`, if it differs from `encoding`.

    Returns:
        The scores in per cent, as ``--json`` prints them. docs/treebank.md lists the keys.
    """
    scheme_changes, _, _ = TransformChain(apply).split()
    from_file = None if params is None else read_parameters(existing(params))
    training = None if train is None else read_trees(train, None, encoding)
    corpus = TreebankReader(gold, scheme=scheme, encoding=encoding)
    parameters = from_file or default_parameters(corpus.scheme)
    trees = (
        report_unknown_labels(corpus, corpus.scheme)
        if scheme_changes.names or not from_file
        else corpus
    )

    def transformed(tree: Tree) -> Tree:
        # Remove empty elements first, as in `parse`: they affect which phrases are unary.
        if scheme_changes.names:
            tree = TransformChain("remove_empty")(tree, corpus.scheme)
        return scheme_changes(tree, corpus.scheme)

    def as_in_training(tree: Tree) -> Tree:
        """Make a tree context-free, as `parse` does before it reads off rules."""
        remove_empty(tree, corpus.scheme)
        resolve_crossing(tree, corpus.scheme)
        return tree

    sentences: list[SentenceCounts] = []
    test_rules: Counter[Rule] = Counter()
    for gold_tree, parsed_tree in zip_longest(
        map(transformed, trees),
        read_trees(parsed, None, parsed_encoding or encoding, allow_empty=True),
    ):
        if gold_tree is None or parsed_tree is None:
            ended = "parses" if gold_tree else "gold trees"
            raise SemisrlError(
                f"{(gold_tree or parsed_tree).origin}: this tree has no counterpart, "
                f"as the {ended} end after {counted(len(sentences), 'tree')}"
            )
        sentences.append(count_brackets(gold_tree, parsed_tree, parameters))
        if training is not None:
            test_rules.update(rules_of(as_in_training(gold_tree)))
    short = [sentence for sentence in sentences if sentence.length <= parameters.cutoff]
    scores = detailed_scores(sentences) | {
        "cutoff": {"words": parameters.cutoff} | total_scores(short)
    }
    if training is not None:
        training_rules = count_rules(as_in_training(transformed(tree)) for tree in training)
        scores["test_rules"] = unseen_counts(training_rules, test_rules)
    return scores | {"per_sentence": list(map(sentence_scores, sentences))}
