"""Currencies by their signs, codes and names, and which one a record means by "dollars"."""

import re
from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from .words import Phrases, Tokens, Words

# ISO 4217 gives codes in X to metals and tests too. These are money.
_MONEY_IN_X = ("XAF", "XOF", "XPF", "XCD")


class Currency(NamedTuple):
    """A currency that was read.

    Attributes:
        name: Its ISO 4217 code, or a word such as "dollar" that several currencies share.
        end: The position after its last token.
        size: How much of that currency the word stands for: a hundredth for "cents".
    """

    name: str
    end: int
    size: Fraction = Fraction(1)


class Currencies:
    """The currencies of one language: those of its file, and the names in the Unicode CLDR."""

    def __init__(self, words: Words) -> None:
        from babel.numbers import get_currency_name, list_currencies

        self._words = words
        self._codes = {code for code in list_currencies() if code[0] != "X"} | {*_MONEY_IN_X}
        self._usual = dict(words.entries("usual_currencies"))
        # A name with years in brackets is that of a forerunner of today's currency.
        names = [
            (name, code)
            for code in sorted(self._codes)
            for count in (1, 2)
            if (name := get_currency_name(code, count, words.locale)) != code and "(" not in name
        ]
        own = words.entries("currencies")
        full_names = [(name, code) for name, code in names if _last_word(name) != name.lower()]
        self._names = Phrases([*full_names, *own], words.stem)
        # Of the forms of a noun, the first and so the singular stands for all.
        # "Real" counts only after "Brazilian".
        nouns = [_last_word(name) for name, _ in reversed(names)]
        self._nouns = Phrases(
            ((noun, noun) for noun in nouns if words.stem(noun) != "real"), words.stem
        )
        # The codes that share a name
        self._families = defaultdict[str, set[str]](set, yen={"JPY", "CNY"})
        for name, code in [*names, *own]:
            noun = _last_word(name)
            if code in self._codes:
                self._families[self._names.get(noun) or self._nouns.get(noun) or noun].add(code)

    def at(self, tokens: Tokens, at: int, is_expected: bool = False) -> Currency | None:
        """Return the currency that begins at a token, or None.

        Only where money `is_expected` do rare names count alone, since "won" and "sol" are words.
        """
        found = self._names.at(tokens, at)
        if found and found[0] == "AUD" and tokens.key(at) == "a" and not tokens.is_glued(at + 1):
            return None  # "a $5 fee"
        if found is None and self._is_code(tokens, at):
            return Currency(tokens[at].key.upper(), at + 1)
        if found is None and is_expected:
            found = self._nouns.at(tokens, at)
        if found is None:
            return None
        name, _, parts = found[0].partition("/")
        return Currency(name, found[1], Fraction(1, 100 if parts or name == "cent" else 1))

    def may_end_name(self, word: str) -> bool:
        """Return whether a word in lower case may be the last of a currency's name or its sign."""
        is_noun = self._names.get(word) or self._nouns.get(word)
        return bool(is_noun) or word.upper() in self._codes or "$" in word

    def named_in(self, text: str) -> set[str]:
        """Return the codes of the currencies that a text names beyond doubt."""
        tokens = Tokens(text)
        found = (self.at(tokens, at) for at in range(len(tokens)))
        return {currency.name for currency in found if currency} & self._codes

    def meant(self, name: str, named: set[str]) -> str:
        """Return the code for a word such as "francs", in a record that names some currencies.

        That is the usual currency of that name, unless the record names another, or else the only
        one that it names. If there is doubt, the word stays.
        """
        family = self._families["dollar"] | {"EUR"} if name == "cent" else self._families[name]
        possible = named & family
        if name in self._usual and possible != {"EUR"}:
            possible.add(self._usual[name])
        possible = possible or family
        if len(possible) == 1:
            return next(iter(possible))
        return "dollar" if name == "cent" else name

    def _is_code(self, tokens: Tokens, at: int) -> bool:
        key, lists = tokens.key(at), self._words.lists
        if key.upper() not in self._codes or key in lists["no_codes"]:
            return False
        is_sure = tokens[at].text.isupper() or tokens.key(at + 1) == "$"
        return is_sure or key in lists["lower_case_codes"]


@cache
def currencies_of(words: Words) -> Currencies:
    """Return the currencies of a language."""
    return Currencies(words)


def _last_word(name: str) -> str:
    return re.split(r"[\s-]", name)[-1].lower()
