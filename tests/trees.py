"""Short ways to write constituent trees, and random ones. All trees here are model-written."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import strategies as st

from spacy_semisrl.treebank import Node, Tree, read
from spacy_semisrl.treebank.formats.brackets import bracketed
from spacy_semisrl.treebank.formats.losses import Losses

from support import ROOT

TREES = ROOT / "examples" / "trees"
ENGLISH = TREES / "penn-style.mrg"


def trees_of(text, name="trees.txt", **options):
    with TemporaryDirectory() as folder:
        Path(folder, name).write_text(text, encoding="utf-8")
        return list(read(Path(folder, name), **options))


def tree_of(text):
    (tree,) = trees_of(text)
    return tree


def shown(tree):
    return bracketed(tree, Losses("brackets"), positioned=tree.crosses())


def content(tree, *fields):
    """All that two trees must share to be the same, with these further fields of their nodes."""
    nodes = tree.root.walk()
    return [
        (
            (node.label, node.function, node.word, node.position, node.mark, len(node.children)),
            [getattr(node, field) for field in fields if field != "secondary"],
            [(f, nodes.index(parent)) for f, parent in node.secondary if "secondary" in fields],
        )
        for node in nodes
    ]


NEGRA = {
    "categories": ["S", "S", "VP", "VP", "NP", "PP", "CS", "CVP", "VZ", "AP"],
    "tags": [
        "NN",
        "ART",
        "VVFIN",
        "VVPP",
        "VVINF",
        "PTKZU",
        "PTKVZ",
        "KON",
        "KOUS",
        "PRELS",
        "$,",
        "$(",
    ],
    "functions": ["", "HD", "SB", "OC", "NK", "CJ"],
}
TUEBA = {
    "categories": ["SIMPX", "R-SIMPX", "MF", "VF", "NX", "NX", "PX", "EN-ADD", "ADJX"],
    "tags": ["NN", "ART", "APPR", "ADJA", "KON", "$."],
    "functions": ["", "-", "HD", "OA-MOD", "KONJ"],
}
PENN = {
    "categories": ["S", "NP", "NP", "NML", "PP", "VP"],
    "tags": ["NN", "IN", "CC", "VB", ":", "-LRB-", "PRP$"],
    "functions": ["", "", "SBJ", "LOC-PRD"],
}
WORDS = [
    "Haus",
    "so",
    "(",
    "a)b",
    "#",
    "#500",
    "#EOS",
    "#BOS",
    "%%",
    "--",
    "1=2",
    "<&>",
    "ü😀",
    "a\u200ab",
]


@st.composite
def random_trees(draw, labels=NEGRA, *, crossing=True, most=10):
    def chosen(kind):
        return draw(st.sampled_from(labels[kind]))

    nodes = [
        Node(chosen("tags"), [], chosen("functions"), draw(st.sampled_from(WORDS)), position)
        for position in range(draw(st.integers(1, most)))
    ]
    if crossing:
        nodes = draw(st.permutations(nodes))
    for _ in range(draw(st.integers(0, most))):
        start = draw(st.integers(0, len(nodes) - 1))
        end = start + draw(st.integers(1, 4))
        nodes[start:end] = [Node(chosen("categories"), nodes[start:end], chosen("functions"))]
    tree = Tree(nodes[0] if len(nodes) == 1 else Node("", list(nodes)))
    tree.tidy()
    return tree
