"""Keeping the words of users' text out of a pipeline's vocabulary, which is saved with it.

spaCy adds to the vocabulary every string that it tokenizes or predicts.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.strings import StringStore

# Those of a config's [paths] that name the user's data
_DATA_PATHS = ("train", "dev", "text", "background", "definitions", "teacher")

# How many strings each pipeline had before it read any text
_own_strings: WeakKeyDictionary[Language, int] = WeakKeyDictionary()
# Freeing a zone's memory would crash whatever still shows one of its Docs, such as a debugger.
_zone_memory: WeakKeyDictionary[Language, list[object]] = WeakKeyDictionary()


@contextmanager
def forgetting_words(nlp: Language) -> Iterator[None]:
    """Take the words that a pipeline meets in the block out of its vocabulary afterwards.

    The Docs that it makes in the block cannot be used after it.
    """
    if nlp.vocab.in_memory_zone:  # type: ignore[attr-defined]
        yield
        return
    note_own_strings(nlp)
    with nlp.memory_zone() as memory:
        _zone_memory.setdefault(nlp, []).append(memory)
        yield


def note_own_strings(nlp: Language) -> None:
    """Note that the strings which a pipeline gains from now on may come from users' text."""
    _own_strings.setdefault(nlp, len(nlp.vocab.strings))


def save_without_text(nlp: Language, path: Path) -> None:
    """Save a pipeline whose Docs are still in use, without what it has met in their text."""
    _save(nlp, path, strings=_strings_to_keep(nlp))


def for_saving(nlp: Language) -> Language:
    """Return what `spacy train` is to save: a pipeline without users' words and files' names."""
    saved = copy.copy(nlp)
    saved.config = nlp.config.copy()
    for name in _DATA_PATHS:
        if name in saved.config["paths"]:
            saved.config["paths"][name] = None
    saved.to_disk = partial(_save, saved, strings=_strings_to_keep(nlp))  # type: ignore[method-assign]
    return saved


def _strings_to_keep(nlp: Language) -> StringStore:
    """Return the strings that a pipeline had before it read any text, and its labels."""
    strings = StringStore(islice(nlp.vocab.strings, _own_strings.get(nlp)))
    for _, component in nlp.components:
        for label in getattr(component, "labels", ()):
            if isinstance(label, str):
                strings.add(label)
    return strings


def _save(nlp: Language, path: Path, *, strings: StringStore) -> None:
    Language.to_disk(nlp, path, exclude=["strings"])
    strings.to_disk(Path(path, "vocab", "strings.json"))
