"""Finding the offsets of targets and roles that an annotation gives as strings."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from spacy.tokens import Doc

from ..data.records import Offsets, Record
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError

Pieces = list[Offsets]

PIECE_SEPARATOR = "…"
MAX_OCCURRENCES = 200

_PIECE_SEPARATOR = re.compile(rf"{PIECE_SEPARATOR}|\.\.\.")
_NUMBERED = re.compile(r"(?s)(.*\S)\s*#([1-9]\d{0,5})")
# Editors and language models swap the characters of each group for one another.
_ALIKE = {
    char: f"[{group}]" for group in ("'\u2018\u2019", '"“”„', "-\u2013\u2014") for char in group
}
# Far enough to outweigh any path within a sentence
_OTHER_SENTENCE = 1000


class Occurrences(NamedTuple):
    """The places in a text that a target or a role may have. `words` names it in messages."""

    words: str
    places: list[Pieces]


def occurrences_of(words: str, text: str, *, is_target: bool = False) -> Occurrences:
    """Find whole words in a text. The result has no places if they are not there.

    Spacing does not count, and letter case only if that finds something. "a … b" is two pieces, and
    "a#2" the second occurrence. A target's words may lie apart, as in "laid them off".
    """
    words = words.strip()
    places = _places([words], text)
    if not places and (numbered := _NUMBERED.fullmatch(words)):
        number = int(numbered[2])
        every = _places_of_pieces(numbered[1], text, is_target, flags=(re.IGNORECASE,))
        places = every[number - 1 : number]
    return Occurrences(words, places or _places_of_pieces(words, text, is_target))


def _places_of_pieces(
    words: str, text: str, is_target: bool, flags: Sequence[int] = (0, re.IGNORECASE)
) -> list[Pieces]:
    pieces = list(filter(str.strip, _PIECE_SEPARATOR.split(words)))
    places = _places(pieces, text, flags)
    return _places(words.split(), text, flags) if is_target and not places else places


def _places(
    pieces: list[str], text: str, flags: Sequence[int] = (0, re.IGNORECASE)
) -> list[Pieces]:
    """Return each occurrence of the first piece, with the next ones of the other pieces."""
    if not pieces or not all(map(str.strip, pieces)):
        return []
    for flag in flags:
        first, *others = (re.compile(_pattern(piece), flag) for piece in pieces)
        places: list[Pieces] = []
        for found in _whole_words(first, text):
            place = [found]
            for pattern in others:
                if following := next(_whole_words(pattern, text, place[-1][1]), None):
                    place.append(following)
            if len(place) < len(pieces):
                break
            places.append(place)
            if len(places) > MAX_OCCURRENCES:
                break
        if places:
            return places
    return []


def _pattern(words: str) -> str:
    """Return a regular expression for some words, however they are spaced and composed."""

    def spelled(char: str) -> str:
        decomposed = normalize("NFD", char)
        if decomposed != char:
            return f"(?:{re.escape(char)}|{re.escape(decomposed)})"
        return _ALIKE.get(char) or re.escape(char)

    return r"\s+".join("".join(map(spelled, word)) for word in normalize("NFC", words).split())


def _whole_words(pattern: re.Pattern[str], text: str, start: int = 0) -> Iterator[Offsets]:
    """Yield the matches from `start` on that neither begin nor end inside a word."""

    def is_inside_word(at: int) -> bool:
        # Scripts without letter case include those that have no space between words.
        around = text[at - 1 : at + 1] if 0 < at < len(text) else " "
        return all(char.isdigit() or char.lower() != char.upper() for char in around)

    while found := pattern.search(text, start):
        if is_inside_word(found.start()) or is_inside_word(found.end()):
            start = found.start() + 1
        else:
            yield found.span()
            start = found.end()


class OccurrenceChooser:
    """Chooses among occurrences, so that a frame's parts do not overlap and lie close together.

    Closeness is the length of the path in the parse. A choice that is left open, as it is without a
    parser, goes to the nearest words and is reported.
    """

    def __init__(
        self, diagnostics: Diagnostics, parse: Callable[[Record], Doc] | None = None
    ) -> None:
        self._diagnostics = diagnostics
        self._parse = parse
        self._doc: tuple[str, Doc] | None = None

    def choose(self, record: Record, parts: list[Occurrences], origin: str) -> list[Pieces]:
        """Return a place for each of `parts`: first the target, and then the roles."""
        for part in parts:
            if len(part.places) > MAX_OCCURRENCES:
                raise SemisrlError(
                    f"{quote(part.words)} occurs more than {MAX_OCCURRENCES} times; "
                    "give a shorter text, or more words"
                )
        if all(len(part.places) == 1 for part in parts):
            return [part.places[0] for part in parts]
        target, *roles = parts
        options = [self._around(record, place, roles) for place in target.places]
        best = min(options, key=lambda option: option.cost)
        is_open = sum(option.cost[:2] == best.cost[:2] for option in options) > 1
        for part, place, is_guess in zip(parts, best.places, [is_open, *best.guesses], strict=True):
            if is_guess:
                context = record.text[max(place[0][0] - 15, 0) : place[-1][1] + 15]
                self._diagnostics.add(
                    "Words that occur more than once, so that their place is a guess; "
                    'write "it#2" for the second "it"',
                    origin,
                    f"{quote(part.words)} is taken in {context!r}",
                )
        return best.places

    def _around(self, record: Record, target: Pieces, roles: list[Occurrences]) -> "_Placement":
        """Place the roles for one place of the target, beginning with those that have few."""
        taken, chosen, guesses = list(target), {}, set()
        costs = [(0, 0, 0)]
        for at in sorted(range(len(roles)), key=lambda at: len(roles[at].places)):
            ranked = sorted((self._cost(record, p, target, taken), p) for p in roles[at].places)
            cost, chosen[at] = ranked[0]
            if len(ranked) > 1 and ranked[1][0][:2] == cost[:2]:
                guesses.add(at)
            taken += chosen[at]
            costs.append(cost)
        order = range(len(roles))
        total = tuple(map(sum, zip(*costs, strict=True)))
        return _Placement(
            total, [target, *map(chosen.__getitem__, order)], [at in guesses for at in order]
        )

    def _cost(
        self, record: Record, place: Pieces, target: Pieces, taken: Pieces
    ) -> tuple[int, int, int]:
        """Return whether a place overlaps another, and how far it is in arcs and in characters."""
        if not place:
            return 0, 0, 0
        overlaps = any(start < to and at < end for start, end in place for at, to in taken)
        gap = max(place[0][0] - target[-1][1], target[0][0] - place[-1][1], 0)
        return overlaps, self._path_length(record, place[0], target[0]), gap

    def _path_length(self, record: Record, one: Offsets, other: Offsets) -> int:
        """Return the number of arcs between the heads of two spans, or 0 if there is no parser."""
        if self._parse is None:
            return 0
        if self._doc is None or self._doc[0] != record.text:
            self._doc = record.text, self._parse(record)
        spans = (self._doc[1].char_span(*at, alignment_mode="expand") for at in (one, other))
        first, second = (
            {word.i for word in (span.root, *span.root.ancestors)} if span else set()
            for span in spans
        )
        return len(first ^ second) + (_OTHER_SENTENCE if first.isdisjoint(second) else 0)


class _Placement(NamedTuple):
    """Places for a target and its roles, with their cost and whether each role's is a guess."""

    cost: tuple[int, ...]
    places: list[Pieces]
    guesses: list[bool]
