"""Annotation schemes: TOML files that describe a treebank's labels (docs/treebank-reference.md)."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..files import Pathish, read_toml
from ..util.diagnostics import logger
from ..util.errors import SemisrlError, check_choice, check_version, located
from .node import Node
from .tree import EMPTY_TAG, ROOT_LABELS, Tree

AUTO = "auto"
BUILT_IN = ("negra", "tueba", "penn", "alpino", "corpussearch")
VERSION = 1
# The characters that transforms add to labels: MO<VP, NP^S and @NP|DT.
TRACE = "<"
PARENT = "^"
PARTIAL = "@"

_LIST_KEYS = (
    "categories",
    "tags",
    "functions",
    "punctuation",
    "no_functions",
    "head_functions",
    "conjunct_functions",
    "coordinators",
    "fields",
    "empty_words",
    "empty_tags",
    "overt_tags",
    "ignored",
    "id_tags",
)
# A scheme that changes trees as they are read is detected only if it lists this share of phrases.
_CERTAIN_SHARE = 0.9
_LISTED_LABELS = 30
_ALIASES = {"tiger": "negra"}


class FlatteningRule(NamedTuple):
    """A rule of the transform `flatten`.

    A phrase whose category is in `phrases` replaces each child whose category is in `absorb` by
    that child's children, until it directly contains a word whose tag is in `until`.
    """

    phrases: frozenset[str]
    absorb: frozenset[str]
    until: frozenset[str]


class Topology(NamedTuple):
    """The categories, tags and words by which `insert_fields` recognises topological fields."""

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
    resumptive_tags: frozenset[str]


class LabelKinds(NamedTuple):
    """The categories and tags by which the error analysis tells the types of error apart."""

    prepositional: frozenset[str]
    clausal: frozenset[str]
    verbal: frozenset[str]
    nominal: frozenset[str]
    modifying: frozenset[str]
    coordinating: frozenset[str]


class Scheme:
    """A treebank's annotation scheme: its labels, punctuation tags, head rules and fields.

    Every transform is given the scheme of the treebank that it is applied to.

    Args:
        name: The name of a built-in scheme, or the path of the scheme's file.
        data: The contents of a scheme file, as docs/treebank-reference.md describes them.

    Attributes:
        name: The name that was given.
        punctuation: The tags of punctuation.
        fields: The categories of topological fields.
    """

    def __init__(self, name: str, data: Mapping[str, Any]) -> None:
        self.name = name
        rest = dict(data)
        check_version("the scheme", rest.pop("version", VERSION), VERSION)
        heads, flatten = rest.pop("heads", {}), rest.pop("flatten", [])
        topology, kinds = rest.pop("topology", None), rest.pop("kinds", {})
        self.lemma_separator = rest.pop("lemma_separator", "")
        if not isinstance(self.lemma_separator, str):
            raise SemisrlError(f"'lemma_separator' must be a string, not {self.lemma_separator!r}")
        lists = _label_sets(rest, _LIST_KEYS, "a scheme")
        self.punctuation = lists["punctuation"]
        self.fields = lists["fields"]
        self.no_functions = lists["no_functions"] | {""}
        self.head_functions: Sequence[str] = rest.get("head_functions", [])
        self.conjunct_functions = lists["conjunct_functions"]
        self.coordinators = lists["coordinators"]
        self.kinds = LabelKinds(**_label_sets(kinds, LabelKinds._fields, "[kinds]"))
        self.ignored, self.id_tags = lists["ignored"], lists["id_tags"]
        self._empty_tags, self._overt_tags = lists["empty_tags"], lists["overt_tags"]
        self._empty_words = [_compile(pattern) for pattern in sorted(lists["empty_words"])]
        self.changes_trees = bool(
            self.ignored | self.id_tags | self._empty_tags
            or self._empty_words
            or self.lemma_separator
        )
        special_tags = {EMPTY_TAG}.union(
            self.ignored, self.id_tags, self._empty_tags, self._overt_tags
        )
        self._known = {
            "category": lists["categories"] | self.fields | self.ignored | ROOT_LABELS,
            "tag": lists["tags"] | self.punctuation | self.coordinators | special_tags,
            "function": lists["functions"].union(
                self.no_functions, self.head_functions, self.conjunct_functions
            ),
        }
        _label_sets(heads, heads, "[heads]")
        self._heads = {label: list(map(_parse_head_rule, rules)) for label, rules in heads.items()}
        if not isinstance(flatten, list):
            raise SemisrlError("write each flattening rule under its own [[flatten]]")
        self.flattenings = [
            FlatteningRule(**_label_sets(rule, FlatteningRule._fields, "[[flatten]]"))
            for rule in flatten
        ]
        self.topology = None
        if topology is not None:
            self.topology = Topology(**_label_sets(topology, Topology._fields, "[topology]"))

    def is_punctuation(self, node: Node) -> bool:
        """Return whether a node is a word with one of the scheme's punctuation tags."""
        return node.word is not None and node.label in self.punctuation

    def is_content(self, word: Node) -> bool:
        """Return whether a word is neither punctuation nor an empty element."""
        return word.label not in self.punctuation and word.label != EMPTY_TAG

    def is_empty(self, word: Node) -> bool:
        """Return whether a word is an empty element: by the tag -NONE-, or by the scheme."""
        if word.label == EMPTY_TAG or word.label in self._empty_tags:
            return True
        return word.label not in self._overt_tags and any(
            pattern.fullmatch(word.word or "") for pattern in self._empty_words
        )

    def is_coordination(self, phrase: Node) -> bool:
        """Return whether a child has a conjunct function, or a coordinator stands between two."""
        children = phrase.children
        return any(child.function in self.conjunct_functions for child in children) or any(
            child.is_word and child.label in self.coordinators for child in children[1:-1]
        )

    def head_of(self, phrase: Node) -> Node:
        """Return the child with a head function, else that of the head rules, else the first.

        Punctuation is the head only if there is nothing else.
        """
        children = [child for child in phrase.children if not self.is_punctuation(child)]
        for function in self.head_functions:
            for child in children:
                if child.function == function:
                    return child
        for step, labels in self._heads.get(phrase.label, ()):
            for child in children[::step]:
                if child.label in labels or f":{child.function}" in labels:
                    return child
        return (children or phrase.children)[0]

    def unknown(self, labels: "LabelCounts") -> dict[str, dict[str, int]]:
        """Return the count of each label that is not listed, by "category", "tag" or "function"."""
        unknown: dict[str, dict[str, int]] = {}
        for (kind, label), count in labels.counts.most_common():
            if not self._covers(kind, label):
                unknown.setdefault(kind, {})[label] = count
        return unknown

    def _covers(self, kind: str, label: str) -> bool:
        """Return whether the scheme lists a label, ignoring what transforms have added to it."""
        known = self._known[kind]
        if kind == "function":
            function = label.partition(TRACE)[0]
            return function in known or known.issuperset(function.split("-"))
        if kind == "tag":
            # An empty element may stand directly under a category, and + joins a compound's tags.
            is_category = bool(self._empty_words) and label in self._known["category"]
            return label in known or is_category or known.issuperset(label.split("+"))
        # An empty word, such as (C 0), is read as a phrase that has the tag as its label.
        is_tag = bool(self._empty_words) and label in self._known["tag"]
        is_annotated = label.startswith(PARTIAL) or label.partition(PARENT)[0] in known
        return label in known or is_tag or is_annotated

    def report_unknown(self, labels: "LabelCounts") -> None:
        """Log a warning for each kind of label of which the scheme does not list all."""
        for kind, counts in self.unknown(labels).items():
            listed = [f"{label} ({count:,})" for label, count in counts.items()]
            shown = ", ".join(listed[:_LISTED_LABELS])
            if len(listed) > _LISTED_LABELS:
                shown += f" and {len(listed) - _LISTED_LABELS:,} more"
            logger.warning(
                f"Unknown {kind} labels for the scheme {self.name}: {shown}. "
                "Use --scheme to name another scheme, or a scheme file of your own."
            )


class LabelCounts:
    """How often each category, tag and function occurs."""

    def __init__(self, trees: Iterable[Tree] = ()) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        for tree in trees:
            self.add(tree)

    def add(self, tree: Tree) -> None:
        """Count the labels of one tree."""
        nodes = tree.root.walk()
        self.counts.update([("category" if n.word is None else "tag", n.label) for n in nodes])
        self.counts.update([("function", node.function) for node in nodes if node.function])

    def of_kind(self, kind: str) -> dict[str, int]:
        """Return the counts of the kind "category", "tag" or "function", most frequent first."""
        return {
            label: count
            for (label_kind, label), count in self.counts.most_common()
            if label_kind == kind and label
        }


SchemeChoice = Pathish | Scheme


def choose_scheme(choice: SchemeChoice, sample: Iterable[Tree] = ()) -> Scheme:
    """Load a scheme by name or path. "auto" picks the built-in one that fits the sample best."""
    if isinstance(choice, Scheme):
        return choice
    name = str(choice)
    if name.endswith(".toml"):
        if not Path(name).is_file():
            raise SemisrlError(f"{name}: no such scheme file")
        return _from_file(Path(name), name)
    name = _ALIASES.get(name, name)
    check_choice("the scheme", name, (AUTO, *BUILT_IN, "a .toml file"))
    if name != AUTO:
        return _built_in(name)
    labels = LabelCounts(sample)
    phrases = sum(labels.of_kind("category").values())

    def is_candidate(scheme: Scheme) -> bool:
        known = phrases - sum(scheme.unknown(labels).get("category", {}).values())
        return not scheme.changes_trees or known > _CERTAIN_SHARE * phrases

    return min(
        filter(is_candidate, map(_built_in, BUILT_IN)),
        key=lambda scheme: sum(sum(counts.values()) for counts in scheme.unknown(labels).values()),
    )


@cache
def _built_in(name: str) -> Scheme:
    return _from_file(_built_in_path(name), name)


def _built_in_path(name: str) -> Path:
    return Path(__file__).parent / "schemes" / f"{name}.toml"


def _from_file(path: Path, name: str) -> Scheme:
    """Read a scheme file, merged with the built-in scheme that it extends."""
    data = read_toml(path)
    with located(str(path)):
        if (base := data.pop("extends", None)) is not None:
            check_choice("extends", base, BUILT_IN)
            data = _merged(read_toml(_built_in_path(base)), data)
        return Scheme(name, data)


def _merged(base: Any, added: Any) -> Any:
    """Merge two TOML values recursively. Added list items come first, so they take precedence."""
    if isinstance(base, dict) and isinstance(added, dict):
        return base | {key: _merged(base.get(key), value) for key, value in added.items()}
    return added + base if isinstance(base, list) and isinstance(added, list) else added


def _label_sets(table: Any, keys: Iterable[str], what: str) -> dict[str, frozenset[str]]:
    """Check that a TOML table has only lists of strings under `keys`, and return them as sets."""
    if not isinstance(table, dict):
        raise SemisrlError(f"{what} must be a table")
    lists: dict[str, frozenset[str]] = dict.fromkeys(keys, frozenset())
    for key, values in table.items():
        check_choice(f"a key of {what}", key, lists)
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise SemisrlError(f"{key!r} must be a list of strings, not {values!r}")
        lists[key] = frozenset(values)
    return lists


def _compile(pattern: str) -> re.Pattern[str]:
    """Compile one of the regular expressions of `empty_words`."""
    try:
        return re.compile(pattern)
    except re.error as error:
        raise SemisrlError(
            f"{pattern!r} in 'empty_words' is no regular expression: {error}"
        ) from None


def _parse_head_rule(rule: str) -> tuple[int, frozenset[str]]:
    """Parse a rule such as "last NN NE" into a search direction (1 or -1) and a set of labels."""
    end, _, labels = rule.partition(" ")
    check_choice(f"the first word of the head rule {rule!r}", end, ("first", "last"))
    return 1 if end == "first" else -1, frozenset(labels.split())
