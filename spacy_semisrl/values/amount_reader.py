"""The one amount that a filler comes to, or none if anything casts doubt on it."""

import unicodedata
from dataclasses import replace

from .amounts import MONEY, NUMBER, PERCENT, QUANTITY, Amount, AmountGrammar
from .numbers import number_at, ordinal
from .words import Tokens, Words

_YEARS = range(1900, 2100)


class AmountReader:
    """Reads the amounts of a filler.

    Args:
        text: The filler, with any words around it that may complete an amount. A role's span may
            end at "1.5 billion" where the text goes on with "dlrs".
        words: The words of its language.
        wanted: The role's type, which decides what "pounds" and "5m" are.
        filler: The offsets of the filler in `text`. By default, it is all of it.

    Attributes:
        amounts: Those that lie in the filler, wholly or in part.
    """

    def __init__(
        self, text: str, words: Words, wanted: str, filler: tuple[int, int] | None = None
    ) -> None:
        self.tokens = tokens = Tokens(text)
        self._words, self._lists, self._wanted = words, words.lists, wanted
        start, end = filler or (0, len(text))
        first = sum(token.end <= start for token in tokens)
        self._end = sum(token.start < end for token in tokens)
        self._first = first
        self._grammar = AmountGrammar(tokens, words, wanted, self._end)
        self._is_doubtful = False
        self.amounts: list[Amount] = []
        at = 0
        while at < self._end:
            if amount := self._grammar.amount_at(at):
                if amount.end > first and not self._is_label(amount):
                    self.amounts.append(amount)
                at = amount.end
            else:
                self._is_doubtful |= at >= first and self._may_belong_to_number(at)
                at += 1

    def amount(self) -> Amount | None:
        """Return the filler's one amount of the wanted type, or None if it has none or several."""
        found = self.amounts[:1] + [a for a in self.amounts[1:] if not self._is_aside(a)]
        if self._wanted in (MONEY, PERCENT) and any(a.kind == self._wanted for a in found):
            found = [a for a in found if self._may_be_wanted(a)]
        if len(found) == 2 and (part := self._part_of_whole(*found)):
            found = [part]
        if len(found) != 1 or self._is_doubtful or self._grammar.is_doubtful:
            return None
        (amount,) = found
        if not self._words.is_listed and self.tokens.key(amount.end).isalpha():
            return None  # The next word may be a multiplier.
        if amount.kind == NUMBER and self._wanted in (MONEY, PERCENT):
            return self._without_unit(amount)
        is_right = amount.kind == self._wanted or {amount.kind, self._wanted} == {NUMBER, QUANTITY}
        return amount if is_right else None

    def counts_a_noun(self, amount: Amount) -> bool:
        """Return whether a word follows an amount that may be what it counts."""
        return self._grammar.is_noun(amount.end)

    def leaves_out_unit(self, amount: Amount) -> bool:
        """Return whether the filler goes on after an amount, with what may be an unknown unit."""
        key = self.tokens.key(amount.end)
        return amount.end < self._end and key not in {*".,;:)", *self._lists["function_words"]}

    def _may_be_wanted(self, amount: Amount) -> bool:
        """Return whether an amount is of the wanted kind, or may have left out its unit."""
        is_bare = amount.kind == NUMBER and not (
            self.counts_a_noun(amount) or self._is_year(amount)
        )
        # "one fifty five dollars" is one number, though not one that can be read.
        touches = (a.end == amount.start or a.start == amount.end for a in self.amounts)
        is_rest = amount.kind == NUMBER and not self._is_year(amount) and any(touches)
        return is_bare or is_rest or amount.kind == self._wanted

    def _without_unit(self, amount: Amount) -> Amount | None:
        """Return a bare number as money or as a percentage, if it can be nothing else."""
        number, is_in_filler = amount.number, amount.end < self._end
        if self._wanted == PERCENT and number.is_share:
            return replace(amount.times(100), unit="%")
        if (is_in_filler and self.counts_a_noun(amount)) or number.is_share:
            return None
        if self._wanted == MONEY:
            # The word before it may be a currency that is not known.
            before = self.tokens[amount.start - 1].text if amount.start > self._first else ""
            is_doubtful = before.isupper() or self._is_year(amount) or self.counts_a_noun(amount)
            return None if is_doubtful else amount
        # "to 8 from 9 pct". But 1/2 or 0.5 may be a half.
        return replace(amount, unit="%") if 1 <= number.value <= 100 else None

    def _is_aside(self, amount: Amount) -> bool:
        """Return whether a later amount only says the first again, or describes what it measures.

        Examples are "(80 mln dlrs)", ", or $25 a share" and "of 1986 wheat".
        """
        first = self.amounts[0]
        between = [token.key for token in self.tokens[first.end : amount.start]]
        if between.count("(") > between.count(")"):
            return True
        if not self._lists["or"].isdisjoint(between):
            return (amount.unit, amount.per) != (first.unit, first.per)
        is_added = "," in between or not self._lists["and"].isdisjoint(between)
        is_minor = amount.kind in (NUMBER, PERCENT) and first.kind in (QUANTITY, MONEY)
        return is_minor and amount.kind != self._wanted and bool(between) and not is_added

    def _part_of_whole(self, part: Amount, whole: Amount) -> Amount | None:
        """Return the first amount of "200 of its 1,500 workers", with the unit of the second."""
        is_part = part.kind == NUMBER and 1 <= part.number.value < whole.number.value
        if is_part and self.tokens.key(part.end) in self._lists["of"]:
            return replace(whole, number=part.number, high=part.high)
        return None

    def _is_label(self, amount: Amount) -> bool:
        """Return whether a number names something, as in "No. 2", "B747" and "3rd"."""
        tokens, start = self.tokens, amount.start
        before = start - 1 - (tokens.key(start - 1) == "-" and tokens.is_glued(start))
        if tokens.is_glued(before + 1) and tokens[before].is_word and amount.kind != MONEY:
            return True
        if amount.kind != NUMBER:
            return False
        is_glued = tokens.is_glued(amount.end) and tokens[amount.end].is_word
        return is_glued or tokens.key(start - 1) in self._lists["labels"]

    def _may_belong_to_number(self, at: int) -> bool:
        """Return whether a token that was not read may change an amount, as in "10^3" or "- 5"."""
        tokens, words, key = self.tokens, self._words, self.tokens.key(at)
        if tokens.is_numeric(at) or (key in words.multipliers and len(key) > 2):
            return True
        if key in self._lists["point"]:
            return number_at(tokens, at + 1, words) is not None and tokens.key(at + 1).isalpha()
        if key.isalpha():
            # "a hundred trillionths", "two and a thirtieth"
            last = self.amounts[-1] if self.amounts else None
            links = {"-", *self._lists["and"], *self._lists["articles"]}
            if not last or last.kind != NUMBER or {t.key for t in tokens[last.end : at]} - links:
                return False
            is_rank = ordinal(key.removesuffix("s"), words.language) or key.endswith("lionths")
            is_last = not self._grammar.is_noun(at + 1)
            is_part = key in words.fractions or any(part in key for part in self._lists["hundreds"])
            return is_part or bool(is_rank and is_last)
        is_after = bool(self.amounts) and at == self.amounts[-1].end
        is_before = tokens.is_numeric(at + 1)
        is_operator = key in "+^*\u00d7" and tokens.is_glued(at)
        is_currency = unicodedata.category(key[0]) == "Sc" and (is_before or is_after)
        return (
            is_currency
            or (is_operator and is_before)
            or (key == "-" and is_before and not at)
            or key == "^"
        )

    def _is_year(self, amount: Amount) -> bool:
        key = self.tokens.key(amount.start)
        return key.isdecimal() and amount.end == amount.start + 1 and int(key) in _YEARS
