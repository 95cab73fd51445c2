"""`semisrl treebank score`."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from ...diagnostics import counted
from ...errors import SemisrlError
from ...files import Pathish, existing
from ...treebank.corpus import Corpus, covered
from ...treebank.formats.table import Source, stream
from ...treebank.parameters import default_parameters, read_parameters
from ...treebank.parseval import Sentence, compare_trees, row, summary, totals
from ...treebank.rules import Rule, count_rules, rules_of, unseen_counts
from ...treebank.scheme import AUTO
from ...treebank.transforms import Chain
from ...treebank.transforms.crossing import resolve_crossing
from ...treebank.transforms.shape import remove_empty
from ...treebank.tree import Tree


def score(
    gold: Source,
    parsed: Source,
    *,
    params: Pathish | None = None,
    apply: str | Iterable[str] = (),
    train: Source | None = None,
    scheme: str = AUTO,
    encoding: str = "utf-8",
    parsed_encoding: str | None = None,
) -> dict[str, Any]:
    """PARSEVAL scores in per cent, of trees paired by order. `apply` transforms the gold ones.

    With `train`, the rules of the gold trees that it lacks are counted too.
    """
    changes, _, _ = Chain(apply).split()
    from_file = None if params is None else read_parameters(existing(params))
    training = None if train is None else stream(train, None, encoding)
    corpus = Corpus(gold, scheme=scheme, encoding=encoding)
    parameters = from_file or default_parameters(corpus.scheme)
    trees = covered(corpus, corpus.scheme) if changes.names or not from_file else corpus

    def changed(tree: Tree) -> Tree:
        # As `parse` does: an empty element would keep a phrase from being unary.
        if changes.names:
            tree = Chain("remove_empty")(tree, corpus.scheme)
        return changes(tree, corpus.scheme)

    def as_learned(tree: Tree) -> Tree:
        remove_empty(tree, corpus.scheme)
        resolve_crossing(tree, corpus.scheme)
        return tree

    sentences: list[Sentence] = []
    needed: Counter[Rule] = Counter()
    for expected, found in zip_longest(
        map(changed, trees), stream(parsed, None, parsed_encoding or encoding, empty=True)
    ):
        if expected is None or found is None:
            ended = "parses" if expected else "gold trees"
            raise SemisrlError(
                f"{(expected or found).origin}: this tree has no counterpart, as the {ended} "
                f"end after {counted(len(sentences), 'tree')}"
            )
        sentences.append(compare_trees(expected, found, parameters))
        if training is not None:
            needed.update(rules_of(as_learned(expected)))
    short = [sentence for sentence in sentences if sentence.length <= parameters.cutoff]
    scores = summary(sentences) | {"cutoff": {"words": parameters.cutoff} | totals(short)}
    if training is not None:
        known = count_rules(as_learned(changed(tree)) for tree in training)
        scores["test_rules"] = unseen_counts(known, needed)
    return scores | {"per_sentence": list(map(row, sentences))}
