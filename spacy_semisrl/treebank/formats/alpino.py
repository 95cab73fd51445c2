"""Reading Alpino XML (van der Beek et al. 2002). Co-indexed nodes become secondary edges."""

from collections.abc import Iterator
from pathlib import Path

from ...files.xml_files import (
    Element,
    iter_elements,
    other_attributes,
    report_other_children,
    required_attribute,
)
from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError, located
from ..node import Node
from ..tree import Tree
from ..validation import check_size
from .labels import value_or_empty
from .linking import ReadResult, tree_or_error

_KNOWN_ATTRIBUTES = ("id", "begin", "end", "index", "rel", "cat", "word", "lemma", "postag")


def read(path: Path, encoding: str, diagnostics: Diagnostics) -> Iterator[ReadResult]:
    """Yield a tree for each <alpino_ds> element of a file."""
    for number, element in enumerate(iter_elements(path, encoding, "alpino_ds")):
        yield tree_or_error(_read_tree, element, number, path, diagnostics)


def _read_tree(element: Element, number: int, path: Path, diagnostics: Diagnostics) -> Tree:
    """Build the tree of an <alpino_ds> element, which is the file's `number`th from 0."""
    origin = f"{path}:{element.sourceline}"
    if len(tops := element.findall("{*}node")) != 1:
        raise SemisrlError(f"{origin}: <alpino_ds> must hold one <node>")
    report_other_children(element, ("node", "sentence", "comments"), origin, diagnostics)
    tree = Tree(_read_root(tops[0], path, diagnostics), origin=origin)
    sentence = element.find("{*}sentence")
    sentence_id = (
        element.get("id") if sentence is None else sentence.get("sentid", element.get("id"))
    )
    tree.id = sentence_id or (f"{path.stem}-{number + 1}" if number else path.stem)
    if comments := [comment.text or "" for comment in element.iter("{*}comment")]:
        tree.attributes["comments"] = "\n".join(comments)
    return tree


def _read_root(top: Element, path: Path, diagnostics: Diagnostics) -> Node:
    """Build the nodes below the top <node> element, and return the root."""
    all_elements = list(top.iter("{*}node"))
    with located(f"{path}:{top.sourceline}"):
        check_size(len(all_elements))
    origin = f"{path}:{top.sourceline}"
    for kind in sorted({element.tag for element in top.iter("*")} - {top.tag}):
        diagnostics.add(f"Sentences whose <{kind}> was skipped", origin)
    nodes: dict[Element, Node] = {}
    for element in reversed(all_elements):
        children = [nodes[child] for child in element if child in nodes]
        if children or element.get("word") is not None:
            nodes[element] = _read_node(element, children, path)
    if top not in nodes:
        raise SemisrlError(f"{path}:{top.sourceline}: the tree has no words")

    indexed = {element.get("index"): node for element, node in nodes.items()}
    for element in all_elements:
        if element in nodes:
            continue
        index, parent = element.get("index"), nodes.get(element.getparent())
        if index and index in indexed and parent:
            indexed[index].secondary += ((value_or_empty(element.get("rel")), parent),)
        elif parent:
            origin = f"{path}:{element.sourceline}"
            diagnostics.add("Wordless nodes skipped, as no other node has their index", origin)
    return nodes[top]


def _read_node(element: Element, children: list[Node], path: Path) -> Node:
    """Build a phrase from a <node> element if it has children, and otherwise a word."""
    function = value_or_empty(element.get("rel"))
    if children:
        node = Node(required_attribute(element, "cat", path), children, function)
        node.attributes = other_attributes(element, *_KNOWN_ATTRIBUTES) or None
        return node
    begin = required_attribute(element, "begin", path)
    if not (begin.isdecimal() and len(begin) < 10):
        raise SemisrlError(f"{path}:{element.sourceline}: begin must be a word's position")
    tag_attribute = "pt" if element.get("pt") else "pos"
    return Node(
        required_attribute(element, tag_attribute, path),
        function=function,
        word=element.get("word"),
        position=int(begin),
        lemma=element.get("lemma") or element.get("root", ""),
        morph=element.get("postag", ""),
        attributes=other_attributes(element, tag_attribute, *_KNOWN_ATTRIBUTES) or None,
    )
