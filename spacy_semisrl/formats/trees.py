"""The dependency tree that a record can carry under ``semisrl.tree``, as a list per attribute."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab
from srsly import msgpack

from ..data.records import Record
from ..util.errors import SemisrlError

_STRING_COLUMNS = {
    "words": "ORTH",
    "lemmas": "LEMMA",
    "pos": "POS",
    "tags": "TAG",
    "morphs": "MORPH",
    "deps": "DEP",
}
_COLUMNS = (*_STRING_COLUMNS, "spaces", "heads", "ents")
# The value of ENT_IOB for "B"
_BEGINS_ENTITY = 3
# srsly's own functions search all installed packages for hooks, which takes a tenth of the time of
# parsing a sentence. One packer searches once, and a hook for pairs turns the search off.
_PACKER = msgpack.Packer(use_bin_type=True)


def tree_of(doc: Doc) -> dict[str, list[Any]]:
    """Return a Doc's tokens, parse and entities, as a dict with a list for each attribute."""
    strings = doc.vocab.strings
    array: Any = doc.to_array(list(_STRING_COLUMNS.values()))
    # Interned, or the trees of a corpus take many times the memory of its text.
    text_of = {key: sys.intern(strings[key]) for key in set(array.ravel().tolist())}
    columns = ([text_of[key] for key in column] for column in array.T.tolist())
    tree: dict[str, list[Any]] = dict(zip(_STRING_COLUMNS, columns, strict=True))
    tree["spaces"] = doc.to_array("SPACY").astype(bool).tolist()
    tree["heads"] = [token.head.i for token in doc]
    if len(doc) and doc.has_annotation("ENT_IOB"):
        tree["ents"] = [
            sys.intern(f"{'B' if iob == _BEGINS_ENTITY else 'I'}-{strings[label]}")
            if label
            else "O"
            for iob, label in doc.to_array(["ENT_IOB", "ENT_TYPE"]).tolist()
        ]
    return tree


def with_shared_strings(record: Record) -> Record:
    """Intern the strings of a record's tree, which would be most of a corpus's memory."""
    tree: Any = record.details.get("tree")
    for name, column in tree.items() if isinstance(tree, dict) else ():
        # Columns of other values stay as they are, and a broken tree is refused when it is used.
        if isinstance(column, list):
            with suppress(TypeError):
                tree[name] = list(map(sys.intern, column))
    return record


def packed_tree(doc: Doc) -> bytes:
    """Return a Doc's tree, serialized with msgpack."""
    return _PACKER.pack(tree_of(doc))


def unpacked_tree(packed: bytes) -> dict[str, list[Any]]:
    """Return the tree that `packed_tree` serialized."""
    return msgpack.unpackb(packed, raw=False, object_pairs_hook=dict)


def doc_from_tree(vocab: Vocab, record: Record) -> Doc | None:
    """Build a Doc from a record's tree, after validating it. Return None if it has no tree."""
    tree = record.details.get("tree")
    if tree is None:
        return None
    try:
        columns = {name: list(tree[name]) for name in _COLUMNS if name in tree}
        lengths = {len(column) for column in columns.values()}
        if not {"words", "heads", "deps"} <= columns.keys() or len(lengths) > 1:
            raise ValueError("it needs words, heads and deps, and all columns of one length")
        check_heads(columns["heads"])
        columns.setdefault("spaces", list(_spaces_after(columns["words"], record.text)))
        doc = Doc(vocab, **columns)  # type: ignore[arg-type]
        if doc.text != record.text:
            raise ValueError("its words and spaces do not spell the text")
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise SemisrlError(f"{record.origin}: the record's tree is broken: {error}") from None
    return doc


def _spaces_after(words: list[str], text: str) -> Iterator[bool]:
    """Yield, for each word, whether a space follows it in the text."""
    at = 0
    for word in words:
        at += len(word)
        yield (spaced := text.startswith(" ", at))
        at += spaced


def check_heads(heads: list[int]) -> None:
    """Raise a ValueError if a head index is out of range, or if the heads form a cycle."""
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
