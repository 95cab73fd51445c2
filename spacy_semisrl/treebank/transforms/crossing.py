"""Making a context-free tree of a sentence, as in section 4 of Kübler (2005)."""

from collections.abc import Callable

from ..scheme import TRACE, Scheme
from ..tree import VIRTUAL_ROOT, Node, Tree, bounds
from .registry import register_transform


@register_transform("virtual_root")
def virtual_root(tree: Tree, scheme: Scheme) -> None:
    if not tree.has_virtual_root:
        tree.root = Node(VIRTUAL_ROOT, [tree.root])
    tree.root.label = tree.root.label or VIRTUAL_ROOT


@register_transform("attach_parentheticals")
def attach_parentheticals(tree: Tree, scheme: Scheme) -> None:
    _attach(tree, scheme, lambda node: not scheme.is_punctuation(node))


@register_transform("attach_punctuation")
def attach_punctuation(tree: Tree, scheme: Scheme) -> None:
    _attach(tree, scheme, scheme.is_punctuation)


def _attach(tree: Tree, scheme: Scheme, is_wanted: Callable[[Node], bool]) -> None:
    """Move a child of the root into the lowest phrase that holds the words on both sides of it."""
    root = tree.root
    if not (tree.has_virtual_root and len(root.children) > 1 and tree.crosses()):
        return
    words, spans = tree.words(), tree.spans()
    parents = {child: phrase for phrase in root.phrases() for child in phrase.children}
    loose = [node for node in root.children if is_wanted(node)]
    # The widest come first, so that one within another finds that one in its place.
    loose.sort(key=lambda node: bounds(spans[node])[0] - bounds(spans[node])[1])
    hosts = {node: bounds(spans[node]) for node in root.children if not node.is_word}
    for node in loose:
        start, end = bounds(spans[node])
        # Bounds are cheaper than long spans, and taking in a node never changes a host's.
        around = [
            (bounds(spans[host] & (1 << start) - 1)[1] - 1, end + bounds(spans[host] >> end)[0])
            for host, (first, stop) in hosts.items()
            if first < start and stop > end
        ]
        if not around:
            continue
        before, after = min(around, key=lambda pair: pair[1] - pair[0])
        home = words[before]
        while not spans[home] >> after & 1:
            home = parents[home]
        root.children.remove(node)
        hosts.pop(node, None)
        home.children.append(node)
        parents[node] = home
        while home is not root:
            spans[home] |= spans[node]
            home = parents[home]
    tree.tidy()


@register_transform("resolve_crossing")
def resolve_crossing(tree: Tree, scheme: Scheme) -> None:
    _raise_non_heads(tree, scheme, traces=False)


@register_transform("resolve_crossing_with_traces")
def resolve_crossing_with_traces(tree: Tree, scheme: Scheme) -> None:
    _raise_non_heads(tree, scheme, traces=True)


def _raise_non_heads(tree: Tree, scheme: Scheme, *, traces: bool) -> None:
    """A phrase keeps the unbroken run of children around its head, and its parent gets the rest."""
    # Otherwise every loose comma would split the phrase that it stands in.
    _attach(tree, scheme, lambda node: True)
    if not tree.crosses():
        return
    extents = {word: (word.position, word.position + 1) for word in tree.words()}
    raised: dict[Node, list[Node]] = {}
    for phrase in tree.root.phrases():
        head, own = scheme.head_of(phrase), set(phrase.children)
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
            if node in own and not scheme.is_punctuation(node):
                node.function += f"{TRACE}{phrase.label}"
