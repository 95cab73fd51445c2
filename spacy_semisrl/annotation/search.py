"""Finding words in any of their forms, in text that need not be parsed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from ..corpus.base_pipeline import BasePipeline
from ..corpus.shards import sampling_hash
from ..corpus.word_filter import word_filter
from ..data.records import Offsets, Record
from ..syntax.lexicon import WORD_CLASSES, Lexicon, PredicateType
from ..syntax.scheme import DependencyScheme

_LETTERS = re.compile(r"[^\W\d_]+")
# From here on, Unicode has the scripts that put no space between words.
_FIRST_UNSPACED = "\u2e80"
_SHORT_SENTENCE = 250


class Hit(NamedTuple):
    """A sentence by its key, with the words that were found and any frame asked for them."""

    key: str
    words: Offsets
    frame: str | None = None


class WordSearch:
    """Searches sentences for terms such as "buy", "give up", "sue.v" or "sell.v=Sale"."""

    def __init__(
        self, sentences: Mapping[str, Record], base: BasePipeline, scheme: DependencyScheme
    ) -> None:
        self._sentences, self._base, self._scheme = sentences, base, scheme

    def terms_of(self, query: str) -> list[str]:
        """Split a query at commas, and at the spaces of a phrase that the text does not have."""
        terms = []
        for part in filter(None, map(str.strip, query.split(","))):
            is_list = " " in part and "=" not in part and not any(self.find(part, self._sentences))
            terms += part.split() if is_list else [part]
        return list(dict.fromkeys(terms))

    def hits(self, term: str) -> list[Hit]:
        """Return the hits from all over the text in a fixed order, the short sentences first."""

        def rank(hit: Hit) -> tuple[bool, int]:
            return len(self._sentences[hit.key].text) > _SHORT_SENTENCE, sampling_hash(hit.key)

        return sorted(self.find(term, self._sentences), key=rank)

    def find(self, term: str, records: Mapping[str, Record]) -> Iterator[Hit]:
        """Yield the first occurrence of a term in each record that has one."""
        phrase, _, frame = (part.strip() for part in term.partition("="))
        stem, _, word_class = phrase.rpartition(".")
        classes = ["v", "n"]
        if stem and word_class.lower() in WORD_CLASSES:
            phrase, classes = stem, [word_class.lower()]
        if not (words := phrase.lower().replace("_", " ").split()):
            return
        forms = ("|".join(map(re.escape, self._forms(word, classes))) for word in words)
        pattern = r"\s+".join(f"(?:{alternatives})" for alternatives in forms)
        if max(phrase) < _FIRST_UNSPACED:
            pattern = rf"(?<!\w){pattern}(?!\w)"
        search = re.compile(pattern, re.IGNORECASE).search
        for key, record in records.items():
            if found := search(record.text):
                yield Hit(key, found.span(), frame or None)

    def _forms(self, word: str, classes: Iterable[str]) -> list[str]:
        """Return a word with its forms in the text, by the lemmatizer and by any given trees."""
        forms = {word, *self._forms_in_trees.get(word, ())}
        lexicon = Lexicon(PredicateType(word, word_class) for word_class in classes)
        if word.isalpha() and (inflections := word_filter(self._base, self._scheme, lexicon)):
            forms.update(filter(inflections.predicates_in, self._vocabulary))
        return sorted(forms)

    @cached_property
    def _vocabulary(self) -> set[str]:
        texts = (record.text.lower() for record in self._sentences.values())
        return {word for text in texts for word in _LETTERS.findall(text)}

    @cached_property
    def _forms_in_trees(self) -> dict[str, set[str]]:
        forms: dict[str, set[str]] = {}
        for record in self._sentences.values():
            tree = record.details.get("tree") or {}
            for word, lemma in zip(tree.get("words", ()), tree.get("lemmas", ()), strict=False):
                forms.setdefault(lemma.lower(), set()).add(word.lower())
        return forms


def in_turns(lists: Iterable[Iterable[Hit]]) -> list[Hit]:
    """Return the first hit of each list, then the second and so on, with each sentence once."""
    hits: dict[str, Hit] = {}
    for hit in (hit for turn in zip_longest(*lists) for hit in turn if hit):
        hits.setdefault(hit.key, hit)
    return list(hits.values())
