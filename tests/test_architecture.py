"""The rules of docs/development.md that a program can check."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "spacy_semisrl"
# Each imports only those before it.
LAYERS = [
    *("util", "files", "treebank", "data", "formats", "syntax", "evaluation", "events", "corpus"),
    *("projection", "models", "labeling", "training", "suggestion", "teaching", "pipeline"),
    *("reports", "annotation", "experiments", "treebank/reports", "treebank/experiments"),
    *("commands", "treebank/commands", "cli"),
]
# These only name the public functions, or start the program.
FACADES = {("__init__",), ("__main__",), ("treebank", "__init__")}
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module, nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.level:
            source = (*module[: -node.level], *(node.module.split(".") if node.module else ()))
            names = [source, *((*source, alias.name) for alias in node.names)]
            yield from (name for name in names if name in MODULES)


def layer_of(module):
    folder = "/".join(module[:2])
    if folder == "treebank/cli":
        return LAYERS.index("cli")
    return LAYERS.index(folder if folder in LAYERS else module[0])


def test_imports_run_one_way_even_inside_functions():
    edges = [
        (module, other)
        for module, tree in MODULES.items()
        if module not in FACADES
        for other in imported_by(module, ast.walk(tree))
    ]
    assert len(edges) > 500
    assert [(module, other) for module, other in edges if layer_of(other) > layer_of(module)] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imported_by(module, tree.body)) for module, tree in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_the_treebank_half_knows_nothing_of_roles():
    for module in MODULES.keys() - FACADES:
        if layer_of(module) == LAYERS.index("treebank"):
            imported = set(imported_by(module, ast.walk(MODULES[module])))
            assert all(other[0] != "data" for other in imported), module
