"""Finding the clauses of a NEGRA-style tree, and the units that each one's fields are made of."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..scheme import Scheme, Topology
from ..tree import Node, Tree
from .topology import Kind, Unit, cut


class Field(NamedTuple):
    """`nodes` are words, and whole clauses that are embedded."""

    label: str
    nodes: list[Node]


def fields_of_clauses(tree: Tree, scheme: Scheme) -> list[tuple[Node, list[Field]]]:
    """Each phrase that has fields, with those, from the bottom up."""
    assert scheme.topology is not None
    return _Sentence(tree, scheme, scheme.topology).fields()


class _Sentence:
    def __init__(self, tree: Tree, scheme: Scheme, labels: Topology) -> None:
        self.tree, self.scheme, self.labels = tree, scheme, labels
        self.words = tree.words()
        self.phrases = tree.root.phrases()
        self.parents = {child: phrase for phrase in self.phrases for child in phrase.children}
        # Each node's first and last word, punctuation aside.
        self.extents = {w: (w.position, w.position) for w in self.words if scheme.is_content(w)}
        self.verbs: dict[Node, list[Node]] = {}
        self.clauses: set[Node] = set()
        for phrase in self.phrases:
            if inner := [self.extents[child] for child in phrase.children if child in self.extents]:
                self.extents[phrase] = inner[0][0], inner[-1][1]
                self.verbs[phrase] = list(self._own_verbs(phrase))
                if self._is_clause(phrase):
                    self.clauses.add(phrase)

    def _own_verbs(self, phrase: Node) -> Iterator[Node]:
        labels = self.labels
        for child in phrase.children:
            if child.is_word:
                if child.label in labels.finite | labels.nonfinite | labels.infinitive_markers:
                    yield child
            elif child.label in labels.verb_phrases and child not in self.clauses:
                yield from self.verbs.get(child, ())

    def _is_clause(self, phrase: Node) -> bool:
        labels, parent, verbs = self.labels, self.parents.get(phrase), self.verbs[phrase]
        if phrase.label in labels.clause_coordinations:
            return not self.clauses.isdisjoint(phrase.children)
        if phrase.label in labels.clauses and not verbs:
            # A conjunct may leave out the verbs of an earlier one.
            return self._is_conjunct(phrase) and not self.clauses.isdisjoint(
                self.parents[phrase].children
            )
        if phrase.label in labels.clauses:
            # With only a participle and nothing above it, it is a fragment, as in a title.
            is_top = parent is None or (parent is self.tree.root and self.tree.has_virtual_root)
            marks = labels.finite | labels.infinitive_markers | labels.complementizers
            return not is_top or any(node.label in marks for node in verbs + phrase.children)
        if phrase.label not in labels.verb_phrases or not verbs:
            return False
        start, end = self.extents[phrase]
        if self.words[start].label in labels.complementizers:
            return True
        if not any(verb.label in labels.infinitive_markers for verb in verbs):
            return False
        # An infinitive is a clause of its own unless it shares the brackets of the verb above it.
        if parent is None or parent.label not in labels.clauses | labels.verb_phrases:
            return True
        before = self.words[start - 1] if start else None
        if before is not None and before.label in labels.infinitive_markers:
            return False
        if end - start < 2 and len(verbs) == end - start + 1:
            return False
        closing = labels.nonfinite | labels.particles
        return before is None or self.scheme.is_punctuation(before) or before.label in closing

    def _is_conjunct(self, clause: Node) -> bool:
        parent = self.parents.get(clause)
        return parent is not None and parent.label in self.labels.clause_coordinations

    def fields(self) -> list[tuple[Node, list[Field]]]:
        found = []
        is_verb_last: dict[Node | None, bool] = {}
        for phrase in self.phrases:
            parent = self.parents.get(phrase)
            is_top = parent is None and self.tree.has_virtual_root
            if phrase.label in self.labels.clause_coordinations or is_top:
                found.append((phrase, list(self._coordinators(phrase))))
            elif phrase in self.clauses:
                units = list(self._units(phrase))
                runs = cut(units, self._is_conjunct(phrase) and is_verb_last.get(parent, False))
                is_verb_last[parent] = all(label != "LK" for label, _, _ in runs)
                found.append((phrase, [self._field(units, *run) for run in runs]))
        return [(phrase, fields) for phrase, fields in found if fields]

    def _field(self, units: list[Unit], label: str, start: int, end: int) -> Field:
        nodes = [node for unit in units[start:end] for node in (*unit.after, unit.node)]
        return Field(label, nodes[len(units[start].after) :])

    def _coordinators(self, phrase: Node) -> Iterator[Field]:
        content = [child for child in phrase.children if child in self.extents]
        for child, following in pairwise(content):
            if (
                child.is_word
                and child.label in self.scheme.coordinators
                and following in self.clauses
            ):
                yield Field("KOORD", [child])

    def _units(self, clause: Node) -> Iterator[Unit]:
        """Its words and embedded clauses in order, each with the constituent that it is part of."""
        punctuation: list[Node] = []
        waiting: list[tuple[Node, Node | None]] = [(child, None) for child in clause.children[::-1]]
        while waiting:
            node, constituent = waiting.pop()
            if node.is_word and node not in self.extents:
                punctuation.append(node)
            elif node.is_word or node in self.clauses:
                kind = self._kind(node, is_direct=constituent is None)
                yield Unit(node, kind, constituent or node, tuple(punctuation))
                punctuation = []
            else:
                if constituent is None and node.label not in self.labels.verb_phrases:
                    constituent = node
                waiting += [(child, constituent) for child in node.children[::-1]]

    def _kind(self, node: Node, *, is_direct: bool) -> Kind:
        labels = self.labels
        if node.word is None:
            return Kind.CLAUSE
        anywhere = (
            (labels.relatives, Kind.RELATIVE),
            (labels.interrogatives, Kind.INTERROGATIVE),
            (labels.complementizers, Kind.COMPLEMENTIZER),
        )
        directly = (
            (labels.finite, Kind.FINITE),
            (labels.nonfinite | labels.infinitive_markers, Kind.NONFINITE),
            (labels.particles, Kind.PARTICLE),
            (self.scheme.coordinators, Kind.COORDINATOR),
        )
        for tags, kind in anywhere + directly * is_direct:
            if node.label in tags:
                return kind
        return Kind.RESUMPTIVE if node.word.lower() in labels.resumptive_words else Kind.OTHER
