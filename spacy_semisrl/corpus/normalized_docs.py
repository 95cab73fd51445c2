"""Docs that have the user's own text, and whose tokens are the words of its normalized copy.

Markup and odd space lie between those words, in tokens of their own. A parser is never shown them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import SPACE  # type: ignore[import-not-found]
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from spacy.tokens import Doc

from ..data.records import Offsets
from ..formats.cleaning.edits import Positions
from ..formats.cleaning.hyphens import Dictionary, has_divided_words, spellings_in
from ..formats.cleaning.stops import sentence_offsets
from ..formats.normalization import NormalizedText
from ..formats.passages import paragraph_offsets
from ..util.tokenization import MAX_UNSPACED, tokenized
from .token_arrays import annotations_of, copy_around, mark_as_space
from .truecasing import Truecaser, needs_truecasing

# A parser's memory grows with the text that it is given at once.
CHARACTERS_AT_ONCE = 50_000

# News wires put angle brackets around a ticker symbol, or around the name of a firm that has none.
_TICKER = re.compile(r"<(?<=\S <)([A-Z][\w.]{0,11})>")
_BRACKETED_NAME = re.compile(r"<([A-Z][^<>=]{0,80})>")
_APOSTROPHE = re.compile(r"\u2019(?<=\w.)(?:(?=\w)|(?<=s.))")
_BETWEEN_WORDS = re.compile(rf"(\S{{1,{MAX_UNSPACED}}})( ?)|(\s+)")
_ORDINARY = re.compile(r"[^\x00-\x20\x7f-\U0010ffff&<*_`\\]*+|[&<*_`\\]++|[^\W_\ufb00-\uffff]++")


@dataclass(frozen=True)
class Words:
    """The tokens of a Doc that are words, as they read once the text is normalized.

    Attributes:
        positions: The index of each in the Doc.
        forms: Their normalized spelling, as strings or as the vocabulary's keys.
        parsed: The same as a parser is given it, with headlines in ordinary case.
        spaces: Whether a space follows each.
        starts: The number of each paragraph's first word.
        respelled: The numbers of those whose tokens have the norm of another spelling.
    """

    positions: Positions
    forms: list[Any]
    parsed: list[Any]
    spaces: list[bool]
    starts: list[int]
    respelled: Sequence[int] = ()


# The words of each Doc that a Normalizer has seen, with a hash of its tokens at that time
_KNOWN: WeakKeyDictionary[Doc, tuple[int, Words | None]] = WeakKeyDictionary()


def _hash_of_tokens(doc: Doc) -> int:
    return hash(doc.to_array("ORTH").tobytes())


def _remembered(doc: Doc, words: Words | None) -> Doc:
    _KNOWN[doc] = _hash_of_tokens(doc), words
    return doc


def words_of(doc: Doc, normalizer: "Normalizer | None" = None) -> Words | None:
    """Return a Doc's words, or None if they are simply its tokens, in one paragraph.

    The tokens stay as they are, whoever made them. In a parsed Doc, all that the parser saw count
    as words. Only a `normalizer` finds the paragraphs and what a parser is to be given.
    """
    if (known := _KNOWN.get(doc)) and known[0] == _hash_of_tokens(doc):
        return known[1]
    if normalizer is None:
        strings: Any = doc.vocab.strings
        is_ordinary = all(_is_ordinary(strings[key]) for key in set(doc.to_array("ORTH").tolist()))
        if is_ordinary and SPACE not in doc.to_array("POS"):
            return None
        normalized = NormalizedText.of(
            doc.text, (), Dictionary.of_tokens(token.text for token in doc)
        )
        return _aligned(doc, normalized, _straightened(normalized.text), [])
    normalized = normalizer.normalized(doc.text)
    paragraphs = list(paragraph_offsets(normalized, CHARACTERS_AT_ONCE))
    words = _aligned(doc, normalized, normalizer.for_parser(normalized, paragraphs), paragraphs)
    _remembered(doc, words)
    return words


@lru_cache(maxsize=50_000)
def _is_ordinary(token: str) -> bool:
    return bool(_ORDINARY.fullmatch(token))


def _straightened(text: str) -> str:
    """Return a text with one kind of apostrophe. A table's cells keep the typographic one."""
    return _APOSTROPHE.sub("'", text)


def _token_offsets(doc: Doc) -> list[Offsets]:
    return [(at, at + size) for at, size in doc.to_array(["IDX", "LENGTH"]).tolist()]


def _aligned(
    doc: Doc, normalized: NormalizedText, parsed: str, paragraphs: list[Offsets]
) -> Words | None:
    """Return the words of a Doc that was tokenized elsewhere."""
    if parsed == normalized.original and len(paragraphs) < 2 and SPACE not in doc.to_array("POS"):
        return None
    text, is_parsed = _straightened(normalized.text), doc.has_annotation("DEP")
    positions, forms, parsed_forms, spaces = list[int](), [], [], list[bool]()
    starts, respelled, waiting, done = [], [], [start for start, _ in reversed(paragraphs)], 0
    offsets = normalized.all_normalized_offsets(_token_offsets(doc))
    for token, (start, end) in zip(doc, offsets, strict=True):
        start = min(max(start, done), end)
        form = text[start:end].strip()
        if token.is_space or (token.pos == SPACE if is_parsed else not form):
            continue
        if spaces:
            spaces[-1] = start > done or text.startswith(" ", start) or not form
        while waiting and waiting[-1] < end:
            waiting.pop()
            starts.append(len(positions))
        if form and form != token.text:
            respelled.append(len(positions))
        positions.append(token.i)
        forms.append(form or token.text)
        parsed_forms.append(parsed[start:end].strip() or token.text)
        spaces.append(False)
        done = max(done, end - (text[end - 1 : end] == " "))
    first_words = sorted({0, *starts}) if positions else []
    return Words(np.array(positions, np.int64), forms, parsed_forms, spaces, first_words, respelled)


class Normalizer:
    """Tokenizes text as it comes with a pipeline's tokenizer.

    Args:
        nlp: The pipeline.
        names: Its components that parse, among which a lemmatizer may have a word list.
    """

    def __init__(self, nlp: Language, names: Sequence[str]) -> None:
        self._nlp = nlp
        self._truecaser = Truecaser(nlp, names)
        self._dictionary = Dictionary(self._truecaser.is_common, self._has_vector)

    def normalized(self, text: str, unbroken: Sequence[Offsets] = ()) -> NormalizedText:
        """Normalize a text with the words that the pipeline knows."""
        return NormalizedText.of(text, unbroken, self._dictionary)

    def spellings(self, text: str) -> list[str]:
        """Return the divided words of a text that would be spelled otherwise with no dictionary."""
        if not has_divided_words(text):
            return []
        known, guessed = self.normalized(text), NormalizedText.of(text)
        return sorted(spellings_in(known.text) - spellings_in(guessed.text))

    def for_parser(self, normalized: NormalizedText, paragraphs: list[Offsets]) -> str:
        """Return the normalized text as a parser is given it, which has the same length."""
        text = _straightened(normalized.text)
        if "<" in text:
            text = _BRACKETED_NAME.sub(r'"\1"', _TICKER.sub(r"(\1)", text))
        parts, done = list[str](), 0
        for offset, stop in paragraphs:
            for start, end in sentence_offsets(text[offset:stop]):
                if needs_truecasing(sentence := text[offset + start : offset + end]):
                    parts += text[done : offset + start], self._truecaser(sentence)
                    done = offset + end
        return "".join(parts) + text[done:]

    def make_doc(self, text: str, unbroken: Sequence[Offsets] = (), *, cuts: bool = True) -> Doc:
        """Return the Doc of a text. Without `cuts`, it is all one paragraph."""
        normalized = self.normalized(text, unbroken)
        paragraphs = list(paragraph_offsets(normalized, CHARACTERS_AT_ONCE))
        if paragraphs and not cuts:
            paragraphs = [(0, len(normalized.text))]
        parsed = self.for_parser(normalized, paragraphs)
        if parsed == text and len(paragraphs) < 2:
            return _remembered(tokenized(self._nlp.tokenizer, text), None)
        return self._doc(normalized, parsed, paragraphs, (0, len(text)))

    def make_docs(self, text: str) -> Iterator[Doc]:
        """Yield Docs that spell a text, each with at most CHARACTERS_AT_ONCE of words."""
        normalized = self.normalized(text)
        paragraphs = list(paragraph_offsets(normalized, CHARACTERS_AT_ONCE))
        parsed = self.for_parser(normalized, paragraphs)
        groups: list[list[Offsets]] = [[]]
        for paragraph in paragraphs:
            if groups[-1] and paragraph[1] - groups[-1][0][0] > CHARACTERS_AT_ONCE:
                groups.append([])
            groups[-1].append(paragraph)
        firsts = normalized.all_original_offsets([group[0] for group in groups[1:]])
        stretches = pairwise([0, *(start for start, _ in firsts), len(text)])
        for group, stretch in zip(groups, stretches, strict=True):
            yield self._doc(normalized, parsed, group, stretch)

    def _has_vector(self, word: str) -> bool:
        vectors: Any = self._nlp.vocab.vectors
        return (
            getattr(vectors, "mode", "") == "default" and self._nlp.vocab.strings[word] in vectors
        )

    def _doc(
        self, normalized: NormalizedText, parsed: str, paragraphs: list[Offsets], stretch: Offsets
    ) -> Doc:
        """Return the Doc of a stretch of the original text, which has these paragraphs."""
        tokenizer, (first, last) = self._nlp.tokenizer, stretch
        text = normalized.original[first:last]
        parts = [tokenized(tokenizer, parsed[start:end]) for start, end in paragraphs]
        columns = [np.zeros((0, 4), np.int64)]
        for part, (start, end) in zip(parts, paragraphs, strict=True):
            if not isinstance(tokenizer, Tokenizer) and part.text.rstrip() != parsed[start:end]:
                return tokenizer(text)  # This tokenizer rewrites the text, so offsets are lost.
            array: Any = part.to_array(["IDX", "LENGTH", "SPACY", "ORTH"])
            columns.append(np.add(array.view(np.int64), [start, 0, 0, 0]))
        starts, lengths, spaces, keys = np.concatenate(columns).T
        placed = np.column_stack(normalized.edits.to_original(starts, starts + lengths)) - first
        if (placed[:-1, 1] > placed[1:, 0]).any():
            return tokenized(tokenizer, text)  # It has cut a ligature in two.
        doc, positions = doc_around(self._nlp.vocab, text, placed.tolist())
        bounds = list(accumulate(map(len, parts), initial=0))
        forms = parsed_forms = keys.view(np.uint64).tolist()
        if parts:
            copy_around(annotations_of(parts), doc, positions)
            spaces[np.array(bounds[1:-1], np.int64) - 1] = True
            start, end = paragraphs[0][0], paragraphs[-1][1]
            spelled = _straightened(normalized.text[start:end])
            if spelled != parsed[start:end]:
                offsets = zip((starts - start).tolist(), lengths.tolist(), strict=True)
                forms = [spelled[at : at + length] for at, length in offsets]
        elif not isinstance(tokenizer, Tokenizer):
            mark_as_space(doc)  # This tokenizer may be the only parser, and had no word to parse.
        has_spaces = spaces.astype(bool).tolist()
        return _remembered(doc, Words(positions, forms, parsed_forms, has_spaces, bounds[:-1]))


def doc_around(vocab: Any, text: str, offsets: Sequence[Offsets]) -> tuple[Doc, Positions]:
    """Return a Doc of a text with tokens at these offsets, and the index of each in it."""
    words: list[str] = []
    spaces: list[bool] = []
    positions, done = [], 0
    for start, end in [*offsets, (len(text), len(text))]:
        if done < start and words and text[done] == " ":
            spaces[-1] = True
            done += 1
        if done < start:
            for markup, blank, space in _BETWEEN_WORDS.findall(text, done, start):
                words.append(markup or space)
                spaces.append(bool(blank))
        positions.append(len(words))
        words.append(text[start:end])
        spaces.append(False)
        done = end
    return Doc(vocab, words[:-1], spaces[:-1]), np.array(positions[:-1], np.int64)


def moved_onto(doc: Doc, text: str, offsets: Sequence[Offsets]) -> Doc:
    """Return a Doc of `text` with the annotations of `doc`, whose tokens lie at `offsets` in it."""
    moved, positions = doc_around(doc.vocab, text, offsets)
    copy_around(annotations_of([doc]), moved, positions)
    return moved
