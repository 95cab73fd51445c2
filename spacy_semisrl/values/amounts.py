"""Amounts: a number or a range with its currency, unit or per cent sign."""

import unicodedata
from dataclasses import dataclass, replace
from fractions import Fraction

from ..data.frames import Value
from .currencies import Currency, currencies_of
from .numbers import Number, number_at, ordinal, past_linking_words, plain_number
from .units import unit_at
from .words import Tokens, Words

AMOUNT_TYPES = NUMBER, QUANTITY, MONEY, PERCENT = "number", "quantity", "money", "percent"
_TIME_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_YEARS = range(1900, 2100)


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
        self._currencies = currencies_of(words)
        start, end = filler or (0, len(text))
        first = sum(token.end <= start for token in tokens)
        self._end = sum(token.start < end for token in tokens)
        self._is_doubtful = False
        self.amounts: list[Amount] = []
        at = 0
        while at < self._end:
            if amount := self._range(at):
                if amount.end > first and not self._is_label(amount):
                    self.amounts.append(amount)
                at = amount.end
            else:
                self._is_doubtful |= at >= first and self._may_belong_to_number(at)
                at += 1

    def amount(self) -> Amount | None:
        """Return the filler's one amount of the wanted type, or None if it has none or several."""
        found = self.amounts[:1] + [a for a in self.amounts[1:] if not self._is_aside(a)]
        if self._wanted in (MONEY, PERCENT):
            found = [a for a in found if self._may_be_wanted(a)] or found
        if len(found) == 2 and (part := self._part_of_whole(*found)):
            found = [part]
        if len(found) != 1 or self._is_doubtful:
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
        word = self.tokens.key(self.tokens.past_hyphen(amount.end))
        return word.isalpha() and word not in self._lists["function_words"]

    def leaves_out_unit(self, amount: Amount) -> bool:
        """Return whether the filler goes on after an amount, with what may be an unknown unit."""
        key = self.tokens.key(amount.end)
        return amount.end < self._end and key not in {*".,;:)", *self._lists["function_words"]}

    def _may_be_wanted(self, amount: Amount) -> bool:
        """Return whether an amount is of the wanted kind, or may have left out its unit."""
        is_bare = amount.kind == NUMBER and not (
            self.counts_a_noun(amount) or self._is_year(amount)
        )
        return is_bare or amount.kind == self._wanted

    def _without_unit(self, amount: Amount) -> Amount | None:
        """Return a bare number as money or as a percentage, if it can be nothing else."""
        number, is_in_filler = amount.number, amount.end < self._end
        if self._wanted == PERCENT and number.is_share:
            return replace(amount.times(100), unit="%")
        if (is_in_filler and self.counts_a_noun(amount)) or number.is_share:
            return None
        if self._wanted == MONEY:
            return None if self._is_year(amount) or self.counts_a_noun(amount) else amount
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
        if _is_numeric(key) or (key in words.multipliers and len(key) > 2):
            return True
        is_after = bool(self.amounts) and at == tokens.past_hyphen(self.amounts[-1].end)
        if key.isalpha():
            is_part = key in words.fractions or any(part in key for part in self._lists["hundreds"])
            is_rank = tokens.key(at - 1) == "-" and ordinal(key, words.language)
            return is_after and self.amounts[-1].kind == NUMBER and bool(is_part or is_rank)
        is_before = _is_numeric(tokens.key(at + 1))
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

    def _range(self, at: int) -> Amount | None:
        """Return the range that begins at a token, or else the single amount."""
        tokens, lists = self.tokens, self._lists
        is_between = not lists["between"].isdisjoint(map(tokens.key, (at - 1, at - 2)))
        low = self._single(at, joins_and=not is_between)
        if low is None:
            return None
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
        self._is_doubtful |= tokens.key(high.end) == link == "-" and high.kind == NUMBER  # 1-800-55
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
            self._is_doubtful = True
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
            known = self._currencies.at(tokens, at)
            return known if known and known.end == at + 2 else Currency("other dollar", at + 2)
        found = self._currencies.at(tokens, at)
        return found if found and found.size == 1 and len(tokens.key(found.end - 1)) <= 3 else None

    def _article(self, at: int) -> Number | None:
        """Return 1 for the article of "a tonne" or "einen Euro"."""
        tokens = self.tokens
        if tokens.key(at) not in self._lists["articles"] or not tokens.key(at + 1).isalpha():
            return None
        unit = self._words.units.at(tokens, at + 1) or self._words.percentages.at(tokens, at + 1)
        end = unit[1] if unit else (found := self._currencies.at(tokens, at + 1)) and found.end
        # "a dollar loan" has no amount, and "a year" after another amount is its rate.
        is_alone = (
            end and not self.amounts and (end >= self._end or tokens.key(end) in self._lists["of"])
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
        is_count = self._wanted == NUMBER or after.endswith("s") or after == "people"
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
        self._is_doubtful |= is_open or key in ("b", "k", "tn")
        return number

    def _with_unit(self, number: Number, start: int, before: Currency | None) -> Amount:
        tokens, words = self.tokens, self._words
        if tokens.key(number.end) == "+" and not _is_numeric(tokens.key(number.end + 1)):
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
        is_next_ones = tokens.is_glued(found.end) and _is_numeric(tokens.key(found.end))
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
        if link in lists["each"] and not self.counts_a_noun(replace(amount, end=at + 1)):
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


def _is_numeric(key: str) -> bool:
    return key[-1:].isnumeric()
