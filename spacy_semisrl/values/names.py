"""One form for the spellings of a name, within a record and across the records of a table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import TypeGuard

from ..data.frames import Value
from ..data.records import Record, RoleAnnotation
from ..util.errors import SemisrlError
from .periods import is_period
from .words import LANGUAGES, Words, words_of

# cleanco lists these as legal forms somewhere, but they more often belong to the name.
_NO_LEGAL_FORMS = {"uk", "at", "ad", "ok", "private", "unlimited", "sep", "sem", "sal", "sas", "da"}
_POSSESSIVE = re.compile(r"(?<=\w)['\u2019][sS]$|(?<=[sS])['\u2019]$")
_ABBREVIATIONS = {"intl": "international", "bros": "brothers", "natl": "national", "st": "saint"}
_ABBREVIATIONS |= {"dept": "department", "assn": "association", "&": "and", "und": "and"}
_MINOR_WORDS = {"of", "for", "and", "the", "&", "de", "und", "für", "der", "des", "von"}
# Two letters are the initials of too many names.
_MIN_ACRONYM_LENGTH = 3
_MAX_ACRONYM_LENGTH = 6


@lru_cache(maxsize=50_000)
def without_legal_form(name: str) -> str:
    """Return a name without the "Corp", "& Co" or "GmbH" at its end."""
    from cleanco.clean import custom_basename

    shorter: str = name
    if re.sub(r"[.,-]", "", name.rpartition(" ")[2].lower()) not in _last_words_of_legal_forms():
        return name
    # cleanco makes one pass over its list, which leaves the "Co" of "Mitsui Co Ltd".
    while (rest := custom_basename(shorter, _legal_forms())) and len(rest.split()) < len(
        shorter.split()
    ):
        if rest.split()[-1].lower() in _MINOR_WORDS - {"&", "and"}:
            break
        shorter = re.sub(r" (?:&|and)$", "", rest)
    return shorter


def without_possessive(name: str) -> str:
    """Return a name without the "'s" at its end."""
    return _POSSESSIVE.sub("", name.strip())


def is_legal_form(word: str) -> bool:
    """Return whether a word is one such as "Inc."."""
    return without_legal_form(f"X {word}") == "X"


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    """Return what the spellings of a name have in common.

    It ignores case, accents, punctuation, spaces, "the", a possessive and the legal form.
    """
    name = without_legal_form(without_possessive(name)).casefold()
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    words = re.findall(r"\w+|[&+#]", re.sub(r"['\u2019]", "", letters))
    words = [_ABBREVIATIONS.get(word, word) for word in words[words[:1] == ["the"] :]]
    # German inflects a name's adjectives, and "Müller" is also spelt "Mueller".
    text = re.sub(r"(?<=\w{4}e)n ", " ", " ".join(words))
    return re.sub(r"(?<=[a-z][aou])e(?=[a-z]{2})", "", text).replace(" ", "") or name


def acronym_of(name: str) -> str | None:
    """Return the letters of a name such as "IMF" or "U.S.D.A.", or None for another name."""
    letters = re.sub(r"[.&]", "", name)
    is_acronym = (
        letters.isalpha() and letters.isupper() and 2 <= len(letters) <= _MAX_ACRONYM_LENGTH
    )
    return letters if is_acronym else None


@lru_cache(maxsize=50_000)
def initials_of(name: str) -> frozenset[str]:
    """Return the acronyms that a name may have: with or without its "of" and its legal form."""
    found = set()
    for form in (name, without_legal_form(name)):
        words = re.findall(r"[^\s-]+", form)
        for kept in (words, [word for word in words if word.lower() not in _MINOR_WORDS]):
            # "U.S. Department of Agriculture" is USDA.
            letters = ((acronym_of(word) if "." in word else None) or word[0] for word in kept)
            if len(kept) > 1:
                found.add("".join(letters).upper())
    return frozenset(found)


class Aliases:
    """A table from names to the other names of the same thing, in any of their spellings."""

    def __init__(self, table: Mapping[str, Iterable[str]]) -> None:
        self._names: dict[str, str] = {}
        for name, aliases in table.items():
            for alias in (name, *([aliases] if isinstance(aliases, str) else aliases)):
                if not isinstance(alias, str) or not alias.strip():
                    raise SemisrlError(f"an alias must be a name, and not {alias!r}")
                if (other := self._names.setdefault(name_key(alias), name)) != name:
                    raise SemisrlError(f"{alias!r} is an alias of both {other!r} and {name!r}")
        # A pipeline has already turned "USSR" into "Soviet Union".
        for key, name in list(self._names.items()):
            for language in LANGUAGES:
                if country := _countries(words_of(language)).get(key):
                    self._names.setdefault(name_key(country), name)

    def get(self, name: str) -> str | None:
        """Return the table's form of a name, or None."""
        return self._names.get(name_key(name)) if self._names else None

    def applied_to(self, record: Record) -> Record:
        """Return a record whose roles have the table's forms of their names as values."""

        def renamed(role: RoleAnnotation) -> RoleAnnotation:
            if not is_name(role.value):
                return role
            name = self.get(record.words_at(role.spans)) or self.get(role.value)
            return replace(role, value=name) if name else role

        frames = [replace(f, roles=f.roles and list(map(renamed, f.roles))) for f in record.frames]
        return replace(record, frames=frames)


def is_name(value: Value | None) -> TypeGuard[str]:
    """Return whether a role's value is a name, and no date or amount."""
    return isinstance(value, str) and not is_period(value)


def country_named(name: str, words: Words) -> str | None:
    """Return the usual name of a country, or None if a name is not a country's."""
    countries = _countries(words)
    if found := countries.get(name_key(name)):
        return found
    for title in words.lists["country_titles"]:
        if name.lower().replace("\u2019", "'").startswith(f"{title} "):
            return countries.get(name_key(name[len(title) :]))
    return None


class TableNames:
    """Collects the names of a table, and then gives each the form that most of its rows have."""

    def __init__(self) -> None:
        self._spellings = defaultdict[str, Counter[str]](Counter)
        # The keys of the names in each column that have some initials
        self._by_initials = defaultdict[tuple[str, str], set[str]](set)
        self._by_use = defaultdict[str, set[str]](set)

    def add(self, column: str, name: str, words: str) -> None:
        """Count a name, which a role has as its value for some words."""
        key = name_key(name)
        self._spellings[key][name] += 1
        # The words may have the "Corp" that gives an acronym its last letter.
        start = words.find(name)
        for letters in initials_of(name) | initials_of(words[start:] if start >= 0 else name):
            self._by_initials[column, letters].add(key)
        used = acronym_of(re.sub(r"^(?:[a-z]+ |The )*", "", words))
        if used and name_key(used) != key:
            self._by_use[used].add(key)

    def form(self, column: str, name: str) -> str:
        """Return the table's form of a name that was added.

        An acronym gives way to the only name that a record has used it for or, failing that, to the
        only name in its column with these initials.
        """
        key, letters = name_key(name), acronym_of(name) or ""
        keys = self._by_use.get(letters)
        if not keys and len(letters) >= _MIN_ACRONYM_LENGTH:
            keys = self._by_initials.get((column, letters))
        if keys and len(keys) == 1:
            (key,) = keys
        counts = self._spellings[key]

        def rank(spelling: str) -> tuple[bool, int, str]:
            is_one_case = spelling.islower() or (spelling.isupper() and not acronym_of(spelling))
            return is_one_case, -counts[spelling], spelling.swapcase()

        return min(counts, key=rank)


@cache
def _countries(words: Words) -> dict[str, str]:
    """Return the countries' usual names by their keys, from the CLDR and the language's file."""
    names = [
        name.replace(" & ", " and ")
        for code, name in words.locale.territories.items()
        if code.isalpha() and code != "ZZ"
    ]
    listed = words.entries("countries")
    pairs = [*zip(names, names, strict=True), *((name, name) for _, name in listed), *listed]
    return {name_key(alias): name for alias, name in pairs}


@cache
def _legal_forms() -> list[tuple[int, list[str]]]:
    from cleanco.clean import prepare_default_terms

    terms = [*prepare_default_terms(), (1, ["cos"]), (1, ["na"]), (1, ["aktiengesellschaft"])]
    return [(size, words) for size, words in terms if " ".join(words) not in _NO_LEGAL_FORMS]


@cache
def _last_words_of_legal_forms() -> set[str]:
    return {words[-1] for _, words in _legal_forms()}
