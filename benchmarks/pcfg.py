"""Compare the speed of the PCFG parser with NLTK's ViterbiParser, on the same grammar."""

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
    """Return NLTK's parser for the grammar that our PCFG reads off the same trees."""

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
    """Check that both parsers give the same probabilities, and print their speeds."""
    if REFERENCE.is_dir():
        train, test = list(read(REFERENCE / "train.mrg")), list(read(REFERENCE / "test.mrg"))
    else:
        print("SEMISRL_DATA has no reference treebank, so this runs on the small example.")
        train = test = list(read(EXAMPLE))
    short = [tree for tree in test if len(tree.words()) in SHORT][:COMPARED]
    parser, baseline = PCFG(train, workers=1), nltk_parser(train)
    parses = list(parser.parse(short))

    start = time.perf_counter()
    nltk_parses = [
        next(baseline.parse([word.label for word in tree.words()]), None) for tree in short
    ]
    nltk_seconds = time.perf_counter() - start
    for parse, nltk_parse in zip(parses, nltk_parses, strict=True):
        assert math.isclose(parse.logprob, math.log(nltk_parse.prob()) if nltk_parse else -math.inf)

    threaded_parser = PCFG(train)
    short_seconds, all_seconds, threaded_seconds = best_seconds(
        [
            lambda: list(parser.parse(short)),
            lambda: list(parser.parse(test)),
            lambda: list(threaded_parser.parse(test)),
        ]
    )
    print(f"{len(short)} sentences of {SHORT[0]} to {SHORT[-1]} words, with equal probabilities:")
    print(
        f"  NLTK {len(short) / nltk_seconds:,.2f} a second, ours {len(short) / short_seconds:,.0f}"
    )
    print(f"  ratio {nltk_seconds / short_seconds:,.0f}")
    print(f"All {len(test)} sentences: {len(test) / all_seconds:,.0f} a second on one core,")
    print(f"  and {all_seconds / threaded_seconds:.1f} times as many on all cores")


if __name__ == "__main__":
    main()
