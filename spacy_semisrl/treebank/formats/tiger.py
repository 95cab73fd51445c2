"""TIGER-XML (König, Lezius and Voormann 2003)."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from ...diagnostics import Diagnostics
from ...errors import SemisrlError, located
from ..tree import Node, Tree, check_size
from .elements import Element, elements, other_attributes, required
from .labels import NOTHING, split_mark, value_of
from .linking import linked
from .losses import Losses

NAME = "tiger"

_XML_NAME = re.compile(r"[^\W\d][\w.-]*")


def read(path: Path, encoding: str) -> Iterator[Tree]:
    header, diagnostics = None, Diagnostics(shown=1)
    for element in elements(path, encoding, "head", "s"):
        if etree.QName(element).localname == "head":
            header = NAME, etree.tostring(element, encoding="unicode", with_tail=False)
            continue
        origin = f"{path}:{element.sourceline}"
        if len(element.findall("{*}graph")) != 1:
            raise SemisrlError(f"{origin}: <s> must hold one <graph>")
        for kind in sorted({etree.QName(child).localname for child in element.iterfind("*")}):
            if kind != "graph":
                diagnostics.add(f"Sentences whose <{kind}> was skipped, as it is no syntax", origin)
        nodes = _nodes(element, path, origin)
        with located(origin):
            root = linked(nodes)
        yield Tree(root, element.get("id", ""), other_attributes(element, "id"), origin, header)
    diagnostics.report()


def _nodes(sentence: Element, path: Path, origin: str) -> list[Node]:
    words, phrases = list(sentence.iter("{*}t")), list(sentence.iter("{*}nt"))
    with located(origin):
        check_size(len(words) + len(phrases), len(words))
    nodes: dict[str, Node] = {}
    for position, element in enumerate(words + phrases):
        if position < len(words):
            word, tag = required(element, "word", path), required(element, "pos", path)
            node = Node(tag, word=word, position=position)
        else:
            label, mark = split_mark(required(element, "cat", path))
            node = Node(label, mark=mark)
        node.lemma, node.morph = value_of(element.get("lemma")), value_of(element.get("morph"))
        known = ("word", "pos") if node.is_word else ("cat",)
        node.attributes = other_attributes(element, "id", "lemma", "morph", *known) or None
        if nodes.setdefault(required(element, "id", path), node) is not node:
            raise SemisrlError(f"{path}:{element.sourceline}: an earlier node has this id")

    for element, node in zip(words + phrases, nodes.values(), strict=True):
        for edge in element.iterchildren("{*}edge", "{*}secedge"):
            other = nodes.get(required(edge, "idref", path))
            if other is None:
                raise SemisrlError(
                    f"{path}:{edge.sourceline}: the sentence has no node {edge.get('idref')}"
                )
            function = value_of(edge.get("label"))
            if not edge.tag.endswith("secedge"):
                node.children.append(other)
                other.function = function
            elif other.is_word and not node.is_word:
                # A word is no parent, so this file points its secondary edges downwards.
                other.secondary += ((function, node),)
            else:
                node.secondary += ((function, other),)
    return list(nodes.values())


def lines(trees: Iterable[Tree], losses: Losses) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n<corpus id="corpus">'
    header, is_begun = None, False
    for tree in trees:
        if not is_begun:
            if tree.header and tree.header[0] == NAME:
                header = tree.header
                yield header[1]
            yield "<body>"
            is_begun = True
        if tree.header != header:
            losses.drop(tree, "header")
        try:
            sentence = _sentence(tree, losses)
        except ValueError as error:
            raise SemisrlError(f"{tree.origin}: XML cannot hold this tree ({error})") from None
        yield etree.tostring(sentence, encoding="unicode", pretty_print=True).rstrip()
    yield "</body>\n</corpus>" if is_begun else "<body/>\n</corpus>"


def _sentence(tree: Tree, losses: Losses) -> Element:
    wanted = f"s{tree.id}" if tree.id[:1].isdecimal() else tree.id
    name = losses.unique_id(wanted if _XML_NAME.fullmatch(wanted) else "", "s", tree)
    tops, words = tree.parentless, tree.words()
    if any(top.function for top in tops):
        losses.add("the function of a node with no parent", tree)
    phrases = [node for top in tops for node in top.phrases()]
    ids = {node: f"{name}_{number}" for number, node in enumerate(words, 1)}
    ids |= {node: f"{name}_{n}" for n, node in enumerate(phrases, max(500, len(words) + 1))}

    sentence = etree.Element("s", _beside({"id": name}, tree.attributes, tree, losses))
    graph = etree.SubElement(sentence, "graph", root=ids[max(tops, key=lambda n: len(n.walk()))])
    for group, tag, nodes in ("terminals", "t", words), ("nonterminals", "nt", phrases):
        holder = etree.SubElement(graph, group)
        for node in nodes:
            features = _beside({"id": ids[node]} | _features(node), node.attributes, tree, losses)
            element = etree.SubElement(holder, tag, features)
            edges = [("edge", child.function, child) for child in node.children]
            edges += [("secedge", *edge) for edge in node.secondary if edge[1] in ids]
            for kind, function, other in edges:
                etree.SubElement(element, kind, label=function or NOTHING, idref=ids[other])
    return sentence


def _beside(
    own: dict[str, str], further: dict[str, str] | None, tree: Tree, losses: Losses
) -> dict[str, str]:
    """A further attribute must not replace the format's own, as Alpino's `pos` would the tag."""
    further, features = further or {}, dict(own)
    for given, value in further.items():
        name = given
        while name in features or (name != given and name in further):
            name = f"other_{name}"
        if name != given:
            losses.changed(f"the attribute {given} became {name}", tree)
        features[name] = value
    return features


def _features(node: Node) -> dict[str, str]:
    label = node.label + node.mark
    if node.word is not None:
        lemma, morph = node.lemma or NOTHING, node.morph or NOTHING
        return {"word": node.word, "lemma": lemma, "pos": label, "morph": morph}
    features = {"cat": label, "lemma": node.lemma, "morph": node.morph}
    return {name: value for name, value in features.items() if value}
