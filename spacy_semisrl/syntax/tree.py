"""A parsed Doc as plain lists, which are many times quicker to walk than Tokens."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from sys import intern
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..formats.normalization import plain
from ..util.errors import SemisrlError
from .scheme import DependencyScheme

_STRINGS = ("DEP", "LEMMA", "LOWER", "POS", "TAG", "ENT_TYPE", "SHAPE")
_NO_CHILDREN: list[int] = []
_WORD_CLASSES = {"VERB": "v", "AUX": "v", "NOUN": "n", "PROPN": "n", "ADJ": "a", "ADV": "adv"}
# Asking a StringStore is the slowest part of making a tree.
_known_texts: dict[int, str] = {}
_MAX_KNOWN_TEXTS = 100_000


def check_parsed(doc: Doc) -> None:
    """Raise an error if a Doc has tokens but no dependency parse."""
    if len(doc) and not doc.has_annotation("DEP"):
        raise SemisrlError(
            "the text has no dependency parse: roles need a pipeline with a parser before them, "
            "such as en_core_web_md, or Docs that bring their trees"
        )


def labels_in(doc: Doc) -> set[str]:
    """Return the dependency labels that occur in a Doc."""
    return {doc.vocab.strings[label] for label in set(doc.to_array("DEP").tolist())}


def _texts(strings: Any, keys: set[int]) -> dict[int, str]:
    """Return a dict with the strings of these keys. A key is a hash, and the same in any Vocab."""
    global _known_texts
    if len(known := _known_texts) > _MAX_KNOWN_TEXTS:
        known = _known_texts = {}
    # Interned strings take less memory over a corpus, and are compared by address.
    known.update({key: intern(strings[key]) for key in keys if key not in known})
    return known


@lru_cache(maxsize=50_000)
def _lower(lemma: str) -> str:
    return intern(lemma.lower())


@lru_cache(maxsize=50_000)
def _plain_form(form: str) -> str:
    """Return a word form without markup or invisible characters, unless that leaves nothing."""
    return intern(plain(form).lower()) or form


@lru_cache(maxsize=50_000)
def _is_invisible(word: str) -> bool:
    """Return whether a token has only whitespace and unprintable characters."""
    return not any(char.isprintable() and not char.isspace() for char in plain(word))


class DependencyTree:
    """A Doc's parse as lists that are indexed by token.

    `forms` and `lemmas` are in lower case, and `types` has the scheme's type of each label.
    `entities` has entity types, or "". `children` leaves out punctuation, markup and whitespace.
    `source` is the Doc of the user's own text, of which `doc` may be a clean view.
    """

    def __init__(self, doc: Doc, scheme: DependencyScheme, source: Doc | None = None) -> None:
        check_parsed(doc)
        self.doc = doc
        self.source = doc if source is None else source
        self.scheme = scheme
        array = doc.to_array(["HEAD", *_STRINGS]).reshape(len(doc), 1 + len(_STRINGS))
        strings = doc.vocab.strings
        columns = array[:, 1:].T.tolist()
        text_of = _texts(strings, set().union(*columns)).__getitem__
        self.labels, lemmas, self.forms, self.pos, self.tags, self.entities, self.shapes = (
            list(map(text_of, column)) for column in columns
        )
        self.forms = list(map(_plain_form, self.forms))
        self.lemmas: list[str] = [
            lemma or form for lemma, form in zip(map(_lower, lemmas), self.forms, strict=True)
        ]
        self.heads: list[int] = (array[:, 0].astype(np.int64) + np.arange(len(doc))).tolist()
        labels = set(self.labels)
        scheme.check(labels)
        type_of = {label: scheme.type_of(label) or "" for label in labels}
        self.types = [
            "punctuation" if pos == "SPACE" or _is_invisible(form) else type_of[label]
            for label, form, pos in zip(self.labels, self.forms, self.pos, strict=True)
        ]
        # Most words are leaves, and a corpus's memory is saved by their sharing one empty list.
        governors = set(self.heads)
        self.children: list[list[int]] = [
            [] if at in governors else _NO_CHILDREN for at in range(len(doc))
        ]
        for word, head in enumerate(self.heads):
            if head != word and self.types[word] != "punctuation":
                self.children[head].append(word)
                if scheme.joins_particles and self.labels[word] in scheme.particle:
                    self._join_particle(word, head)

    def _join_particle(self, word: int, verb: int) -> None:
        """Prefix a particle to its verb's lemma, unless it is there already, as in "op_bellen"."""
        particle, lemma = self.lemmas[word], self.lemmas[verb]
        if not lemma.startswith(particle) or self.forms[verb].startswith(particle):
            self.lemmas[verb] = particle + lemma

    def __len__(self) -> int:
        return len(self.heads)

    def parent(self, word: int) -> int | None:
        """Return a word's head, or None for a root."""
        head = self.heads[word]
        return None if head == word else head

    def ancestors(self, word: int) -> Iterator[int]:
        """Yield the words above a word, from its head up to the root."""
        while self.heads[word] != word:
            word = self.heads[word]
            yield word

    def child(self, word: int, kind: str) -> int | None:
        """Return the nearest child whose relation is of the type `kind`, or None."""
        found = [child for child in self.children[word] if self.types[child] == kind]
        return min(found, key=lambda child: abs(child - word), default=None)

    def extent(self, word: int) -> range:
        """Return the token range from the first to the last word of a word's subtree."""
        token = self.doc[word]
        return range(token.left_edge.i, token.right_edge.i + 1)

    def top(self, words: Iterable[int]) -> int:
        """Return the head of some words.

        Of those that no other governs, it prefers a content word, and then the largest subtree.
        """
        among = set(words)
        if len(among) == 1:
            return next(iter(among))

        def rank(word: int) -> tuple[bool, bool, int, int]:
            minor = self.types[word] in ("punctuation", "function")
            return minor, self.labels[word] in self.scheme.particle, -len(self.extent(word)), word

        tops = (word for word in among if self.heads[word] == word or self.heads[word] not in among)
        return min(tops, key=rank)

    def word_class(self, word: int) -> str:
        """Return FrameNet's word class v, n, a or adv, or x for any other part of speech."""
        return _WORD_CLASSES.get(self.pos[word], "x")

    def has_feature(self, word: int, feature: str) -> bool:
        """Return whether a word's morphology contains a string, such as "Voice=Pass"."""
        return feature in str(self.doc[word].morph)
