"""The PCFG on one core beside NLTK's ViterbiParser, with the same grammar."""

import math
import os
import time
from pathlib import Path

from nltk import Nonterminal, Production, ViterbiParser, induce_pcfg

from spacy_semisrl.treebank import Node, Tree, read
from spacy_semisrl.treebank.pcfg.parser import PCFG

from workload import best_seconds

REFERENCE = Path(os.environ.get("SEMISRL_DATA", "no data"), "treebanks", "reference")
EXAMPLE = Path(__file__).parents[1] / "examples" / "trees" / "tueba-style.penn"
# NLTK needs minutes for a long sentence.
SHORT = range(8, 13)
COMPARED = 10


def nltk_parser(trees: list[Tree]) -> ViterbiParser:
    def name(node: Node) -> Nonterminal:
        return Nonterminal(f"{node.label}:{node.function}:{node.is_word}")

    rules = [
        Production(
            name(node),
            [
                child.label if child.is_word and not child.function else name(child)
                for child in node.children
            ]
            or [node.label],
        )
        for tree in trees
        for node in tree.root.walk()
        if node.children or node.function
    ]
    return ViterbiParser(induce_pcfg(name(trees[0].root), rules), max_time=None)


def main() -> None:
    if REFERENCE.is_dir():
        train, test = list(read(REFERENCE / "train.mrg")), list(read(REFERENCE / "test.mrg"))
    else:
        print("SEMISRL_DATA has no reference treebank, so this runs on the small example.")
        train = test = list(read(EXAMPLE))
    short = [tree for tree in test if len(tree.words()) in SHORT][:COMPARED]
    ours, theirs = PCFG(train, workers=1), nltk_parser(train)
    parses = list(ours.parse(short))

    start = time.perf_counter()
    found = [next(theirs.parse([word.label for word in tree.words()]), None) for tree in short]
    their_seconds = time.perf_counter() - start
    for parse, other in zip(parses, found, strict=True):
        assert math.isclose(parse.logprob, math.log(other.prob()) if other else -math.inf)

    everywhere = PCFG(train)
    on_short, on_all, on_cores = best_seconds(
        [
            lambda: list(ours.parse(short)),
            lambda: list(ours.parse(test)),
            lambda: list(everywhere.parse(test)),
        ]
    )
    print(f"{len(short)} sentences of {SHORT[0]} to {SHORT[-1]} words, with equal probabilities:")
    print(f"  NLTK {len(short) / their_seconds:,.2f} a second, ours {len(short) / on_short:,.0f}")
    print(f"  ratio {their_seconds / on_short:,.0f}")
    print(f"All {len(test)} sentences: {len(test) / on_all:,.0f} a second on one core,")
    print(f"  and {on_all / on_cores:.1f} times as many on all cores")


if __name__ == "__main__":
    main()
