"""Finding words in any of their forms, in text that need not be parsed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice, zip_longest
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
# What may stand between a verb and its particle, as in "took the firm over"
_OBJECT = r"(?:\s+[\w'\u2019-]+){1,3}?\s+"
# A typed word's lemmas are those that it has alone, and in this many sentences.
_SENTENCES_FOR_LEMMAS = 3


class Hit(NamedTuple):
    """A sentence by its key, with the pieces that were found and any frame asked for them."""

    key: str
    words: list[Offsets]
    frame: str | None = None


class WordSearch:
    """Searches sentences for terms such as "buy", "give up", "sue.v" or "sell.v=Sale"."""

    def __init__(
        self, sentences: Mapping[str, Record], base: BasePipeline, scheme: DependencyScheme
    ) -> None:
        self._sentences, self._base, self._scheme = sentences, base, scheme
        self._known_readings: dict[str, set[tuple[str, str]]] = {}

    def terms_of(self, query: str) -> list[str]:
        """Split a query at commas, and at the spaces of a list of words that is no phrase."""
        terms = []
        for part in filter(None, map(str.strip, query.split(","))):
            words = part.split()
            is_phrase = "=" in part or any(self._is_particle(w.split(".")[0]) for w in words[1:])
            is_list = len(words) > 1 and not is_phrase and not any(self.find(part, self._sentences))
            terms += words if is_list else [part]
        return list(dict.fromkeys(terms))

    def hits(self, term: str) -> list[Hit]:
        """Return the hits from all over the text in a fixed order, the plain and short first."""

        def rank(hit: Hit) -> tuple[int, bool, int]:
            is_long = len(self._sentences[hit.key].text) > _SHORT_SENTENCE
            return len(hit.words), is_long, sampling_hash(hit.key)

        return sorted(self.find(term, self._sentences), key=rank)

    def find(self, term: str, records: Mapping[str, Record]) -> Iterator[Hit]:
        """Yield the first occurrence of a term in each record that has one."""
        phrase, _, frame = (part.strip() for part in term.partition("="))
        stem, _, word_class = phrase.rpartition(".")
        classes: tuple[str, ...] = "v", "n"
        if stem and word_class.lower() in WORD_CLASSES:
            phrase, classes = stem, (word_class.lower(),)
        if not (words := phrase.lower().replace("_", " ").split()):
            return
        forms = [f"(?:{'|'.join(map(re.escape, self._forms(word, classes)))})" for word in words]
        patterns = ["(" + r"\s+".join(forms) + ")"]
        if len(words) == 2 and self._is_particle(words[1]):
            patterns.append(f"({forms[0]}){_OBJECT}({forms[1]})")
        pattern = "|".join(patterns)
        if max(phrase) < _FIRST_UNSPACED:
            pattern = rf"(?<!\w)(?:{pattern})(?!\w)"
        search = re.compile(pattern, re.IGNORECASE).search
        for key, record in records.items():
            if found := search(record.text):
                pieces = [found.span(at) for at, piece in enumerate(found.groups(), 1) if piece]
                yield Hit(key, pieces, frame or None)

    def _forms(self, word: str, classes: Iterable[str]) -> list[str]:
        """Return a word with the forms that its lemmas have in the text."""
        lemmas = {word, *(lemma for lemma, _ in self._readings(word))}
        forms = lemmas.union(*(self._forms_in_trees.get(lemma, ()) for lemma in lemmas))
        lexicon = Lexicon(PredicateType(lemma, kind) for lemma in lemmas for kind in classes)
        if word.isalpha() and (inflections := word_filter(self._base, self._scheme, lexicon)):
            forms.update(filter(inflections.predicates_in, self._vocabulary))
        return sorted(forms)

    def _is_particle(self, word: str) -> bool:
        """Return whether a word only goes with another, as "over" does, and is no target itself."""
        return any(pos in ("ADP", "ADV", "DET", "PART") for _, pos in self._readings(word.lower()))

    def _readings(self, word: str) -> set[tuple[str, str]]:
        """Return the lemmas and the parts of speech that the parser or given trees give a word."""
        if word not in self._known_readings:
            search = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE).search
            found = (record for record in self._sentences.values() if search(record.text))
            records = list(islice(found, _SENTENCES_FOR_LEMMAS))
            records += [Record(word)] if self._base.labels and word.isalpha() else []
            self._known_readings[word] = {
                (token.lemma_.lower() or word, token.pos_)
                for _, doc in self._base.parse(records, as_sentences=True)
                for token in doc
                if token.lower_ == word
            }
        return self._known_readings[word]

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
