"""Finding the edits that turn a parse into its gold tree, after Kummerfeld et al. (2012).

One mistake, such as a phrase attached too low, makes many brackets wrong. So the parse is repaired
step by step, and each step counts as one error: a phrase is relabelled, a run of sisters is moved,
or a phrase is removed or inserted. Their search is exhaustive. This one is greedy: it relabels
first, then takes the move that mends most brackets while there is one, and then does the rest.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# A bracket as a bit mask of its words, and its label
LabelledMask = tuple[int, str]

# No moves are sought in a parse with more wrong brackets, as the time grows with their cube.
_MAX_WRONG_BRACKETS = 150


@dataclass(eq=False, slots=True)
class WorkingNode:
    """A phrase or a word of the parse that is being repaired."""

    span: int
    label: str
    parent: "WorkingNode | None" = None
    children: list["WorkingNode"] = field(default_factory=list)

    def upwards(self) -> Iterator["WorkingNode"]:
        """Yield this phrase and those above it, except the root, which is no bracket."""
        node = self
        while node.parent is not None:
            yield node
            node = node.parent

    def set_children(self, children: list["WorkingNode"]) -> None:
        """Make these nodes the children, in the order of their first words."""
        self.children = sorted(children, key=lambda child: child.span & -child.span)
        for child in children:
            child.parent = self


class Edit(NamedTuple):
    """One step of a repair, described by the nodes that it touches.

    `nodes` are those that are moved, or the children of the phrase `label` that is relabelled,
    removed or inserted. `parents` are the labels of the phrases that they leave and join, and
    `neighbours` those of the sisters next to them, or next to a phrase that they move just in or
    out of. `brackets` is by how many the wrong brackets fall, and `found` lists the gold brackets
    that the parse gains.
    """

    operation: Literal["relabel", "move", "remove", "insert"]
    label: str
    nodes: list[WorkingNode]
    parents: list[str]
    neighbours: list[str]
    brackets: int
    found: list[LabelledMask]


class _Move(NamedTuple):
    """Sisters, the phrase that they would join, and how many wrong brackets that would mend."""

    gain: int
    nodes: list[WorkingNode]
    target: WorkingNode


def edits_between(
    parsed: Sequence[LabelledMask], gold: Sequence[LabelledMask], tags: Sequence[str]
) -> Iterator[Edit]:
    """Yield the edits that turn the parsed brackets, given in preorder, into the gold ones.

    Their `brackets` add up to the number of missing and extra brackets. The nodes of an edit change
    when the next is asked for.
    """
    return _Repair(parsed, gold, tags).edits()


class _Repair:
    """A parse on its way to the gold tree.

    `surplus` counts each bracket of the parse, less its count in the gold tree.
    """

    def __init__(
        self, parsed: Sequence[LabelledMask], gold: Sequence[LabelledMask], tags: Sequence[str]
    ) -> None:
        self.surplus = Counter(parsed)
        self.surplus.subtract(gold)
        self.gold = gold
        self.words = [WorkingNode(1 << number, tag) for number, tag in enumerate(tags)]
        self.root = WorkingNode((1 << len(tags)) - 1, "")
        self.root.set_children(self.words)
        self.phrases = [self._add_phrase(*bracket) for bracket in reversed(parsed)]
        self.changes: Counter[LabelledMask] = Counter()

    def edits(self) -> Iterator[Edit]:
        """Repair the parse, and yield each step."""
        missing: dict[int, list[str]] = {}
        for span, label in (-self.surplus).elements():
            missing.setdefault(span, []).append(label)
        for phrase in self.phrases:
            if self._is_extra(phrase) and missing.get(phrase.span):
                self._count(phrase, -1)
                phrase.label = missing[phrase.span].pop()
                self._count(phrase, 1)
                yield self._edit("relabel", phrase.label, phrase.children, [phrase], [])
        if sum(map(abs, self.surplus.values())) <= _MAX_WRONG_BRACKETS:
            while move := max(self._moves(), key=lambda move: move.gain, default=None):
                yield self._move(move.nodes, move.target)
        for phrase in list(self.phrases):
            if self._is_extra(phrase):
                neighbours = _neighbours([phrase])
                self._remove(phrase)
                yield self._edit(
                    "remove", phrase.label, phrase.children, [phrase.parent], neighbours
                )
        for bracket in reversed(self.gold):
            if self.surplus[bracket] < 0:
                phrase = self._insert(*bracket)
                neighbours = _neighbours([phrase])
                yield self._edit(
                    "insert", phrase.label, phrase.children, [phrase.parent], neighbours
                )

    def _is_extra(self, phrase: WorkingNode) -> bool:
        return self.surplus[phrase.span, phrase.label] > 0

    def _count(self, phrase: WorkingNode, change: int) -> None:
        """Record that the parse gains or loses the bracket of a phrase."""
        self.surplus[phrase.span, phrase.label] += change
        self.changes[phrase.span, phrase.label] += change

    def _edit(
        self,
        operation: Literal["relabel", "move", "remove", "insert"],
        label: str,
        nodes: list[WorkingNode],
        parents: list[WorkingNode | None],
        neighbours: list[str],
    ) -> Edit:
        """Describe the changes since the last edit."""
        changes, self.changes = self.changes, Counter()
        before = {bracket: self.surplus[bracket] - change for bracket, change in changes.items()}
        brackets = sum(abs(was) - abs(self.surplus[bracket]) for bracket, was in before.items())
        found = [b for b, was in before.items() for _ in range(min(-was, changes[b]))]
        labels = [parent.label for parent in parents if parent]
        return Edit(operation, label, nodes, labels, neighbours, brackets, found)

    def _highest_within(self, word: int, span: int) -> list[WorkingNode]:
        """Return the highest node over a word that lies within a span, and its sisters that do."""
        node = self.words[word]
        while node.parent and node.parent is not self.root and not node.parent.span & ~span:
            node = node.parent
        return [sister for sister in (node.parent or node).children if not sister.span & ~span]

    def _add_phrase(self, span: int, label: str) -> WorkingNode:
        """Put a new phrase over the sisters that make up a span."""
        children = self._highest_within(span.bit_length() - 1, span)
        parent, phrase = children[0].parent or self.root, WorkingNode(span, label)
        parent.set_children([phrase, *(node for node in parent.children if node.span & ~span)])
        phrase.set_children(children)
        return phrase

    def _insert(self, span: int, label: str) -> WorkingNode:
        self.phrases.append(phrase := self._add_phrase(span, label))
        self._count(phrase, 1)
        return phrase

    def _remove(self, phrase: WorkingNode) -> None:
        parent = phrase.parent or self.root
        parent.set_children([n for n in parent.children if n is not phrase] + phrase.children)
        self.phrases.remove(phrase)
        self._count(phrase, -1)

    def _moves(self) -> Iterator[_Move]:
        """Yield the moves that mend more than they break, of the words by which brackets differ."""
        missing: dict[str, list[int]] = {}
        for span, label in -self.surplus:
            missing.setdefault(label, []).append(span)
        for phrase in filter(self._is_extra, self.phrases):
            for span in missing.get(phrase.label, ()):
                if not span & phrase.span:
                    continue
                for words, target in (
                    (span & ~phrase.span, phrase),
                    (phrase.span & ~span, phrase.parent),
                ):
                    ends = {(words & -words).bit_length() - 1, words.bit_length() - 1}
                    for word in sorted(ends) if words and target else ():
                        nodes = self._highest_within(word, words)
                        if target and (gain := self._gain(nodes, target)) > 0:
                            yield _Move(gain, nodes, target)

    def _new_spans(self, nodes: list[WorkingNode], target: WorkingNode) -> dict[WorkingNode, int]:
        """Return the span that each phrase would change to if the sisters joined the target."""
        moved = sum(node.span for node in nodes)
        losing, gaining = list((nodes[0].parent or self.root).upwards()), list(target.upwards())
        while losing and gaining and losing[-1] is gaining[-1]:
            del losing[-1], gaining[-1]
        return {p: p.span & ~moved for p in losing} | {p: p.span | moved for p in gaining}

    def _gain(self, nodes: list[WorkingNode], target: WorkingNode) -> int:
        """Return by how many a move would lower the number of wrong brackets."""
        changes: dict[LabelledMask, int] = {}
        for phrase, span in self._new_spans(nodes, target).items():
            old, new = (phrase.span, phrase.label), (span, phrase.label)
            changes[old] = changes.get(old, 0) - 1
            changes[new] = changes.get(new, 0) + 1
        surplus = self.surplus
        return sum(abs(surplus[b]) - abs(surplus[b] + change) for b, change in changes.items())

    def _move(self, nodes: list[WorkingNode], target: WorkingNode) -> Edit:
        """Move sisters to the target, and mend the adjunction that they leave or form."""
        source, neighbours = nodes[0].parent or self.root, _neighbours(nodes)
        for phrase, span in self._new_spans(nodes, target).items():
            self._count(phrase, -1)
            phrase.span = span
            self._count(phrase, 1)
        source.set_children([child for child in source.children if child not in nodes])
        target.set_children(target.children + nodes)
        for phrase in target.upwards():
            (phrase.parent or phrase).set_children((phrase.parent or phrase).children)
        neighbours += _neighbours(nodes)
        for phrase, above in (source, target), (target, source):
            neighbours += _neighbours([phrase]) if phrase.parent is above else []
        # In the Penn scheme a modifier comes with a phrase of its own: (NP (NP a dog) (PP ...)).
        if len(source.children) == 1 and source is not self.root and self._is_extra(source):
            self._remove(source)
        moved = sum(node.span for node in nodes)
        for sister in target.children:
            if sister not in nodes and self.surplus[sister.span | moved, sister.label] < 0:
                target = self._insert(sister.span | moved, sister.label)
                break
        return self._edit("move", "", nodes, [source, target], neighbours)


def _neighbours(nodes: list[WorkingNode]) -> list[str]:
    """Return the labels of the sisters just before and after a run of nodes."""
    sisters = nodes[0].parent.children if nodes[0].parent else nodes
    first, last = sisters.index(nodes[0]), sisters.index(nodes[-1])
    return [
        node.label for node in sisters[max(first - 1, 0) : first] + sisters[last + 1 : last + 2]
    ]
