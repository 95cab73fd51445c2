"""Tools to measure how a treebank's annotation scheme affects parsing (Kübler 2005)."""

from typing import TYPE_CHECKING

from ..util.lazy import on_first_use
from .node import Node
from .parses import Parse
from .patterns.matching import NodeMatch
from .scheme import Scheme
from .transforms import DROP, register_transform
from .tree import Tree

if TYPE_CHECKING:
    from .benepar.network import patch_benepar
    from .commands.compare import compare
    from .commands.convert import convert, read, transform, write
    from .commands.parse import parse
    from .commands.score import score
    from .commands.search import search
    from .commands.stats import stats
    from .commands.train import train
    from .commands.view import view

__all__ = [
    "DROP",
    "Node",
    "NodeMatch",
    "Parse",
    "Scheme",
    "Tree",
    "compare",
    "convert",
    "parse",
    "patch_benepar",
    "read",
    "register_transform",
    "score",
    "search",
    "stats",
    "train",
    "transform",
    "view",
    "write",
]

# Imported lazily: the commands import this package, and some of them need Numba and Matplotlib.
__getattr__ = on_first_use(
    __name__,
    {
        name: f"treebank.commands.{name}"
        for name in ("compare", "parse", "score", "search", "stats", "train", "view")
    }
    | {"patch_benepar": "treebank.benepar.network"}
    | dict.fromkeys(("convert", "read", "transform", "write"), "treebank.commands.convert"),
)


def __dir__() -> list[str]:
    return __all__
