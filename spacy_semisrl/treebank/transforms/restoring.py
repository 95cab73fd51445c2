"""Undoing `resolve_crossing_with_traces`, so that a PCFG's parses can have crossing branches."""

from ..node import Node
from ..scheme import TRACE, Scheme
from ..tree import Tree, bounds
from .registry import register_transform


@register_transform("restore_crossing")
def restore_crossing(tree: Tree, scheme: Scheme) -> None:
    """Move each node with a trace, such as MO<VP, into the nearest fitting phrase of that category.

    The trace is removed, even if no phrase fits.
    """
    raised = [node for node in tree.root.walk() if TRACE in node.function]
    if not raised:
        return
    tree.tidy()
    spans = tree.spans(scheme.is_content)
    phrases = tree.root.phrases()
    categories = {}
    for node in raised:
        node.function, _, categories[node] = node.function.partition(TRACE)
    for node in raised:
        parent = node.parent
        if parent is None or len(parent.children) == 1:
            continue
        subtree = set(node.phrases())
        hosts = [p for p in phrases if p.label == categories[node] and p not in subtree]
        ancestors = _ancestors(node)
        if hosts := [host for host in hosts if host not in ancestors]:
            host = min(hosts, key=lambda host: _cost(node, host, ancestors, spans, scheme))
            parent.children.remove(node)
            host.children.append(node)
            node.parent = host
    tree.tidy()


def _ancestors(node: Node) -> dict[Node, int]:
    """Return the phrases above a node, each with the number of steps up from the node's parent."""
    ancestors: dict[Node, int] = {}
    while node.parent is not None:
        node = node.parent
        ancestors[node] = len(ancestors)
    return ancestors


def _cost(
    node: Node, host: Node, ancestors: dict[Node, int], spans: dict[Node, int], scheme: Scheme
) -> tuple[int, ...]:
    """Rank a phrase as the one that a node was raised from. The lowest cost is the best."""
    path = [host]
    while (above := path[-1].parent) is not None and above not in ancestors:
        path.append(above)
    start, end = bounds(spans[node])
    host_start, host_end = bounds(spans[host])
    distance = max(host_start - end, start - host_end)
    verbal = scheme.kinds.verbal
    return (
        # A node is raised into an ancestor of its phrase, so that lies below its new parent.
        ancestors[above] if above else len(ancestors),
        # Next to its phrase, a node would not have been raised.
        distance == 0,
        # Few nodes leave a clause.
        sum(phrase.label in scheme.kinds.clausal for phrase in path[1:]),
        # In a chain of verb phrases, the lowest has the main verb and takes the dependents.
        host.label in verbal and any(child.label == host.label for child in host.children),
        sum(phrase.label != host.label and phrase.label not in verbal for phrase in path[1:]),
        distance,
        len(path),
    )
