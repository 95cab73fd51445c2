"""The table's columns of values, which can be completed only once all rows are known."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from ...data.records import RoleAnnotation
from ...values.names import TableNames, is_name
from .columns import FILLER_SEPARATOR, MAX, MIN, UNIT, VALUE, VALUE_DETAILS


class ValueColumns:
    """Collects the roles' values, so that a name has one form and a column one type."""

    def __init__(self) -> None:
        self._details = defaultdict[str, set[str]](set)
        self._names = TableNames()

    def add(self, role: str, fillers: Iterable[tuple[RoleAnnotation, str]]) -> dict[str, Any]:
        """Note a role's fillers and their words, and return what `cells` needs to know of them."""
        values, units = [], set()
        for filler, words in fillers:
            values.append(filler.value)
            units.add(filler.unit)
            if is_name(filler.value):
                self._names.add(role, filler.value, words)
            if isinstance(filler.value, tuple):
                self._details[role].update(VALUE_DETAILS)
            elif filler.value is not None:
                self._details[role].update(
                    [VALUE] if isinstance(filler.value, str) else [VALUE, UNIT]
                )
        known = [value for value in dict.fromkeys(values) if value is not None]
        if known and all(isinstance(value, str) for value in known):
            return {VALUE: known}
        # Of several amounts, neither one nor their sum is surely meant.
        if len(known) != 1 or len(units) != 1:
            return {}
        low, high = known[0] if isinstance(known[0], tuple) else known * 2
        return {VALUE: low if low == high else None, UNIT: units.pop(), MIN: low, MAX: high}

    def headings(self, roles: Iterable[str], taken: Collection[str]) -> dict[tuple[str, str], str]:
        """Return the heading for each role and detail. One that is `taken` gets an underscore."""
        return {
            (role, detail): role + detail + "_" * (role + detail in taken)
            for role in roles
            for detail in VALUE_DETAILS
            if detail in self._details.get(role, ())
        }

    def cells(
        self, added: dict[str, dict[str, Any]], headings: dict[tuple[str, str], str]
    ) -> dict[str, Any]:
        """Return a row's cells, from what `add` returned for each of its roles."""
        return {
            headings[role, detail]: self._joined(role, cell) if isinstance(cell, list) else cell
            for role, details in added.items()
            for detail, cell in details.items()
            if (role, detail) in headings
        }

    def _joined(self, role: str, values: list[str]) -> str:
        forms = (self._names.form(role, value) if is_name(value) else value for value in values)
        return f" {FILLER_SEPARATOR} ".join(dict.fromkeys(forms))
