"""Amounts: a number or a range with its currency, unit or per cent sign."""

from dataclasses import dataclass, replace
from fractions import Fraction

from ..data.frames import Value
from .currencies import Currency, currencies_of
from .numbers import Number, number_at, past_linking_words, plain_number
from .units import unit_at
from .words import Tokens, Words

AMOUNT_TYPES = NUMBER, QUANTITY, MONEY, PERCENT = "number", "quantity", "money", "percent"
_TIME_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


@dataclass(frozen=True)
class Amount:
    """An amount in a text.

    Attributes:
        kind: One of AMOUNT_TYPES. A "number" has no unit, though it may count a noun.
        number: The number, or the lower end of a range.
        start: The position of its first token.
        end: The position after its last token.
        unit: A currency as `Currency.name` has it, a unit of measure, or "%".
        per: What it is a rate of: "share" in "25 dlrs a share".
        high: The upper end of a range.
        has_sign: Whether its currency is written as a sign, such as "$".
    """

    kind: str
    number: Number
    start: int
    end: int
    unit: str | None = None
    per: str | None = None
    high: Fraction | None = None
    has_sign: bool = False

    @property
    def value(self) -> Value:
        """The number, or both ends of a range."""
        low = plain_number(self.number.value)
        return low if self.high is None else (low, plain_number(self.high))

    @property
    def is_duration(self) -> bool:
        """Whether it is a length of time."""
        return self.unit in _TIME_UNITS

    def times(self, factor: Fraction | int) -> "Amount":
        """Return the amount multiplied."""
        number = self.number._replace(value=self.number.value * factor)
        return replace(self, number=number, high=self.high and self.high * factor)


class AmountGrammar:
    """Reads the amount that begins at a token.

    Args:
        tokens: A filler, with any words around it.
        words: The words of its language.
        wanted: The role's type, which decides what "pounds" and "5m" are.
        end: The position after the filler's last token.

    Attributes:
        is_doubtful: Whether something that was read is vague or may mean two things.
    """

    def __init__(self, tokens: Tokens, words: Words, wanted: str, end: int) -> None:
        self.tokens, self._words, self._wanted, self._end = tokens, words, wanted, end
        self._lists, self._currencies = words.lists, currencies_of(words)
        self.is_doubtful = self._has_read = False

    def is_noun(self, at: int) -> bool:
        """Return whether a token may be what a number before it counts."""
        word = self.tokens.key(self.tokens.past_hyphen(at))
        return word.isalpha() and word not in self._lists["function_words"]

    def amount_at(self, at: int) -> Amount | None:
        """Return the range that begins at a token, or else the single amount."""
        tokens, lists = self.tokens, self._lists
        is_between = not lists["between"].isdisjoint(map(tokens.key, (at - 1, at - 2)))
        low = self._single(at, joins_and=not is_between)
        if low is None:
            return None
        self._has_read = True
        link = tokens.key(low.end)
        # Beyond the filler, "to" begins another role: "from 8 pct to 9 pct".
        is_linked = (
            (link == "-" and (tokens.is_glued(low.end) or low.end + 1 < self._end))
            or (is_between and link in lists["and"])
            or (low.end + 1 < self._end and link in lists["to"] | lists["or"])
        )
        high = self._single(low.end + 1) if is_linked else None
        if high is None or (low.unit and high.unit and low.unit != high.unit):
            return self._single(at) if is_between else low
        self.is_doubtful |= tokens.key(high.end) == link == "-" and high.kind == NUMBER  # 1-800-55
        start, end = low.number, high.number
        # In "20 to 30 mln", the multiplier and the cents count for both.
        scale = end.scale
        if not low.unit and scale == 1 and 1000 < end.value / (start.value or 1) <= 3000:
            scale = 1000  # "20-25,000"
        if start.scale == 1 and start.value * scale < end.value:
            start = start._replace(value=start.value * scale)
        if (low.unit is None and high.kind == MONEY) or high.unit == "percentage_point":
            start = start._replace(value=start.value * (1 if low.unit else self._size_of(high)))
        if start.value >= end.value:
            return low
        unit = high if high.unit else low
        return replace(unit, number=start, high=end.value, start=at, end=high.end, per=high.per)

    def _size_of(self, amount: Amount) -> Fraction:
        """Return what an amount's unit has multiplied its number by: a hundredth for cents."""
        at = amount.number.end
        if amount.kind == MONEY:
            currency = self._currencies.at(self.tokens, at)
            return currency.size if currency else Fraction(1)
        found = self._words.percentages.at(self.tokens, at)
        return Fraction(1, 100 if found and found[0] == "basis_point" else 1)

    def _single(self, start: int, joins_and: bool = True) -> Amount | None:
        """Return the amount that begins at a token, with its sign, its unit and any rate."""
        tokens, words = self.tokens, self._words
        is_negative = self._is_minus(start)
        at = start + is_negative
        before = self._currency_before(at)
        if before:
            is_negative |= (has_minus := tokens.key(before.end) in ("-", *self._lists["minus"]))
            at = before.end + has_minus
        number = number_at(tokens, at, words, joins_and=joins_and) or self._article(at)
        if number is None:
            return None
        if tokens.key(start - 1) in self._lists["vague"] or (
            tokens.key(start - 1) in self._lists["of"]
            and tokens.key(start - 2) in self._lists["vague"]
        ):
            self.is_doubtful = True
        amount = self._with_unit(self._with_short_multiplier(number, before), start, before)
        if amount.kind in (MONEY, QUANTITY):
            amount = self._with_rate(amount)
        return amount.times(-1) if is_negative else amount

    def _is_minus(self, at: int) -> bool:
        tokens = self.tokens
        if tokens.key(at) != "-":
            return tokens.key(at) in self._lists["minus"]
        is_opening = not tokens.is_glued(at) or tokens.key(at - 1) == "("
        is_sign = at < len(tokens) and is_opening and tokens.is_glued(at + 1)
        return is_sign and not tokens.key(at + 1).isalpha()

    def _currency_before(self, at: int) -> Currency | None:
        """Return a sign or a code that may stand before its number."""
        tokens = self.tokens
        if tokens.key(at).isalpha() and tokens.key(at + 1) == "$" and tokens.is_glued(at + 1):
            known = self._currencies.at(tokens, at)  # "C$", "MXN$"
            return Currency(known.name if known and known.size == 1 else "other dollar", at + 2)
        found = self._currencies.at(tokens, at)
        if found is None or found.size < 1:
            return None
        # A name before a number is rare: "Euro 500", but not "the dollar 5 pct".
        is_name = len(tokens.key(found.end - 1)) > 3
        return None if is_name and self._wanted != MONEY else found

    def _article(self, at: int) -> Number | None:
        """Return 1 for the article of "a tonne" or "einen Euro"."""
        tokens = self.tokens
        if tokens.key(at) not in self._lists["articles"] or not tokens.key(at + 1).isalpha():
            return None
        unit = self._words.units.at(tokens, at + 1) or self._words.percentages.at(tokens, at + 1)
        end = unit[1] if unit else (found := self._currencies.at(tokens, at + 1)) and found.end
        # "a dollar loan" has no amount, and "a year" after another amount is its rate.
        is_alone = (
            end
            and not self._has_read
            and (end >= self._end or tokens.key(end) in self._lists["of"])
        )
        return Number(Fraction(1), at + 1) if is_alone else None

    def _with_short_multiplier(self, number: Number, before: Currency | None) -> Number:
        """Return a number with the "m" or "k" after it, unless that is a unit."""
        tokens, at = self.tokens, number.end
        key = tokens.key(at)
        if key not in self._lists["short_multipliers"] or number.scale > 1:
            return number
        is_money = before or self._wanted == MONEY or self._currencies.at(tokens, at + 1)
        after = tokens.key(at + 1)
        is_count = self._wanted == NUMBER or after == "people" or self._is_plural(at + 1)
        has_unit = after.isalpha() and unit_at(tokens, at + 1, self._words)
        if (
            is_money
            or (key == "k" and tokens.is_glued(at))
            or (key == "m" and (is_count or has_unit))
        ):
            size = self._words.multipliers[key]
            return Number(number.value * size, at + 1, size)
        # "5m" may be metres or millions.
        is_open = key == "m" and tokens.is_glued(at) and not tokens.is_glued(at + 1)
        self.is_doubtful |= is_open or key in ("b", "k", "tn")
        return number

    def _is_plural(self, at: int) -> bool:
        word = self.tokens.key(at)
        return self.is_noun(at) and self._words.stem(word) != word

    def _with_unit(self, number: Number, start: int, before: Currency | None) -> Amount:
        tokens, words = self.tokens, self._words
        if tokens.key(number.end) == "+" and not tokens.is_numeric(number.end + 1):
            number = number._replace(end=number.end + 1)  # "1,250+"
        at = past_linking_words(number, tokens, words)
        if (tokens.key(at), tokens.key(at + 1)) == (",", "-"):  # "5,- Euro"
            at += 2
        percentage = None if before else words.percentages.at(tokens, at)
        if percentage and (percentage[0] != "point" or self._wanted == PERCENT):
            name, end = percentage
            amount = Amount(PERCENT, number, start, end, "%" if name == "%" else "percentage_point")
            return amount.times(Fraction(1, 100)) if name == "basis_point" else amount
        after = self._currency_after(at)
        if before:
            # The word in "$5 million Canadian dollars" says more than the sign.
            is_word = after and tokens[at].is_word and after.size == 1
            name = after.name if after and is_word and before.name.islower() else before.name
            end = after.end if after and is_word else number.end
            has_sign = not tokens[before.end - 1].is_word
            return Amount(MONEY, number, start, end, name, has_sign=has_sign)
        unit = None if after and self._wanted == MONEY else unit_at(tokens, at, words)
        if unit and not (after and after.end > unit[1]):
            return Amount(QUANTITY, number, start, unit[1], unit[0])
        if after:
            amount = Amount(MONEY, number, start, after.end, after.name).times(after.size)
            if len(tokens.key(after.end - 1)) > 3 and after.size == 1:
                return self._with_cents(amount)
            return replace(amount, has_sign=not tokens[at].is_word)
        return Amount(NUMBER, number, start, number.end)

    def _currency_after(self, at: int) -> Currency | None:
        tokens = self.tokens
        found = self._currencies.at(tokens, at, self._wanted == MONEY)
        if found is None:
            return None
        # In "in 1986 $5 million" the sign is the next number's, and "5 c" is no money.
        is_next_ones = tokens.is_glued(found.end) and tokens.is_numeric(found.end)
        is_letter = found.end == at + 1 and tokens.key(at) in ("c", "p")
        return None if is_next_ones or (is_letter and self._wanted != MONEY) else found

    def _with_cents(self, amount: Amount) -> Amount:
        """Return an amount with the rest of "3 dollars and 50 cents" or "3 Euro 50"."""
        tokens, whole = self.tokens, amount.number
        at = amount.end + (tokens.key(amount.end) in self._lists["and"])
        cents = number_at(tokens, at, self._words) if at < self._end else None
        if not cents or cents.value not in range(1, 100) or whole.scale > 1:
            return amount
        after = self._currencies.at(tokens, cents.end)
        if not (after.size < 1 if after else cents.end == self._end):
            return amount
        number = whole._replace(value=whole.value + cents.value / 100)
        return replace(amount, number=number, end=after.end if after else cents.end)

    def _with_rate(self, amount: Amount) -> Amount:
        """Return an amount with the "a share" or "per day" after it."""
        tokens, lists, at = self.tokens, self._lists, self.tokens.past_hyphen(amount.end)
        link = tokens.key(at)
        if link in lists["each"] and not self.is_noun(at + 1):
            return replace(amount, per="each", end=at + 1)
        if link not in lists["per"] | lists["articles"] | lists["each"]:
            return amount
        at = tokens.past_hyphen(at + 1)
        noun = tokens.key(at)
        if unit := unit_at(tokens, at, self._words):
            is_rate = tokens.key(unit[1]) not in lists["shifts"]
            return replace(amount, per=unit[0], end=unit[1]) if is_rate else amount
        # "per common share"
        priced = [n for n in (at, at + 1) if tokens.key(n) in lists["priced"] and noun.isalpha()]
        if priced:
            return replace(amount, per=tokens.key(priced[0]), end=priced[0] + 1)
        if link not in lists["per"] or not noun:
            return amount
        if noun.isalpha():
            return replace(amount, per=noun, end=at + 1)
        # "per 100 lbs"
        size = number_at(tokens, at, self._words)
        if size and (unit := unit_at(tokens, size.end, self._words)):
            return replace(amount, per=f"({plain_number(size.value)} {unit[0]})", end=unit[1])
        return amount
