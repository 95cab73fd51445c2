"""Giving roles the values of their types, and keeping fillers of another kind out of them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import islice

from spacy.tokens import Doc, Span

from ..data.definitions import OwnDefinitions
from ..data.frames import Frame, Role
from ..syntax.examples import TrainingExample
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError
from ..values.amount_reader import AmountReader
from ..values.amounts import AMOUNT_TYPES, MONEY, NUMBER, PERCENT, QUANTITY, Amount
from ..values.currencies import currencies_of
from ..values.dates import has_date_word, is_date, read_date
from ..values.names import Aliases
from ..values.periods import record_date
from ..values.words import words_of
from .role_names import NameFinder
from .tense import direction_at

# The key of a record, and of `Doc.user_data`, that says when the text was written
DATE_KEY = "date"

_NAMED_ENTITIES = ("PERSON", "PER", "ORG", "GPE", "LOC")
# How many words beyond a filler may complete its amount
_MAX_CONTEXT = 8
# A longer filler is a clause, and has no value.
_MAX_CHARACTERS = 400


def date_of(doc: Doc) -> date | None:
    """Return the day on which a Doc's text was written, or None if it has no date."""
    given = doc.user_data.get(DATE_KEY)
    if is_missing(given):
        return None
    if (day := record_date(given, doc.lang_)) is None:
        raise SemisrlError(
            f"doc.user_data[{DATE_KEY!r}] is {given!r}, which names no day or may be either of "
            "two; write it as 1987-03-04"
        )
    return day


def is_missing(given: object) -> bool:
    """Return whether a date is empty, as None, "" and pandas's NaN and NaT are."""
    return str(given).strip() in ("", "None", "nan", "NaT", "<NA>")


class ValueReader:
    """Reads the values of the roles that some definitions give a type.

    Attributes:
        types: The types that some role has.
    """

    def __init__(self, definitions: OwnDefinitions | None) -> None:
        self._types = {
            (name, role): kind
            for name, frame in (definitions or {}).items()
            for role, kind in frame.role_types.items()
            if kind != "text"
        }
        self._untyped = {
            name: [role for role in frame.roles if (name, role) not in self._types]
            for name, frame in (definitions or {}).items()
        }
        self.types = set(self._types.values())
        self._aliases = Aliases(definitions.aliases if definitions else {})

    def with_values(self, tree: DependencyTree, frames: Iterable[Frame]) -> list[Frame]:
        """Return a tree's frames with their values, and without predicted fillers of a wrong kind.

        The frames need their statuses and referents. A value that a role has already stays.
        """
        if not self._types:
            return list(frames)
        fillers = _Fillers(tree, self._aliases)

        def roles_of(frame: Frame) -> Iterator[Role]:
            untyped = self._untyped.get(frame.name, [])
            is_free = len(untyped) == 1 and all(role.name != untyped[0] for role in frame.roles)
            for role in frame.roles:
                kind = self._types.get((frame.name, role.name))
                if kind is None or not role.spans or role.value is not None:
                    yield role
                    continue
                read = fillers.with_value(role, kind, frame.status)
                if role.score is None or not fillers.is_of_another_kind(read, kind):
                    yield read
                elif kind == QUANTITY and is_free and fillers.names_goods(read):
                    # Seeds of "bought 5 tonnes of wheat" teach that the object is the quantity.
                    is_free = False
                    yield replace(role, name=untyped[0])

        return [replace(frame, roles=tuple(roles_of(frame))) for frame in frames]

    def check_seeds(self, seeds: Iterable[TrainingExample], diagnostics: Diagnostics) -> None:
        """Report the fillers that their types would keep out, had they been predicted."""
        for seed in seeds if self._types else ():
            if seed.teacher:
                continue
            fillers = _Fillers(seed.tree, self._aliases)
            for role in seed.frame.roles:
                kind = self._types.get((seed.frame.name, role.name))
                if not kind or not role.spans:
                    continue
                read = fillers.with_value(role, kind, None) if kind in AMOUNT_TYPES else role
                if fillers.is_of_another_kind(read, kind):
                    diagnostics.add(
                        "Fillers that are not of their role's type, so that their like will never "
                        "be found (mend the seed, or give the role the type text)",
                        seed.origin,
                        f"{role.name} has the type {kind}, but is {quote(_text(role))}",
                    )


class _Fillers:
    """Reads the fillers of one tree."""

    def __init__(self, tree: DependencyTree, aliases: Aliases) -> None:
        self._tree = tree
        self._words = words_of(tree.doc.lang_)
        self._names = NameFinder(tree, self._words, aliases)

    def with_value(self, role: Role, kind: str, status: str | None) -> Role:
        """Return a role with the value and the unit that it has as a type, if any."""
        if kind == "name":
            return replace(
                role, value=self._names.name(role.referent or role.span or role.spans[0])
            )
        if len(text := _text(role)) > _MAX_CHARACTERS:
            return role
        if kind == "date":
            direction = direction_at(self._tree, self._head(role), status, self._words)
            return replace(role, value=read_date(text, self._words, self._today, direction))
        window = self._window(role.spans[0]) if len(role.spans) == 1 else None
        if window is None:
            reader = AmountReader(text, self._words, kind)
        else:
            start = role.spans[0].start_char - window.start_char
            reader = AmountReader(window.text, self._words, kind, (start, start + len(text)))
        amount = reader.amount()
        if amount is None or is_date(text, self._words):  # "from April 7" is not 7%.
            return role
        unit = amount.unit
        if amount.kind == MONEY and unit:
            unit = self._currency(unit, amount)
        elif amount.kind == NUMBER and kind == QUANTITY:
            if self._has_only_codes(role):
                return role
            if window and reader.counts_a_noun(amount):
                unit = self._counted(window, reader.tokens[amount.end].start)
            if unit is None and reader.leaves_out_unit(amount):
                return role
        unit = f"{unit}/{amount.per}" if amount.per else unit
        return replace(role, value=amount.value, unit=unit)

    def is_of_another_kind(self, role: Role, kind: str) -> bool:
        """Return whether a filler is plainly what its type is not.

        "An undisclosed sum" and "the company" are of no kind, and may fill any role.
        """
        tree, text = self._tree, _text(role)
        is_bare = kind in AMOUNT_TYPES and role.unit is None
        if len(text) > _MAX_CHARACTERS or (
            role.value is not None and kind != "name" and not is_bare
        ):
            return False
        words = _tokens(role)
        is_named = any(tree.entities[at] in _NAMED_ENTITIES for at in words)
        if kind == "name" and is_named:
            return False
        if is_date(text, self._words):
            return kind != "date"
        reader = AmountReader(text, self._words, kind)
        if kind == "name":
            # "$2 billion Acme" and "a $5 million fund" are more than amounts.
            return any(a.unit and a.end == len(reader.tokens) for a in reader.amounts[:1])
        if kind == QUANTITY and self.names_goods(role):
            return True
        if kind == "date" and self._is_timeless(role, reader.amounts):
            return True
        if reader.amounts:
            return not any(_may_be(amount, kind) for amount in reader.amounts)
        content = [at for at in words if tree.pos[at] not in ("ADP", "DET", "PUNCT")]
        is_only_name = all(tree.entities[at] in _NAMED_ENTITIES for at in content)
        return is_named and is_only_name and tree.pos[content[-1]] == "PROPN" if content else False

    def names_goods(self, role: Role) -> bool:
        """Return whether a filler says what, and not how much: "U.S. wheat", "some wheat"."""
        tree, words, head = self._tree, self._words, self._head(role)
        if role.value is not None or tree.word_class(head) != "n" or tree.pos[head] == "PRON":
            return False
        tokens, measures = _tokens(role), words.lists["measures"] | words.lists["vague"]
        if any(
            {tree.forms[at], tree.lemmas[at]} & measures or words.units.get(tree.forms[at])
            for at in tokens
        ) or is_date(text := _text(role), words):
            return False
        has_amount = AmountReader(text, words, QUANTITY).amounts and not self._has_only_codes(role)
        is_name = all(tree.entities[at] in _NAMED_ENTITIES for at in tokens)
        return words.is_listed and not has_amount and not (is_name and not text.isupper())

    def _has_only_codes(self, role: Role) -> bool:
        """Return whether each number of a filler belongs to the name before it: "Boeing 747"."""
        tree, tokens = self._tree, _tokens(role)
        numbers = [at for at in tokens if tree.doc[at].like_num]
        return bool(numbers) and all(
            at > tokens[0] and tree.pos[at - 1] == "PROPN" and tree.forms[at].isdecimal()
            for at in numbers
        )

    def _is_timeless(self, role: Role, amounts: list[Amount]) -> bool:
        """Return whether a filler does not say when: "Spanish ports", or "a [one-day] strike"."""
        tree, tokens, head = self._tree, _tokens(role), self._head(role)
        if amounts:
            return amounts[0].is_duration and tree.types[head] in ("attribute", "compound")
        return (
            self._words.is_listed
            and tree.word_class(head) == "n"
            and not any(tree.entities[at] in ("DATE", "TIME", "EVENT") for at in tokens)
            and not has_date_word(_text(role), self._words)
            and self._words.lists["time_markers"].isdisjoint(
                tree.forms[max(tokens[0] - 1, 0) : head]
            )
        )

    @cached_property
    def _today(self) -> date | None:
        return date_of(self._tree.source)

    @cached_property
    def _named_currencies(self) -> set[str]:
        tree, currencies = self._tree, currencies_of(self._words)
        last_words = set(filter(currencies.may_end_name, set(tree.forms)))
        phrases = (
            tree.doc[max(at - 3, 0) : at + 1].text
            for at, form in enumerate(tree.forms)
            if form in last_words
        )
        return currencies.named_in("; ".join(phrases))

    def _currency(self, name: str, amount: Amount) -> str:
        if not name.islower():
            return name
        # Beside "C$5 million", a plain "$" is still the American one.
        named = set() if amount.has_sign and name == "dollar" else self._named_currencies
        return currencies_of(self._words).meant(name, named)

    def _head(self, role: Role) -> int:
        return self._tree.top(_tokens(role))

    def _window(self, filler: Span) -> Span:
        """Return a filler with the words of its sentence that may belong to its amount."""
        doc, start, end = filler.doc, filler.start, filler.end
        while start > max(filler.start - _MAX_CONTEXT, 0) and not doc[start].is_sent_start:
            before = doc[start - 1]
            # "29.9 [mln tonnes]", "7 [1/2 pct]"
            word = doc[start].lower_
            is_rest = "/" in word or word[0] == "-" or word in self._words.multipliers
            is_cut = before.like_num and is_rest
            is_cue = before.lower_ in self._words.lists["vague"]
            if before.whitespace_ and not (before.is_currency or is_cut or is_cue):
                break
            start -= 1
        while end < min(filler.end + _MAX_CONTEXT, len(doc)) and not doc[end].is_sent_start:
            end += 1
        return doc[start:end]

    def _counted(self, window: Span, offset: int) -> str | None:
        """Return the noun that a number counts: "worker" for "200 temporary workers".

        `offset` is where the first word after the number begins in the window.
        """
        tree = self._tree
        after = next(t.i for t in window if t.idx + len(t) > window.start_char + offset)
        governors = islice(tree.ancestors(max(after - 1, 0)), _MAX_CONTEXT)
        for word in (next((above for above in governors if above >= after), after), after):
            if tree.word_class(word) == "n" and tree.forms[word].isalpha() and word < window.end:
                return tree.doc[word].lemma_ or tree.forms[word]
        return None


def _may_be(amount: Amount, kind: str) -> bool:
    """Return whether an amount may fill a role of a type, though perhaps with no value."""
    if kind == "date":
        return amount.kind == NUMBER or amount.is_duration
    if kind in (MONEY, PERCENT):
        return amount.kind in (kind, NUMBER)
    return amount.kind in (NUMBER, QUANTITY)


def _tokens(role: Role) -> list[int]:
    return [at for span in role.spans for at in range(span.start, span.end)]


def _text(role: Role) -> str:
    return " ".join(span.text for span in role.spans)
