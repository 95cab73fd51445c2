"""Reading and writing TIGER-XML (König, Lezius and Voormann 2003)."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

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
from ..tree import VIRTUAL_ROOT, Tree
from ..validation import check_size
from .labels import NO_VALUE, split_mark, value_or_empty
from .linking import ReadResult, find_root, tree_or_error
from .losses import Losses

NAME = "tiger"

_XML_NAME = re.compile(r"[^\W\d][\w.-]*")
# The end of the id of a VROOT that the writer has put over parentless nodes. It is read as no node.
_ADDED_ROOT = "_unlabelled"


def read(path: Path, encoding: str, diagnostics: Diagnostics) -> Iterator[ReadResult]:
    """Yield a tree for each <s> element of a file."""
    header = None
    for element in iter_elements(path, encoding, "head", "s", "subcorpus"):
        kind = etree.QName(element).localname
        if kind == "s":
            yield tree_or_error(_read_tree, element, path, header, diagnostics)
        elif kind == "head":
            header = NAME, etree.tostring(element, encoding="unicode", with_tail=False)
        elif link := element.get("external"):
            origin = f"{path}:{element.sourceline}"
            diagnostics.add("Links to subcorpora not followed; give their files", origin, link)


def _read_tree(
    sentence: Element, path: Path, header: tuple[str, str] | None, diagnostics: Diagnostics
) -> Tree | None:
    """Build the tree of an <s> element. Return None if it is left out for an empty phrase."""
    origin = f"{path}:{sentence.sourceline}"
    if len(sentence.findall("{*}graph")) != 1:
        raise SemisrlError(f"{origin}: <s> must hold one <graph>")
    report_other_children(sentence, ("graph",), origin, diagnostics)
    nodes = _read_nodes(sentence, path, origin)
    for element in sentence.iter("{*}nt"):
        if not nodes[element.get("id")].children:
            # An editor leaves one behind where the annotation of a sentence is unfinished.
            diagnostics.add(
                "Trees left out, as a phrase has no words",
                f"{path}:{element.sourceline}",
                f"{element.get('cat')} {element.get('id')}",
            )
            return None
    with located(origin):
        root = find_root(list(nodes.values()))
    if nodes.get(f"{sentence.get('id')}{_ADDED_ROOT}") is root:
        root.label = ""
    return Tree(root, sentence.get("id", ""), other_attributes(sentence, "id"), origin, header)


def _read_nodes(sentence: Element, path: Path, origin: str) -> dict[str, Node]:
    """Return the words and phrases of an <s> element by their ids, linked by their edges."""
    words, phrases = list(sentence.iter("{*}t")), list(sentence.iter("{*}nt"))
    with located(origin):
        check_size(len(words) + len(phrases), len(words))
    nodes: dict[str, Node] = {}
    for position, element in enumerate(words + phrases):
        if position < len(words):
            word, tag = (
                required_attribute(element, "word", path),
                required_attribute(element, "pos", path),
            )
            node = Node(tag, word=word, position=position)
        else:
            label, mark = split_mark(required_attribute(element, "cat", path))
            node = Node(label, mark=mark)
        node.lemma, node.morph = (
            value_or_empty(element.get("lemma")),
            value_or_empty(element.get("morph")),
        )
        known = ("word", "pos") if node.is_word else ("cat",)
        node.attributes = other_attributes(element, "id", "lemma", "morph", *known) or None
        if nodes.setdefault(required_attribute(element, "id", path), node) is not node:
            raise SemisrlError(f"{path}:{element.sourceline}: an earlier node has this id")

    for element, node in zip(words + phrases, nodes.values(), strict=True):
        for edge in element.iterchildren("{*}edge", "{*}secedge"):
            other = nodes.get(required_attribute(edge, "idref", path))
            if other is None:
                raise SemisrlError(
                    f"{path}:{edge.sourceline}: the sentence has no node {edge.get('idref')}"
                )
            function = value_or_empty(edge.get("label"))
            if not edge.tag.endswith("secedge"):
                node.children.append(other)
                other.function = function
            elif other.is_word and not node.is_word:
                # A word cannot be a parent, so this file's secondary edges go from parent to child.
                other.secondary += ((function, node),)
            else:
                node.secondary += ((function, other),)
    return nodes


def lines(trees: Iterable[Tree], losses: Losses) -> Iterator[str]:
    """Yield the lines of a TIGER-XML file, and record in `losses` what it cannot represent."""
    yield '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<corpus id="corpus">'
    header, is_body_open = None, False
    for tree in trees:
        if not is_body_open:
            if tree.header and tree.header[0] == NAME:
                header = tree.header
                yield header[1]
            yield "<body>"
            is_body_open = True
        if tree.header != header:
            losses.add_dropped(tree, "header")
        try:
            sentence = _sentence_element(tree, losses)
        except ValueError as error:
            raise SemisrlError(f"{tree.origin}: XML cannot hold this tree ({error})") from None
        yield etree.tostring(sentence, encoding="unicode", pretty_print=True).rstrip()
    yield "</body>\n</corpus>" if is_body_open else "<body/>\n</corpus>"


def _sentence_element(tree: Tree, losses: Losses) -> Element:
    """Build the <s> element of a tree."""
    preferred_id = f"s{tree.id}" if tree.id[:1].isdecimal() else tree.id
    sentence_id = losses.unique_id(
        preferred_id if _XML_NAME.fullmatch(preferred_id) else "", "s", tree
    )
    tops, words = tree.parentless, tree.words()
    # A graph must have one root.
    root = tops[0] if len(tops) == 1 else tree.root
    if root.function:
        losses.add_loss("the function of a node with no parent", tree)
    phrases = root.phrases()
    ids = {node: f"{sentence_id}_{number}" for number, node in enumerate(words, 1)}
    ids |= {node: f"{sentence_id}_{n}" for n, node in enumerate(phrases, max(500, len(words) + 1))}
    if not root.label:
        ids[root] = f"{sentence_id}{_ADDED_ROOT}"

    sentence = etree.Element(
        "s", _merge_attributes({"id": sentence_id}, tree.attributes, tree, losses)
    )
    graph = etree.SubElement(sentence, "graph", root=ids[root])
    for group, tag, nodes in ("terminals", "t", words), ("nonterminals", "nt", phrases):
        group_element = etree.SubElement(graph, group)
        for node in nodes:
            attributes = _merge_attributes(
                {"id": ids[node]} | _node_attributes(node), node.attributes, tree, losses
            )
            element = etree.SubElement(group_element, tag, attributes)
            edges = [("edge", child.function, child) for child in node.children]
            edges += [("secedge", *edge) for edge in node.secondary if edge[1] in ids]
            if not node.is_word and any(other.is_word for _, other in node.secondary):
                losses.add_change(tree, "a secondary edge to a word reads as one from it")
            for kind, function, other in edges:
                etree.SubElement(element, kind, label=function or NO_VALUE, idref=ids[other])
    return sentence


def _merge_attributes(
    standard: dict[str, str], extra: dict[str, str] | None, tree: Tree, losses: Losses
) -> dict[str, str]:
    """Add extra attributes to TIGER-XML's standard ones, renaming those whose name is taken.

    Alpino's `pos`, for example, becomes `other_pos`, so that it does not replace the tag.
    """
    extra, merged = extra or {}, dict(standard)
    for original_name, value in extra.items():
        name = original_name
        while name in merged or (name != original_name and name in extra):
            name = f"other_{name}"
        if name != original_name:
            losses.add_change(tree, f"the attribute {original_name} became {name}")
        merged[name] = value
    return merged


def _node_attributes(node: Node) -> dict[str, str]:
    """Return the standard attributes of a <t> or <nt> element, except its id."""
    label = (node.label or VIRTUAL_ROOT) + node.mark
    if node.word is not None:
        lemma, morph = node.lemma or NO_VALUE, node.morph or NO_VALUE
        return {"word": node.word, "lemma": lemma, "pos": label, "morph": morph}
    attributes = {"cat": label, "lemma": node.lemma, "morph": node.morph}
    return {name: value for name, value in attributes.items() if value}
