"""The name in a filler, in the fullest form that its record has for it."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from spacy.tokens import Span

from ..syntax.entities import NAME, entity_kind
from ..syntax.tree import DependencyTree
from ..values.names import (
    Aliases,
    acronym_of,
    country_named,
    initials_of,
    is_legal_form,
    name_key,
    without_legal_form,
)
from ..values.words import Words

_PERSONS = ("PERSON", "PER")
_PLACES = ("GPE", "LOC")
_OPENINGS = (",", "(", '"', "the")
_BRACKETS = {"(": ")", "<": ">"}
_ASIDE = re.compile(r" [(<][^()<>]*[)>]")
_ORIGINS = ("NORP", "MISC")
_POSSESSIVES = ("'s", "'", "\u2019s", "\u2019")
_QUOTES = "\"'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
# A longer filler is a clause, and a longer run of capitals a title.
_MAX_WORDS = 40


class NameFinder:
    """Finds the names of one tree's fillers."""

    def __init__(self, tree: DependencyTree, words: Words, aliases: Aliases) -> None:
        self._tree, self._words, self._lists, self._aliases = tree, words, words.lists, aliases

    def name(self, filler: Span) -> str | None:
        """Return the canonical form of a filler's name, or None if it has none."""
        tree = self._tree
        core = self._core(filler.start, min(filler.end, filler.start + _MAX_WORDS))
        if not core:
            return None
        if known := self._aliases.get(self._text(core)):
            return known
        is_titled = len(core) == 1 and core.stop < filler.end  # "the government of Egypt"
        whole = range(core.start, filler.end)
        if is_titled and (country := country_named(self._text(whole), self._words)):
            return self._aliases.get(country) or country
        run = self._run_ending(core) or self._apposition(core, filler.end)
        # The name in "exporters and Cargill" or "Google or Facebook" is not all that is meant.
        if run and not (run.start > core.start and tree.pos[run.start - 1] == "CCONJ"):
            is_generic = len(run) == 1 and tree.forms[run.start] in self._lists["institutions"]
            return None if is_generic else self._canonical(self._with_conjuncts(run, filler.end))
        # "Chilean millers" name no one, but to leave them out of a sum would hide them.
        is_indefinite = core.start > 0 and tree.forms[core.start - 1] in self._lists["articles"]
        has_name = any(tree.entities[at] in _ORIGINS or self._is_name(at) for at in core)
        return self._text(core) if has_name and not is_indefinite else None

    def _canonical(self, run: range) -> str:
        tree, text = self._tree, self._text(run)
        if tree.has_feature(run[-1], "Case=Gen") and text.endswith("s"):  # "Chinas Kauf"
            is_known = (
                country_named(text[:-1], self._words) or name_key(text[:-1]) in self._mentions
            )
            text = text[:-1] if is_known else text
        if known := self._aliases.get(text):
            return known
        is_person = tree.entities[run[-1]] in _PERSONS and self._longer(text, run)
        if not is_person and (country := country_named(text, self._words)):
            return self._aliases.get(country) or country
        full = self._spelled_out(text, run) or self._longer(text, run) or text
        if self._is_in_headline(run):
            full = self._best_spelling(full)
        return self._aliases.get(full) or without_legal_form(full)

    def _core(self, start: int, end: int) -> range:
        """Return a filler's noun phrase, from after its article to before what is added to it."""
        tree = self._tree
        while start < end and self._is_opening(start):
            start += 1
        stop = start + 1
        while stop < end and (self._links(stop) or not self._is_closing(stop)):
            stop += 1
        # The "'s" of "China's purchase" is no part of the name, but that of "McDonald's" is.
        if stop - start > 1 and tree.forms[stop - 1] in _POSSESSIVES:
            stop -= tree.heads[stop - 2] >= stop or tree.forms[stop - 1] in _QUOTES
        return range(start, min(stop, end))

    def _is_opening(self, at: int) -> bool:
        tree = self._tree
        is_minor = tree.pos[at] in ("ADP", "DET", "PART", "SCONJ", "CCONJ", "PUNCT", "SPACE")
        return is_minor and (tree.forms[at] == "the" or not self._is_name(at))

    def _is_closing(self, at: int) -> bool:
        tree, form = self._tree, self._tree.forms[at]
        if form in _POSSESSIVES or self._is_name(at) or self._is_hyphenated(at):
            return False
        # "the CIA and its contractors", "privately held Acme", and a quotation mark before a name
        if tree.pos[at - 1] in ("CCONJ", "ADV") or (
            form == '"' and tree.pos[at - 1] in ("ADJ", "VERB")
        ):
            return False
        is_minor = tree.pos[at] in ("ADP", "DET", "PRON", "PART", "SCONJ", "PUNCT", "SPACE", "AUX")
        return is_minor or (tree.pos[at] in ("VERB", "ADV") and tree.heads[at] < at)

    def _is_hyphenated(self, at: int) -> bool:
        forms, doc = self._tree.forms, self._tree.doc
        return any(forms[n] in ("-", "/") and not doc[n].whitespace_ for n in (at, at - 1))

    def _is_name(self, at: int) -> bool:
        """Return whether a word is a part of a name, by its capitals, its tag or its entity."""
        tree = self._tree
        shape, entity = tree.shapes[at], tree.entities[at]
        is_named = entity_kind(entity) == NAME
        if "X" not in shape:
            # Text in lower case, "Channel 4", and "plc"
            is_word = tree.pos[at] in ("PROPN", "NUM") and is_named
            if "d" in shape and at + 1 < len(tree) and not tree.doc[at].whitespace_:  # "3M"
                is_word |= "X" in tree.shapes[at + 1]
            return is_word or (at > 0 and "X" in tree.shapes[at - 1] and self._is_legal_form(at))
        if tree.pos[at] == "PROPN" or "X" in shape[1:]:
            return True
        if entity == "NORP" or (entity == "MISC" and tree.pos[at] == "ADJ"):
            return tree.pos[at] != "ADJ"
        is_first = tree.doc[at].is_sent_start or tree.forms[at - 1] in _QUOTES
        if is_first or self._words.capitalizes_nouns:
            return tree.pos[at] != "DET" and (is_named or self._is_legal_form(at + 1))
        return tree.pos[at] not in ("PRON", "DET")

    def _is_legal_form(self, at: int) -> bool:
        tree = self._tree
        if at >= len(tree) or tree.pos[at] not in ("PROPN", "NOUN", "X"):
            return False
        # In lower case, "plc" is one, and "company" is not.
        may_be = "X" in tree.shapes[at] or len(tree.forms[at].rstrip(".")) <= 4
        return may_be and is_legal_form(tree.forms[at])

    def _links(self, at: int) -> bool:
        """Return whether a minor word or a sign joins two parts of one name."""
        tree, lists, form = self._tree, self._lists, self._tree.forms[at]
        if not 0 < at < len(tree) - 1:
            return False
        if form in ("the", *lists["name_particles"]) and tree.forms[at - 1] in lists["of"]:
            return self._links(at - 1)
        after = at + 1
        while after < len(tree) - 1 and tree.forms[after] in ("the", *lists["name_particles"]):
            after += 1
        is_linked = self._is_name(at - 1) or tree.forms[at - 1] in lists["name_particles"]
        if not is_linked or not self._is_name(after):
            return False
        if form in (",", "."):
            return self._is_legal_form(after)
        is_one_entity = tree.doc[at].ent_iob_ == tree.doc[after].ent_iob_ == "I"
        if form in _POSSESSIVES:
            # "Japan's Nippon Steel" needs no Japan, but "Egypt's Supply Ministry" does.
            rest = tree.forms[after : after + 3]
            is_place = country_named(tree.forms[at - 1], self._words)
            return not lists["institutions"].isdisjoint(rest) or (is_one_entity and not is_place)
        if form in ("of", "for", "für", *lists["of"]):
            is_institution = tree.forms[at - 1] in lists["institutions"]
            return is_institution or (is_one_entity and not self._is_legal_form(at - 1))
        return form in ("&", "-", "/", "+", *lists["and"], *lists["name_particles"])

    def _run_ending(self, core: range) -> range | None:
        """Return the name at the end of a phrase: "Heineken" in "Dutch brewer Heineken"."""
        tree, start = self._tree, core[-1]
        is_possessive = tree.forms[start] in _POSSESSIVES and len(core) > 1
        if not self._is_name(start := start - is_possessive):
            return None
        while start > core.start and (self._is_name(start - 1) or self._links(start - 1)):
            # A title such as "President" is no part of a person's name.
            is_title = tree.entities[start] in _PERSONS and not tree.entities[start - 1]
            if is_title and not self._links(start - 1) and not self._is_legal_form(core[-1]):
                break
            start -= 1
        return range(start, core.stop)

    def _apposition(self, core: range, end: int) -> range | None:
        """Return the name in "its rival, Bolt Inc"."""
        tree = self._tree
        if core.stop + 1 >= end or tree.forms[core.stop] not in _OPENINGS:
            return None
        after = self._core(core.stop + 1, end)
        is_next = after and all(tree.forms[at] in _OPENINGS for at in range(core.stop, after.start))
        return self._run_ending(after) if is_next and tree.pos[after.start] != "PRON" else None

    def _with_conjuncts(self, run: range, end: int) -> range:
        """Return all of "Egypt, Jordan and Iraq", so that nothing is credited to the first."""
        tree, stop = self._tree, run.stop
        if stop < end and (closing := _BRACKETS.get(tree.forms[stop])) in tree.forms[stop:end]:
            after = tree.forms.index(closing, stop) + 1  # "Norbank (NOR) and Westbank"
            if after + 1 < end and tree.forms[after] in self._lists["and"]:
                return range(run.start, self._core(after + 1, end).stop)
        while stop + 1 < min(end, run.start + _MAX_WORDS) and tree.forms[stop] == ",":
            core = self._core(stop + 1, end)
            if not core or self._run_ending(core) != core:
                break
            if not self._lists["and"].isdisjoint(tree.forms[stop : core.stop]):
                return range(run.start, core.stop)
            stop = core.stop
        return run

    def _text(self, run: range) -> str:
        text = " ".join(self._tree.doc[run.start : run.stop].text.split())
        return _ASIDE.sub("", text).replace("\u2019", "'")

    @cached_property
    def _mentions(self) -> dict[str, list[range]]:
        """The names of the whole text, by their keys."""
        found = defaultdict[str, list[range]](list)
        stop = 0
        for start, shape in enumerate(self._tree.shapes):
            if start >= stop and "X" in shape and self._is_name(start):
                stop, end = start + 1, min(start + _MAX_WORDS, len(self._tree))
                while stop < end and self._goes_on(stop):
                    stop += 1
                core = range(start + (self._tree.forms[start] == "the"), stop)
                if core and (run := self._run_ending(core)):
                    found[name_key(self._text(run))].append(run)
        return dict(found)

    def _goes_on(self, at: int) -> bool:
        return not self._tree.doc[at].is_sent_start and (self._is_name(at) or self._links(at))

    @cached_property
    def _by_short_form(self) -> dict[str, set[str]]:
        """The keys of the text's names, by their initials and by the keys of their short forms."""
        found = defaultdict[str, set[str]](set)
        for key, runs in self._mentions.items():
            for run in (run for run in runs if len(run) > 1):
                text = self._text(run)
                shorter = map(name_key, self._short_forms(text, run))
                for short in (*self._acronyms(text, run), *shorter):
                    found[short].add(key)
        return dict(found)

    def _acronyms(self, text: str, run: range) -> set[str]:
        """Return a name's initials, and the acronym that the text puts beside it."""
        tree, found = self._tree, set(initials_of(text))
        first, _, rest = text.partition(" ")
        if acronym_of(first):  # "U.S. Central Intelligence Agency"
            found |= initials_of(rest)
        if run.stop + 2 < len(tree) and (given := acronym_of(tree.doc[run.stop + 1].text)):
            marks = tree.forms[run.stop] + tree.forms[run.stop + 2]
            # "the U.S. Agriculture Department, USDA, said"
            is_anagram = any(sorted(given) == sorted(letters) for letters in found)
            if (marks == "()" and given[0] in text) or (marks == ",," and is_anagram):
                found.add(given)
        return found

    def _short_forms(self, text: str, run: range) -> list[str]:
        """Return what a name may be called later: a surname, or the first words of a firm's."""
        parts = without_legal_form(text).split()
        if not self._lists["and"].isdisjoint(parts):
            return []
        is_firm = self._is_legal_form(run[-1]) or parts[-1].lower() in self._lists["firm_nouns"]
        if not is_firm:
            return parts[1:][-1:] if self._tree.entities[run[-1]] in _PERSONS else []
        # "Texaco Canada Inc" is not Texaco.
        if any(country_named(part, self._words) for part in parts[1:]):
            return []
        return [" ".join(parts[:count]) for count in range(1, len(parts))]

    def _spelled_out(self, text: str, run: range) -> str | None:
        """Return the only name of the text that has an acronym's letters."""
        letters = acronym_of(text)
        # The parser saw a headline's "IMF" as "Imf".
        if not letters and 2 < len(text) < 6 and self._is_in_headline(run):
            letters = acronym_of(text.upper())
        return self._only(self._by_short_form.get(letters, set())) if letters else None

    def _longer(self, text: str, run: range) -> str | None:
        """Return the only name of the text of which this is a short form."""
        key, tree = name_key(text), self._tree
        if self._is_legal_form(run[-1]) or self._is_only_mention(run):
            return None
        if any(self._is_legal_form(own[-1]) for own in self._mentions.get(key, [run])):
            return None
        is_place = tree.entities[run[-1]] in _PLACES and not self._is_in_headline(run)
        return None if is_place else self._only(self._by_short_form.get(key, set()))

    def _is_only_mention(self, run: range) -> bool:
        """Return whether a name's first word stands nowhere else, which saves finding all names."""
        return self._counts[self._tree.forms[run.start]] == 1

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._tree.forms)

    def _is_in_headline(self, run: range) -> bool:
        return run.start < self._headline_end

    @cached_property
    def _headline_end(self) -> int:
        end = self._tree.doc[0].sent.end
        return (
            0
            if any(form.endswith(".") for form in self._tree.forms[max(end - 2, 0) : end])
            else end
        )

    def _only(self, keys: set[str]) -> str | None:
        return self._text(self._mentions[next(iter(keys))][-1]) if len(keys) == 1 else None

    def _best_spelling(self, text: str) -> str:
        """Return the first spelling of a name outside the headline, whose capitals say nothing."""
        runs = self._mentions.get(name_key(text), [])
        best = next((run for run in runs[:2] if not self._is_in_headline(run)), None)
        return self._text(best) if best else text
