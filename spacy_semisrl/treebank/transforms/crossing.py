"""Transforms that remove crossing branches, as in section 4 of Kübler (2005)."""

from collections.abc import Callable

from ..node import Node
from ..scheme import TRACE, Scheme
from ..tree import VIRTUAL_ROOT, Tree, bounds
from .registry import register_transform


@register_transform("virtual_root")
def virtual_root(tree: Tree, scheme: Scheme) -> None:
    """Put a VROOT node over the sentence, unless it already has a virtual root."""
    if not tree.has_virtual_root:
        tree.root = Node(VIRTUAL_ROOT, [tree.root])
    tree.root.label = tree.root.label or VIRTUAL_ROOT


@register_transform("attach_parentheticals")
def attach_parentheticals(tree: Tree, scheme: Scheme) -> None:
    """Move each child of the root that interrupts a phrase into it, except punctuation."""
    _attach(tree, scheme, lambda node: not scheme.is_punctuation(node))


@register_transform("attach_punctuation")
def attach_punctuation(tree: Tree, scheme: Scheme) -> None:
    """Move each punctuation mark under the root that interrupts a phrase into that phrase."""
    _attach(tree, scheme, scheme.is_punctuation)


def _attach(tree: Tree, scheme: Scheme, should_move: Callable[[Node], bool]) -> None:
    """Move children of the root into the lowest phrase that has words on both sides of them."""
    root = tree.root
    if not (tree.has_virtual_root and len(root.children) > 1 and tree.crosses()):
        return
    words, spans = tree.words(), tree.spans()
    parents = {child: phrase for phrase in root.phrases() for child in phrase.children}
    unattached = [node for node in root.children if should_move(node)]
    # Widest first, so that a parenthetical is in place before the nodes inside it are attached.
    unattached.sort(key=lambda node: bounds(spans[node])[0] - bounds(spans[node])[1])
    hosts = {node: bounds(spans[node]) for node in root.children if not node.is_word}
    for node in unattached:
        start, end = bounds(spans[node])
        # Comparing bounds is cheaper than long bit masks, and attaching never changes the bounds.
        neighbours = [
            (bounds(spans[host] & (1 << start) - 1)[1] - 1, end + bounds(spans[host] >> end)[0])
            for host, (first, stop) in hosts.items()
            if first < start and stop > end
        ]
        if not neighbours:
            continue
        before, after = min(neighbours, key=lambda pair: pair[1] - pair[0])
        new_parent = words[before]
        while not spans[new_parent] >> after & 1:
            new_parent = parents[new_parent]
        root.children.remove(node)
        hosts.pop(node, None)
        new_parent.children.append(node)
        parents[node] = new_parent
        while new_parent is not root:
            spans[new_parent] |= spans[node]
            new_parent = parents[new_parent]
    tree.tidy()


@register_transform("resolve_crossing")
def resolve_crossing(tree: Tree, scheme: Scheme) -> None:
    """Make every phrase continuous by raising the children that are cut off from its head."""
    _raise_non_heads(tree, scheme, traces=False)


@register_transform("resolve_crossing_with_traces")
def resolve_crossing_with_traces(tree: Tree, scheme: Scheme) -> None:
    """Resolve crossing branches, and add the old parent to each raised node's function: MO<VP."""
    _raise_non_heads(tree, scheme, traces=True)


def _raise_non_heads(tree: Tree, scheme: Scheme, *, traces: bool) -> None:
    """Keep in each phrase the adjacent children around its head, and raise the others."""
    # Otherwise every unattached comma would split the phrase around it.
    _attach(tree, scheme, lambda node: True)
    if not tree.crosses():
        return
    extents = {word: (word.position, word.position + 1) for word in tree.words()}
    raised: dict[Node, list[Node]] = {}
    for phrase in tree.root.phrases():
        head, original_children = scheme.head_of(phrase), set(phrase.children)
        children = phrase.children + [n for child in phrase.children for n in raised.pop(child, ())]
        children.sort(key=extents.__getitem__)
        first = last = children.index(head)
        while first and extents[children[first - 1]][1] == extents[children[first]][0]:
            first -= 1
        while (
            last + 1 < len(children)
            and extents[children[last]][1] == extents[children[last + 1]][0]
        ):
            last += 1
        phrase.children = children[first : last + 1]
        extents[phrase] = extents[children[first]][0], extents[children[last]][1]
        raised[phrase] = children[:first] + children[last + 1 :]
        for node in raised[phrase] if traces else ():
            if node in original_children and not scheme.is_punctuation(node):
                node.function += f"{TRACE}{phrase.label}"
