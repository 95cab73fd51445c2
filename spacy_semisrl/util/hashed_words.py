"""A table that is looked up by word, but holds no word."""

from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

Value = TypeVar("Value")


class HashedWords(Generic[Value]):
    """Maps words to values by their 64-bit hashes, for what a model learns from users' text.

    Stored models depend on the hash. The entries are sorted by it, since the order in which words
    first occurred would spell out the text to one who guesses them.
    """

    def __init__(self, hashes: Iterable[int] = (), values: Iterable[Value] = ()) -> None:
        entries = zip(map(int, hashes), values, strict=True)
        self._by_hash = dict(sorted(entries, key=lambda entry: entry[0]))

    @classmethod
    def of(cls, table: "Mapping[str, Value] | HashedWords[Value]") -> "HashedWords[Value]":
        """Return a table with its words hashed, unless they are already."""
        if isinstance(table, HashedWords):
            return table
        return cls(map(hash_string, table), table.values())

    def __len__(self) -> int:
        return len(self._by_hash)

    def __contains__(self, word: str) -> bool:
        return hash_string(word) in self._by_hash

    def __getitem__(self, word: str) -> Value:
        return self._by_hash[hash_string(word)]

    def get(self, word: str, default: Value) -> Value:
        return self._by_hash.get(hash_string(word), default)

    def hashes(self) -> list[int]:
        """Return the words' hashes, which are also their keys in spaCy's StringStore."""
        return list(self._by_hash)

    def values(self) -> list[Value]:
        return list(self._by_hash.values())

    def to_state(self, dtype: Any) -> dict[str, Any]:
        """Return the hashes, and the values as an array of `dtype`."""
        hashes = np.array(self.hashes(), np.uint64)
        return {"hashes": hashes, "values": np.array(self.values(), dtype)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "HashedWords[Any]":
        """Restore what `to_state` returned."""
        return cls(state["hashes"], state["values"])
