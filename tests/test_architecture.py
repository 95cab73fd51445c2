"""The rules of docs/development.md that a program can check."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from support import ROOT

PACKAGE = ROOT / "spacy_semisrl"
# Each imports only those before it.
LAYERS = """
    util files treebank data values formats syntax evaluation events corpus projection models
    labeling training suggestion teaching pipeline reports annotation experiments
    treebank/reports treebank/experiments commands treebank/commands cli
""".split()  # noqa: SIM905
# These only name the public functions, or start the program.
FACADES = {("__init__",), ("__main__",), ("treebank", "__init__")}
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module):
    """The modules that one imports anywhere: also inside functions, and under TYPE_CHECKING."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = ".".join([PACKAGE.name, *module[:-1]])
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{source}.{alias.name}" for alias in node.names]
        else:
            continue
        for top, *parts in (name.split(".") for name in names):
            if top == PACKAGE.name:
                # It is a module or a package, or else a name in one.
                choices = parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"]
                yield next(choice for choice in map(tuple, choices) if choice in MODULES)


IMPORTS = {module: set(imported_by(module)) for module in MODULES}
EDGES = [(module, other) for module in MODULES.keys() - FACADES for other in IMPORTS[module]]


def layer_of(module):
    folder = "/".join(module[:2])
    if folder == "treebank/cli":
        return LAYERS.index("cli")
    return LAYERS.index(folder if folder in LAYERS else module[0])


def test_imports_run_one_way():
    assert (("cli", "app"), ("cli", "learning")) in EDGES
    edges = [(module, other) for module, other in EDGES if other not in FACADES]
    assert [(module, other) for module, other in edges if layer_of(other) > layer_of(module)] == []


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter(IMPORTS).prepare()  # Its error lists the circle.


def test_the_treebank_half_knows_nothing_of_roles():
    core = LAYERS.index("treebank")
    assert [edge for edge in EDGES if layer_of(edge[0]) == core and edge[1][0] == "data"] == []


def test_no_model_imports_another():
    models = {("models", name) for name in ("paper", "seeds", "corpus", "stored")}
    pairs = {(module[:2], other[:2]) for module, other in EDGES if module[0] == "models"}
    imported = {(one, other) for one, other in pairs if one != other and other in models}
    # Prediction for old states builds on today's models, and nothing builds on it.
    assert {one for one, _ in imported} == {("models", "stored")}
