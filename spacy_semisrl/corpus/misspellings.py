"""Finding the names of frames and roles that are probably other names, misspelt."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from spacy.language import Language
from spacy.lookups import Lookups
from spacy.pipeline import Lemmatizer

from ..data.records import Record
from ..util.diagnostics import Diagnostics

# The words and numbers of a name, as in Body_part, BodyPart and ARG0
_WORD = re.compile(r"\d+|[^\W\d_](?:(?<=[A-Z])[A-Z]+(?![a-z])|[^\W\d_A-Z]*)")
# Shorter words, such as those of ARGM-PRP and ARGM-PRD, are one letter apart by design.
_SHORTEST_WORD = 4
_LONG_WORD, _LONGEST_WORD = 10, 30
_MOST_ALIKE = 100
_LISTED = 100


@dataclass
class _Name:
    """A name, with where it first occurs and what it occurs with.

    `context` has a frame's roles or a role's frames, and `annotations` numbers its annotations.
    """

    text: str
    origin: str
    annotations: set[int] = field(default_factory=set)
    context: set[str] = field(default_factory=set)
    targets: set[str] = field(default_factory=set)


class _Dictionary:
    """The words that a pipeline's lemmatizer knows. The vectors would know misspellings too."""

    def __init__(self, nlp: Language) -> None:
        lemmatizers = (pipe for _, pipe in nlp.components if isinstance(pipe, Lemmatizer))
        self._lookups = next((pipe.lookups for pipe in lemmatizers), Lookups())

    def _entries(self, table: str) -> list[Any]:
        """Return what a table lists for all word classes together."""
        return [entry for part in self._lookups.get_table(table, {}).values() for entry in part]

    @cached_property
    def _lemmas(self) -> set[str]:
        return {*self._entries("lemma_index"), *self._entries("lemma_exc")}

    def __bool__(self) -> bool:
        return "lemma_index" in self._lookups

    def __contains__(self, word: str) -> bool:
        rules = self._entries("lemma_rules")
        stems = (word.removesuffix(old) + new for old, new in rules if word.endswith(old))
        return not self._lemmas.isdisjoint((word, *stems))


def report_misspellings(records: Iterable[Record], nlp: Language, diagnostics: Diagnostics) -> None:
    """Report each name that is probably a slip for another name of the same annotations."""
    frames: dict[str, _Name] = {}
    roles: dict[str, _Name] = {}
    annotations = ((r, frame) for r in records for frame in r.frames if frame.is_named)
    for number, (record, frame) in enumerate(annotations):
        own = frames.setdefault(str(frame.frame), _Name(str(frame.frame), frame.origin))
        own.annotations.add(number)
        own.targets.add(record.words_at(frame.target).casefold())
        for role in frame.roles or ():
            name = roles.setdefault(role.role, _Name(role.role, frame.origin))
            name.annotations.add(number)
            name.context.add(own.text)
            own.context.add(role.role)
    dictionary = _Dictionary(nlp)
    for kind, names in ("frame", frames), ("role", roles):
        meant: dict[str, _Name] = {}
        for slip, other in _slips(list(names.values()), dictionary):
            if kind == "frame":
                is_likely = _are_one_frame(slip, other)
            else:
                # Without a dictionary, like names in different frames may well be two words.
                are_related = bool(dictionary) or not slip.context.isdisjoint(other.context)
                is_likely = are_related and slip.annotations.isdisjoint(other.annotations)
            if is_likely:
                candidates = meant.get(slip.text, other), other
                meant[slip.text] = max(candidates, key=lambda name: len(name.annotations))
        for name in (name for name in names.values() if name.text in meant):
            diagnostics.add(
                "Names that look misspelt, and are learned as they are until you correct them",
                name.origin,
                f"the {kind} {name.text!r} is probably {meant[name.text].text!r}",
                shown=_LISTED,
            )


def _are_one_frame(slip: _Name, other: _Name) -> bool:
    """Return whether two frames of like names are also used alike."""
    if any(map(str.isdecimal, slip.text)):
        # Rolesets such as blog.01 and clog.01 all have the same roles.
        return not slip.targets.isdisjoint(other.targets)
    return not (slip.targets.isdisjoint(other.targets) and slip.context.isdisjoint(other.context))


def _slips(names: list[_Name], dictionary: _Dictionary) -> Iterator[tuple[_Name, _Name]]:
    """Yield each name that has a slip in one of its words, with the name that it would be."""
    # Like words are equal once a letter or two is deleted, so not all pairs need to be compared.
    alike: dict[tuple[str, ...], list[tuple[int, str]]] = defaultdict(list)
    for number, name in enumerate(names):
        words = [word.casefold() for word in _WORD.findall(name.text)]
        for at, word in enumerate(words if len(words) <= _LONGEST_WORD else ()):
            if word.isalpha() and len(word) <= _LONGEST_WORD:
                for rest in _deletions(word):
                    alike[*words[:at], f"<{rest}>", *words[at + 1 :]].append((number, word))
    # The cap keeps the time linear, even for names that a program has made up.
    pairs = {pair for group in alike.values() for pair in combinations(group[:_MOST_ALIKE], 2)}
    for pair in sorted(pairs):
        if _is_slip(pair[0][1], pair[1][1]):
            # The likelier spelling is a known word, or else the commoner, or else the first.
            (right, _), (wrong, word) = sorted(
                pair, key=lambda use: (use[1] not in dictionary, -len(names[use[0]].annotations))
            )
            if word not in dictionary:
                yield names[wrong], names[right]


def _deletions(word: str) -> set[str]:
    found = {word}
    for _ in range(2 if len(word) >= _LONG_WORD else 1):
        found |= {rest[:at] + rest[at + 1 :] for rest in found for at in range(len(rest))}
    return found


def _is_slip(one: str, other: str) -> bool:
    """Return whether two words differ as a slip makes them, and not as their endings do."""
    shorter, longer = sorted((one, other), key=len)
    # As in Employer and Employee, or Item and Items
    is_ending = shorter[:-1] == longer[:-1] or longer == f"{shorter}s"
    is_long_enough = len(longer) >= _SHORTEST_WORD or sorted(one) == sorted(other)
    # A long word may have two slips, but Obligator and Obligation differ in their endings.
    edits = 2 if len(longer) >= _LONG_WORD and one[-2:] == other[-2:] else 1
    return not is_ending and is_long_enough and _is_within(one, other, edits)


def _is_within(one: str, other: str, edits: int) -> bool:
    """Return whether so many insertions, deletions, substitutions and swaps make two words one."""
    if one == other or not edits:
        return one == other
    while one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*pair, edits - 1) for pair in rests)
