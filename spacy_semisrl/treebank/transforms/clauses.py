"""Finding the clauses of a NEGRA-style tree and the topological fields of each."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ..node import Node
from ..scheme import Scheme, Topology
from ..tree import Tree
from .topology import ClauseUnit, UnitKind, split_into_fields

_FIELD_BETWEEN_CONJUNCTS = {
    UnitKind.CLAUSE: "",
    UnitKind.COORDINATOR: "KOORD",
    UnitKind.COMPLEMENTIZER: "C",
    UnitKind.NONFINITE: "VC",
}


class TopologicalField(NamedTuple):
    """A topological field. `nodes` are its words and its embedded clauses, in order."""

    label: str
    nodes: list[Node]


def fields_of_clauses(tree: Tree, scheme: Scheme) -> list[tuple[Node, list[TopologicalField]]]:
    """Return each phrase that has topological fields, with its fields, from the bottom up."""
    assert scheme.topology is not None
    return _ClauseAnalyzer(tree, scheme, scheme.topology).fields()


class _ClauseAnalyzer:
    """Finds the clauses of one tree, and divides each into topological fields."""

    def __init__(self, tree: Tree, scheme: Scheme, labels: Topology) -> None:
        self.tree, self.scheme, self.labels = tree, scheme, labels
        self.words = tree.words()
        self.phrases = tree.root.phrases()
        self.parents = {child: phrase for phrase in self.phrases for child in phrase.children}
        # The positions of each node's first and last word, ignoring punctuation.
        self.extents = {w: (w.position, w.position) for w in self.words if scheme.is_content(w)}
        self.verbs: dict[Node, list[Node]] = {}
        self.clauses: set[Node] = set()
        self.coordinated_infinitives: set[Node] = set()
        for phrase in self.phrases:
            if inner := [self.extents[child] for child in phrase.children if child in self.extents]:
                self.extents[phrase] = inner[0][0], inner[-1][1]
                self.verbs[phrase] = list(self._governed_verbs(phrase))
                if self._is_clause(phrase):
                    self._add_clause(phrase)

    def _add_clause(self, clause: Node) -> None:
        """Record a clause. If it coordinates infinitives, each conjunct is a clause too."""
        stack = [clause]
        while stack:
            self.clauses.add(phrase := stack.pop())
            if self._coordinates_verb_phrases(phrase):
                # A conjunct that has only verbs, such as "zu lesen", is no more than a VC.
                conjuncts = [
                    child
                    for child in phrase.children
                    if child.label in self.labels.verb_phrases and self._has_other_words(child)
                ]
                if conjuncts:
                    self.coordinated_infinitives.add(phrase)
                    stack += conjuncts

    def _coordinates_verb_phrases(self, phrase: Node) -> bool:
        """Return whether a phrase is a verb phrase whose children are conjuncts."""
        if phrase.label not in self.labels.verb_phrases:
            return False
        functions = self.scheme.conjunct_functions
        has_functions = any(child.function for child in phrase.children)
        return (
            any(child.function in functions for child in phrase.children)
            if has_functions
            else self.scheme.is_coordination(phrase)
        )

    def _has_other_words(self, phrase: Node) -> bool:
        """Return whether a phrase has words beside the verbs that it governs."""
        if phrase not in self.verbs:
            return False
        start, end = self.extents[phrase]
        return end - start + 1 > len(self.verbs[phrase])

    def _governed_verbs(self, phrase: Node) -> Iterator[Node]:
        """Yield the verbs directly in a phrase or in its verb phrases, but not in its clauses."""
        labels = self.labels
        for child in phrase.children:
            if child.is_word:
                if child.label in labels.finite | labels.nonfinite | labels.infinitive_markers:
                    yield child
            elif child.label in labels.verb_phrases and child not in self.clauses:
                yield from self.verbs.get(child, ())

    def _is_clause(self, phrase: Node) -> bool:
        """Return whether a phrase is a clause. Its descendants must be classified already."""
        labels, parent, verbs = self.labels, self.parents.get(phrase), self.verbs[phrase]
        if phrase.label in labels.clause_coordinations:
            return not self.clauses.isdisjoint(phrase.children)
        if phrase.label in labels.clauses and not verbs:
            # A conjunct may leave out the verbs of an earlier one.
            return self._is_conjunct(phrase) and not self.clauses.isdisjoint(
                self.parents[phrase].children
            )
        if phrase.label in labels.clauses:
            # A top-level S with only a participle is a fragment, such as a headline.
            is_top = parent is None or (parent is self.tree.root and self.tree.has_virtual_root)
            clause_markers = labels.finite | labels.infinitive_markers | labels.complementizers
            return not is_top or any(
                node.label in clause_markers for node in verbs + phrase.children
            )
        if phrase.label not in labels.verb_phrases or not verbs:
            return False
        start, end = self.extents[phrase]
        has_complementizer = self.words[start].label in labels.complementizers
        if parent is not None and self._coordinates_verb_phrases(parent):
            # The coordination decides for its conjuncts, by the words at and before its start.
            return has_complementizer and phrase is not parent.children[0]
        if has_complementizer:
            return True
        if not any(verb.label in labels.infinitive_markers for verb in verbs):
            return False
        # An infinitive is a clause of its own unless it is in the governing verb's clause bracket.
        if parent is None or parent.label not in labels.clauses | labels.verb_phrases:
            return True
        previous_word = self.words[start - 1] if start else None
        if previous_word is not None and previous_word.label in labels.infinitive_markers:
            return False
        if end - start < 2 and len(verbs) == end - start + 1:
            return False
        closing = labels.nonfinite | labels.particles
        return (
            previous_word is None
            or self.scheme.is_punctuation(previous_word)
            or previous_word.label in closing
        )

    def _is_conjunct(self, clause: Node) -> bool:
        """Return whether a clause is a child of a coordination of clauses."""
        parent = self.parents.get(clause)
        return parent is not None and parent.label in self.labels.clause_coordinations

    def fields(self) -> list[tuple[Node, list[TopologicalField]]]:
        """Return each phrase that has fields, with its fields, from the bottom up."""
        phrase_fields = []
        is_verb_last: dict[Node | None, bool] = {}
        for phrase in self.phrases:
            parent = self.parents.get(phrase)
            is_top = parent is None and self.tree.has_virtual_root
            if phrase.label in self.labels.clause_coordinations or is_top:
                phrase_fields.append((phrase, list(self._coordinators(phrase))))
            elif phrase in self.coordinated_infinitives:
                phrase_fields.append((phrase, list(self._fields_between_conjuncts(phrase))))
            elif phrase in self.clauses:
                units = list(self._units(phrase))
                spans = split_into_fields(
                    units, self._is_conjunct(phrase) and is_verb_last.get(parent, False)
                )
                is_verb_last[parent] = all(label != "LK" for label, _, _ in spans)
                phrase_fields.append((phrase, [self._field(units, *span) for span in spans]))
        return [(phrase, fields) for phrase, fields in phrase_fields if fields]

    def _field(self, units: list[ClauseUnit], label: str, start: int, end: int) -> TopologicalField:
        """Build a field from a range of units, including the punctuation between them."""
        nodes = [
            node for unit in units[start:end] for node in (*unit.punctuation_before, unit.node)
        ]
        return TopologicalField(label, nodes[len(units[start].punctuation_before) :])

    def _coordinators(self, phrase: Node) -> Iterator[TopologicalField]:
        """Yield a KOORD field for each coordinator in a phrase that directly precedes a clause."""
        content = [child for child in phrase.children if child in self.extents]
        for child, following in pairwise(content):
            if (
                child.is_word
                and child.label in self.scheme.coordinators
                and following in self.clauses
            ):
                yield TopologicalField("KOORD", [child])

    def _fields_between_conjuncts(self, phrase: Node) -> Iterator[TopologicalField]:
        """Yield the fields of what stands beside the clauses in a coordination of infinitives."""
        units = list(self._units(phrase))
        for label, run in groupby(
            range(len(units)), lambda index: _FIELD_BETWEEN_CONJUNCTS.get(units[index].kind, "MF")
        ):
            if label:
                indices = list(run)
                yield self._field(units, label, indices[0], indices[-1] + 1)

    def _units(self, clause: Node) -> Iterator[ClauseUnit]:
        """Yield a unit for each word and each embedded clause of a clause, in order."""
        punctuation: list[Node] = []
        stack: list[tuple[Node, Node | None]] = [(child, None) for child in clause.children[::-1]]
        while stack:
            node, constituent = stack.pop()
            if node.is_word and node not in self.extents:
                punctuation.append(node)
            elif node.is_word or node in self.clauses:
                kind = self._kind(node, is_direct=constituent is None)
                yield ClauseUnit(node, kind, constituent or node, tuple(punctuation))
                punctuation = []
            else:
                if constituent is None and node.label not in self.labels.verb_phrases:
                    constituent = node
                stack += [(child, constituent) for child in node.children[::-1]]

    def _kind(self, node: Node, *, is_direct: bool) -> UnitKind:
        """Classify a word or an embedded clause.

        `is_direct` means that only verb phrases lie between the node and its clause.
        """
        labels = self.labels
        if node.word is None:
            return UnitKind.CLAUSE
        at_any_depth = (
            (labels.relatives, UnitKind.RELATIVE),
            (labels.interrogatives, UnitKind.INTERROGATIVE),
            (labels.complementizers, UnitKind.COMPLEMENTIZER),
        )
        only_if_direct = (
            (labels.finite, UnitKind.FINITE),
            (labels.nonfinite | labels.infinitive_markers, UnitKind.NONFINITE),
            (labels.particles, UnitKind.PARTICLE),
            (self.scheme.coordinators, UnitKind.COORDINATOR),
        )
        rules = at_any_depth + only_if_direct if is_direct else at_any_depth
        for tags, kind in rules:
            if node.label in tags:
                return kind
        if node.label in labels.resumptive_tags or node.word.lower() in labels.resumptive_words:
            return UnitKind.RESUMPTIVE
        return UnitKind.OTHER
