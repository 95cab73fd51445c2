"""The array types that the models share."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from spacy.strings import hash_string  # type: ignore[attr-defined]

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint32]
Mask = NDArray[np.bool_]

# In an array of indexes: there is no such word or label.
NONE = -1


def hashes(strings: Iterable[str]) -> Hashes:
    """Return a 32-bit hash of each string. Stored models depend on it."""
    return np.fromiter(map(hash_string, strings), np.uint64).astype(np.uint32)
