"""Units of measure, under the names that Pint has for them."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from .words import Tokens, Words

if TYPE_CHECKING:
    from pint import UnitRegistry

# Pint finds a unit in almost any word: "pct" is a picocarat. So it is asked only about these.
_SYMBOL = re.compile(
    r"[kMGTmµμncd]?(?:m|g|[lL]|Wh?|J|Pa|Hz|V|B|bit|mol|cal)|[kMG]t|[mµμn]s|mA|mAh|psi|Btu|rpm|cc"
)
_PREFIX = re.compile("kilo|mega|giga|tera|peta|he[ck]to|de[cz]i|[cz]enti|milli|mi[ck]ro|nano|pico")
_ENGLISH_PREFIXES = {"hekto": "hecto", "dezi": "deci", "zenti": "centi", "mikro": "micro"}
_POWERS = {"2": "square", "²": "square", "3": "cubic", "³": "cubic"}
_LENGTHS = ("meter", "foot", "inch", "yard", "mile")


def unit_at(tokens: Tokens, at: int, words: Words) -> tuple[str, int] | None:
    """Return the unit that begins at a token and the position after it, or None."""
    key = tokens.key(at)
    for power in ("square", "cubic"):
        for word in words.lists[power]:
            if key == word and (base := _plain_unit(tokens, tokens.past_hyphen(at + 1), words)):
                return f"{power} {base[0]}", base[1]
            # German writes them as one word.
            if key.startswith(word) and (name := _spelled(key.removeprefix(word), words)):
                return f"{power} {name}", at + 1
    found = _plain_unit(tokens, at, words)
    if found and found[0].endswith(_LENGTHS) and tokens.is_glued(end := found[1]):
        return (f"{_POWERS[k]} {found[0]}", end + 1) if (k := tokens.key(end)) in _POWERS else found
    return found


def _plain_unit(tokens: Tokens, at: int, words: Words) -> tuple[str, int] | None:
    if at >= len(tokens):
        return None
    symbol = tokens[at].text.removesuffix(".")
    key = tokens[at].key
    if (
        _PREFIX.fullmatch(key)
        and tokens.key(at + 1)
        and (name := _spelled(key + tokens.key(at + 1), words))
    ):
        at += 1  # "kilo watt"
    # Letter case tells MT, the trade's tonne, from Mt.
    elif symbol != "Mt" and (found := words.units.at(tokens, at)):
        return found
    else:
        name = _named(symbol) if _SYMBOL.fullmatch(symbol) else _spelled(key, words)
    if name is None:
        return None
    after = tokens.past_hyphen(at + 1)
    if name.endswith("watt") and words.units.get(tokens.key(after)) == "hour":
        return f"{name}_hour", after + 1
    return name, at + 1


def _spelled(word: str, words: Words) -> str | None:
    """Return the unit that one word spells, with any metric prefix."""
    if name := words.units.get(word):
        return name
    prefix = _PREFIX.match(word)
    if prefix and len(rest := word[prefix.end() :]) > 2 and (name := words.units.get(rest)):
        return _ENGLISH_PREFIXES.get(prefix[0], prefix[0]) + name
    return None


@lru_cache(maxsize=1000)
def _named(symbol: str) -> str:
    if symbol == "kt":  # Pint's first reading is the knot.
        return "kilotonne"
    return _registry().get_name(symbol).replace("metric_ton", "tonne")


@cache
def _registry() -> "UnitRegistry":
    from pint import UnitRegistry

    return UnitRegistry()
