"""What a record says of each mention of an event, from its text alone.

No parse is needed, so that files can be merged without a pipeline, and a text of any length as one.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ...data.frames import Value
from ...data.records import FrameAnnotation, Record, RoleAnnotation
from ...formats.normalization import NormalizedText
from ...syntax.scheme import BUILT_IN, choose_scheme

_WORD = re.compile(r"\d+(?:[-.,/]\d+)*|[^\W\d_]+(?:\.[^\W\d_]\b)*")
# A ticker symbol, or another aside
_BRACKETED = re.compile(r"(?<=\S)\s*(?:<[^<>]*>|\([^()]*\))")
# Not after an abbreviation such as "U.S." or "Mr."
_SENTENCE_END = re.compile(r"[.!?](?:(?<=\w{3}.)|(?<=[\d)%].))[\"”']?\s(?=[\"“]?[^\sa-z])")
_MAX_HEADLINE = 200
# How many characters on each side of a target are its context, if its sentence is longer
_MAX_CONTEXT = 400
# How many words before a target may be its determiner and its modifiers
_WORDS_BEFORE = 3
# A filler with more content words describes something, and the next mention will say it otherwise.
_MAX_WORDS = 4


@dataclass(frozen=True, slots=True)
class Filler:
    """The words of a role's filler, or of what it stands for.

    Attributes:
        words: Its content words in lower case, but for figures.
        figures: Its numbers in digits.
        initials: The first letters of its words, as an acronym has them.
        is_name: Whether it has a word with a capital.
        is_vague: Whether it is like "it", "the company" or a clause, which tell no events apart.
        is_definite: Whether it takes its thing as known, and may so call it by another word.
        value, unit: Those of the role.
    """

    words: frozenset[str]
    figures: frozenset[str]
    initials: frozenset[str]
    is_name: bool
    is_vague: bool
    is_definite: bool
    value: Value | None
    unit: str | None


@dataclass(frozen=True, slots=True)
class Mention:
    """A frame as one mention of an event.

    Attributes:
        frame: The annotation.
        target: The target's words, in lower case.
        before: The words before it in its sentence, the nearest first.
        sentence: The number of its sentence.
        context: The content words of that sentence.
        fillers: Those of each role.
        is_headline: Whether it stands in the text's headline.
        refers_back: Whether it takes its event as known, as "the strike" does.
        is_other: Whether it sets its event apart, as "another strike" does.
    """

    frame: FrameAnnotation
    target: tuple[str, ...]
    before: tuple[str, ...]
    sentence: int
    context: frozenset[str]
    fillers: dict[str, list[Filler]]
    is_headline: bool
    refers_back: bool
    is_other: bool

    @property
    def is_specific(self) -> bool:
        """Whether it has a filler that may tell one event from another."""
        return any(not filler.is_vague for group in self.fillers.values() for filler in group)


@cache
def listed(key: str) -> frozenset[str]:
    """Return a list of [referents] in all the built-in schemes, since a record has no language."""
    tables = (choose_scheme(name, (), "").event_words("").referents for name in BUILT_IN)
    return frozenset(word for table in tables for word in getattr(table, key))


def mentions_in(record: Record, frames: Sequence[FrameAnnotation]) -> Iterator[Mention]:
    """Yield a mention for each of some frames of a record."""
    normalized = NormalizedText.of_record(record)
    text, headline = normalized.text, _end_of_headline(normalized)
    ends = {found.end() for found in _SENTENCE_END.finditer(text)}
    starts = sorted({0, headline, *ends, *(start for start, _ in normalized.paragraphs)})
    pieces = [p for f in frames for role in f.roles or () for p in _pieces_of(role)]
    pieces += (piece for frame in frames for piece in frame.target)
    offsets = dict(zip(pieces, normalized.all_normalized_offsets(pieces), strict=True))

    def words_at(pieces: list[tuple[int, int]]) -> str:
        return " ".join(text[slice(*offsets[piece])] for piece in pieces)

    @cache
    def context(start: int, end: int) -> frozenset[str]:
        return frozenset(_words(text[start:end])) - listed("minor_words")

    for frame in frames:
        at = offsets[min(frame.target)][0]
        sentence = bisect_right(starts, at) - 1
        start = max(starts[sentence], at - _MAX_CONTEXT)
        end = min(
            starts[sentence + 1] if sentence + 1 < len(starts) else len(text), at + _MAX_CONTEXT
        )
        target = tuple(_words(words_at(frame.target)))
        before = tuple(_words(text[max(start, at - 60) : at])[: -_WORDS_BEFORE - 1 : -1])
        fillers: dict[str, list[Filler]] = {}
        for role in (role for role in frame.roles or () if role.spans):
            filler = _filler(words_at(_pieces_of(role)), role, at < headline)
            fillers.setdefault(role.role, []).append(filler)
        phrase = _noun_phrase((*target[:1], *before))
        yield Mention(
            frame,
            target,
            before,
            sentence,
            context(start, end),
            fillers,
            is_headline=at < headline,
            refers_back=bool(phrase)
            and _is_definite(phrase[-1])
            and not _has_subject(frame, phrase),
            is_other=not listed("distinguishing").isdisjoint(phrase or before[:1]),
        )


def _pieces_of(role: RoleAnnotation) -> list[tuple[int, int]]:
    return [role.referent] if role.referent else role.spans


def _words(text: str) -> list[str]:
    """Return the words in lower case, and with "us" for "U.S." and "5000" for "5,000"."""
    words = _WORD.findall(text.casefold())
    return [word.replace("." if word[0].isalpha() else ",", "") for word in words]


def _end_of_headline(text: NormalizedText) -> int:
    """Return where a text's headline ends, or 0 if it has none.

    That is a first line with no full stop that is in capitals or is a paragraph of its own.
    """
    line, has_more, _ = text.with_lines[: _MAX_HEADLINE + 1].partition("\n")
    is_apart = line.isupper() or (bool(text.paragraphs) and text.paragraphs[0][1] == len(line))
    return len(line) + 1 if has_more and is_apart and not line.endswith(".") else 0


def _is_definite(word: str) -> bool:
    return word in listed("definite") or word in listed("possessives")


def _noun_phrase(backwards: Sequence[str]) -> Sequence[str]:
    """Return the words up to the nearest determiner, or nothing if another small word is nearer."""
    for at, word in enumerate(backwards):
        if _is_definite(word) or word in listed("indefinite"):
            return backwards[: at + 1]
        if word in listed("minor_words"):
            break
    return ()


def _has_subject(frame: FrameAnnotation, phrase: Sequence[str]) -> bool:
    """Return whether the determiner is that of a filler before a verb: "the bank cut its rate"."""
    start = min(frame.target)[0]
    length = sum(map(len, phrase[1:])) + len(phrase) - 1
    return len(phrase) > 2 and any(
        begin <= start - length and start - length < end <= start
        for role in frame.roles or ()
        for begin, end in role.spans
    )


def _filler(text: str, role: RoleAnnotation, is_headline: bool) -> Filler:
    text = _BRACKETED.sub("", text)
    every = _words(text)
    minor = listed("minor_words")
    content = [word for word in every if word not in minor] or every
    figures = frozenset(word for word in content if word[0].isdigit())
    letters = [word for word in content if word[0].isalpha()]
    words = frozenset(letters) - listed("organization_suffixes") or frozenset(letters)
    is_name = not is_headline and any(
        word[0].isupper() and word.casefold() not in minor for word in text.split()
    )
    is_pronoun = listed("pronouns").issuperset(every)
    general = listed("general_nouns") | listed("organization_nouns")
    is_general = not is_name and all(
        w in general or w.removesuffix("s") in general for w in letters
    )
    initials = ("".join(word[0] for word in group) for group in (letters, letters[:-1]))
    return Filler(
        words,
        figures,
        frozenset(acronym for acronym in initials if len(acronym) > 1),
        is_name and not is_pronoun,
        is_pronoun or (not figures and (is_general or (not is_name and len(words) > _MAX_WORDS))),
        not is_name and any(map(_is_definite, every[:2])),
        role.value,
        role.unit,
    )
