"""What the labels of a treebank mean, as data (see docs/treebank-formats.md)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..diagnostics import logger
from ..errors import SemisrlError, check_choice, check_version, located
from ..files import read_toml
from .tree import EMPTY_TAG, ROOT_LABELS, Node, Tree

AUTO = "auto"
BUILT_IN = ("negra", "tueba", "penn", "alpino")
VERSION = 1
TRACE = "<"
PARENT = "^"
PARTIAL = "@"

_LISTS = (
    *("categories", "tags", "functions", "punctuation", "no_functions", "head_functions"),
    *("conjunct_functions", "coordinators", "fields"),
)
_ALIASES = {"tiger": "negra"}


class Flattening(NamedTuple):
    """`phrases` take in their children of `absorb`, until they hold a word tagged `until`."""

    phrases: frozenset[str]
    absorb: frozenset[str]
    until: frozenset[str]


class Topology(NamedTuple):
    """The categories, tags and words that show where topological fields lie."""

    clauses: frozenset[str]
    clause_coordinations: frozenset[str]
    verb_phrases: frozenset[str]
    finite: frozenset[str]
    nonfinite: frozenset[str]
    infinitive_markers: frozenset[str]
    particles: frozenset[str]
    complementizers: frozenset[str]
    relatives: frozenset[str]
    interrogatives: frozenset[str]
    resumptive_words: frozenset[str]


class Scheme:
    def __init__(self, name: str, data: Mapping[str, Any]) -> None:
        self.name = name
        rest = dict(data)
        check_version("the scheme", rest.pop("version", VERSION), VERSION)
        heads, flatten = rest.pop("heads", {}), rest.pop("flatten", [])
        topology = rest.pop("topology", None)
        lists = _lists(rest, _LISTS, "a scheme")
        self.punctuation = lists["punctuation"]
        self.fields = lists["fields"]
        self.no_functions = lists["no_functions"] | {""}
        self.head_functions: Sequence[str] = rest.get("head_functions", [])
        self.conjunct_functions = lists["conjunct_functions"]
        self.coordinators = lists["coordinators"]
        self._known = {
            "category": lists["categories"] | self.fields | ROOT_LABELS,
            "tag": lists["tags"] | self.punctuation | self.coordinators | {EMPTY_TAG},
            "function": lists["functions"].union(
                self.no_functions, self.head_functions, self.conjunct_functions
            ),
        }
        _lists(heads, heads, "[heads]")
        self._heads = {label: list(map(_head_rule, rules)) for label, rules in heads.items()}
        if not isinstance(flatten, list):
            raise SemisrlError("write each rule of flattening under [[flatten]]")
        self.flattenings = [
            Flattening(**_lists(rule, Flattening._fields, "[[flatten]]")) for rule in flatten
        ]
        self.topology = None
        if topology is not None:
            self.topology = Topology(**_lists(topology, Topology._fields, "[topology]"))

    def is_punctuation(self, node: Node) -> bool:
        return node.word is not None and node.label in self.punctuation

    def is_content(self, word: Node) -> bool:
        """Whether a word is neither punctuation nor an empty element."""
        return word.label not in self.punctuation and word.label != EMPTY_TAG

    def is_coordination(self, phrase: Node) -> bool:
        children = phrase.children
        return any(child.function in self.conjunct_functions for child in children) or any(
            child.is_word and child.label in self.coordinators for child in children[1:-1]
        )

    def head_of(self, phrase: Node) -> Node:
        """The child with a head function, else the one that a rule finds, else the first."""
        children = [child for child in phrase.children if not self.is_punctuation(child)]
        for function in self.head_functions:
            for child in children:
                if child.function == function:
                    return child
        for step, wanted in self._heads.get(phrase.label, ()):
            for child in children[::step]:
                if child.label in wanted or f":{child.function}" in wanted:
                    return child
        return (children or phrase.children)[0]

    def unknown(self, labels: "Labels") -> dict[str, dict[str, int]]:
        """The categories, tags and functions that the scheme does not list, with their counts."""
        found: dict[str, dict[str, int]] = {}
        for (kind, label), count in labels.counts.most_common():
            if not self._covers(kind, label):
                found.setdefault(kind, {})[label] = count
        return found

    def _covers(self, kind: str, label: str) -> bool:
        known = self._known[kind]
        if kind == "function":
            function = label.partition(TRACE)[0]
            return function in known or known.issuperset(function.split("-"))
        is_annotated = label.startswith(PARTIAL) or label.partition(PARENT)[0] in known
        return label in known or (kind == "category" and is_annotated)

    def report_unknown(self, labels: "Labels") -> None:
        for kind, counts in self.unknown(labels).items():
            listed = [f"{label} ({count:,})" for label, count in counts.items()]
            logger.warning(
                f"The scheme {self.name} covers no such {kind} as: {', '.join(listed[:30])}"
                f"{f' and {len(listed) - 30:,} more' * (len(listed) > 30)}. "
                "--scheme names another, or a file of your own."
            )


class Labels:
    """How often each category, tag and function occurs."""

    def __init__(self, trees: Iterable[Tree] = ()) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        for tree in trees:
            self.add(tree)

    def add(self, tree: Tree) -> None:
        nodes = tree.root.walk()
        self.counts.update([("category" if n.word is None else "tag", n.label) for n in nodes])
        self.counts.update([("function", node.function) for node in nodes if node.function])

    def of_kind(self, kind: str) -> dict[str, int]:
        return {label: n for (its, label), n in self.counts.most_common() if its == kind and label}


def choose_scheme(name: str, sample: Iterable[Tree] = ()) -> Scheme:
    """The named scheme, or for "auto" the built-in one that covers most of the sample's labels."""
    if name.endswith(".toml"):
        if not Path(name).is_file():
            raise SemisrlError(f"{name}: no such scheme file")
        return _from_file(Path(name), name)
    name = _ALIASES.get(name, name)
    check_choice("the scheme", name, (AUTO, *BUILT_IN, "a .toml file"))
    if name != AUTO:
        return _built_in(name)
    labels = Labels(sample)
    return min(
        map(_built_in, BUILT_IN),
        key=lambda scheme: sum(sum(its.values()) for its in scheme.unknown(labels).values()),
    )


@cache
def hyphenated_categories() -> frozenset[str]:
    """Those, such as EN-ADD, that must not be read as a category and a function."""
    labels = (label for name in BUILT_IN for label in _built_in(name)._known["category"])
    return frozenset(label for label in labels if "-" in label)


@cache
def _built_in(name: str) -> Scheme:
    return _from_file(_path_of(name), name)


def _path_of(name: str) -> Path:
    return Path(__file__).parent / "schemes" / f"{name}.toml"


def _from_file(path: Path, name: str) -> Scheme:
    data = read_toml(path)
    with located(str(path)):
        if (base := data.pop("extends", None)) is not None:
            check_choice("extends", base, BUILT_IN)
            data = _merged(read_toml(_path_of(base)), data)
        return Scheme(name, data)


def _merged(base: Any, added: Any) -> Any:
    """What is added comes first in a list, where order is precedence."""
    if isinstance(base, dict) and isinstance(added, dict):
        return base | {key: _merged(base.get(key), value) for key, value in added.items()}
    return added + base if isinstance(base, list) and isinstance(added, list) else added


def _lists(table: Any, keys: Iterable[str], what: str) -> dict[str, frozenset[str]]:
    if not isinstance(table, dict):
        raise SemisrlError(f"{what} must be a table")
    lists: dict[str, frozenset[str]] = dict.fromkeys(keys, frozenset())
    for key, values in table.items():
        check_choice(f"a key of {what}", key, lists)
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise SemisrlError(f"{key!r} must be a list of strings, not {values!r}")
        lists[key] = frozenset(values)
    return lists


def _head_rule(rule: str) -> tuple[int, frozenset[str]]:
    end, _, labels = rule.partition(" ")
    check_choice(f"the first word of the head rule {rule!r}", end, ("first", "last"))
    return 1 if end == "first" else -1, frozenset(labels.split())
