"""Dependency trees that records bring with them, under ``semisrl.tree``."""

from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import SemisrlError
from ..records import Record

_COLUMNS = ("words", "spaces", "lemmas", "pos", "tags", "morphs", "heads", "deps")


def tree_of(doc: Doc) -> dict[str, list[Any]]:
    rows = [
        (t.text, bool(t.whitespace_), t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_)
        for t in doc
    ]
    return dict(zip(_COLUMNS, map(list, zip(*rows, strict=True)), strict=True))


def doc_from_tree(vocab: Vocab, record: Record) -> Doc | None:
    tree = record.details.get("tree")
    if tree is None:
        return None
    try:
        columns = {name: list(tree[name]) for name in _COLUMNS if name in tree}
        lengths = {len(column) for column in columns.values()}
        if not {"words", "heads", "deps"} <= columns.keys() or len(lengths) > 1:
            raise ValueError("it needs words, heads and deps, and all columns of one length")
        _check_heads(columns["heads"])
        doc = Doc(vocab, **columns)  # type: ignore[arg-type]
        if doc.text != record.text:
            raise ValueError("its words and spaces do not spell the text")
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise SemisrlError(f"{record.origin}: the record's tree is broken: {error}") from None
    return doc


def _check_heads(heads: list[int]) -> None:
    if not all(0 <= head < len(heads) for head in heads):
        raise ValueError("a head is out of range")
    rooted = {word for word, head in enumerate(heads) if word == head}
    for word in range(len(heads)):
        path = set()
        while word not in rooted:
            if word in path:
                raise ValueError("its heads form a cycle")
            path.add(word)
            word = heads[word]
        rooted |= path
