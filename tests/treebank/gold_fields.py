"""Scoring inserted topological fields against those of the CLASSIG data (Ortmann 2020).

Given a folder of .penn and .conllup files as its argument, this script prints the scores.
"""

import sys
from collections import Counter
from pathlib import Path

from spacy_semisrl.treebank import read, transform
from spacy_semisrl.treebank.scheme import choose_scheme

FIELDS = ("KOORD", "LV", "VF", "LK", "MF", "RK", "NF")
THEIR_NAMES = {"C": "LK", "VC": "RK"}


def gold_columns(path):
    head, *lines = path.read_text(encoding="utf-8").split("\n")
    column = head.partition("=")[2].split().index("TOPF")
    rows = "\n".join(line for line in lines if not line.startswith("#"))
    for block in filter(str.strip, rows.split("\n\n")):
        yield [row.split("\t")[column] for row in block.strip("\n").split("\n")]


def gold_fields(column):
    fields, unclosed = [], []
    for position, stacked in enumerate(column):
        tags = [tag for tag in stacked.split("|") if "-" in tag]
        kept = 0
        while kept < min(len(tags), len(unclosed)) and tags[kept] == f"I-{unclosed[kept][0]}":
            kept += 1
        unclosed[kept:] = [(tag[2:], []) for tag in tags[kept:]]
        fields += unclosed[kept:]
        for _, positions in unclosed:
            positions.append(position)
    return fields


def own_fields(tree):
    return [
        (THEIR_NAMES.get(phrase.label, phrase.label), [word.position for word in phrase.words()])
        for phrase in tree.phrases()
    ]


def pairs(folder):
    """For each sentence, its tree with the gold and the inserted spans, punctuation aside."""
    scheme = choose_scheme("negra")
    for path in sorted(Path(folder).glob("*.penn")):
        trees = transform(read(path), "insert_fields", scheme="negra")
        for tree, column in zip(trees, gold_columns(path.with_suffix(".conllup")), strict=True):
            assert len(column) == len(tree.words())
            content = {word.position for word in tree.words() if scheme.is_content(word)}
            gold, own = (
                Counter(
                    (label, min(words), max(words))
                    for label, positions in fields
                    if label in FIELDS and (words := content.intersection(positions))
                )
                for fields in (gold_fields(column), own_fields(tree))
            )
            yield tree, gold, own


def scores(folder):
    """Precision, recall and F1 of all fields and of each."""
    right, found, wanted = Counter(), Counter(), Counter()
    for _, gold, own in pairs(folder):
        for counts, spans in (right, gold & own), (found, own), (wanted, gold):
            counts.update(key for label, _, _ in spans.elements() for key in (label, "all"))
    return {
        key: (
            100 * right[key] / max(found[key], 1),
            100 * right[key] / max(wanted[key], 1),
            200 * right[key] / max(found[key] + wanted[key], 1),
        )
        for key in ("all", *FIELDS)
    }


if __name__ == "__main__":
    for name, figures in scores(sys.argv[1]).items():
        print(f"{name:6}", *(f"{figure:5.1f}" for figure in figures))
