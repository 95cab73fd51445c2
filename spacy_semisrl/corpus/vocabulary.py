"""Keeping the words of users' text out of a pipeline's vocabulary, which is saved with it.

spaCy adds to the vocabulary every string that it tokenizes or predicts.
"""

import copy
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.matcher import DependencyMatcher, Matcher, PhraseMatcher
from spacy.strings import StringStore

from .base_pipeline import BasePipeline

# Those of a config's [paths] that name the user's data
_DATA_PATHS = ("train", "dev", "text", "background", "definitions", "teacher")

# How many strings each pipeline had before it read any text
_own_strings: WeakKeyDictionary[Language, int] = WeakKeyDictionary()
# Freeing a zone's memory would crash whatever still shows one of its Docs, such as a debugger.
_zone_memory: WeakKeyDictionary[Language, list[object]] = WeakKeyDictionary()


@contextmanager
def forgetting_words(nlp: Language) -> Iterator[None]:
    """Take the words that a pipeline meets in the block out of its vocabulary afterwards.

    The Docs that it makes in the block cannot be used after it. The strings that a custom
    component still needs are kept: those of its set-up, its labels and the names of its rules.
    """
    if nlp.vocab.in_memory_zone:  # type: ignore[attr-defined]
        yield
        return
    base = BasePipeline(nlp)
    base.warm_up()
    note_own_strings(nlp)
    known, needed = len(nlp.vocab.strings), []
    try:
        with nlp.memory_zone() as memory:
            _zone_memory.setdefault(nlp, []).append(memory)
            try:
                yield
            finally:
                if base.has_custom_components:
                    needed = [*_labels(nlp), *_names_of_rules(nlp, known)]
    finally:
        for label in needed:
            nlp.vocab.strings.add(label)


def _labels(nlp: Language) -> Iterator[str]:
    for _, component in nlp.components:
        yield from (label for label in getattr(component, "labels", ()) if isinstance(label, str))


def _names_of_rules(nlp: Language, start: int) -> list[str]:
    """Return the strings from number `start` on that name a rule of any matcher.

    A match has only the hash of that name. A component may keep its matcher anywhere, even in a
    closure, so only the garbage collector can list them.
    """
    kinds = Matcher, PhraseMatcher, DependencyMatcher
    matchers: list[Any] = [item for item in gc.get_objects() if issubclass(type(item), kinds)]
    new = list(islice(nlp.vocab.strings, start, None))
    own = (matcher for matcher in matchers if matcher.vocab is nlp.vocab)
    return [name for matcher in own for name in new if name in matcher]


def note_own_strings(nlp: Language) -> None:
    """Note that the strings which a pipeline gains from now on may come from users' text."""
    _own_strings.setdefault(nlp, len(nlp.vocab.strings))


def save_without_text(nlp: Language, path: Path) -> None:
    """Save a pipeline whose Docs are still in use, without what it has met in their text."""
    _save(nlp, path, strings=_strings_to_keep(nlp, nlp))


def for_saving(nlp: Language, trained: Language) -> Language:
    """Return what `spacy train` is to save: a pipeline without users' words and files' names.

    Args:
        nlp: What the callback `before_to_disk` has made of the trained pipeline.
        trained: That pipeline. If we have read no text with it, `nlp` is returned as it is.
    """
    if trained not in _own_strings:
        return nlp
    saved = copy.copy(nlp)
    saved.config = nlp.config.copy()
    for name in _DATA_PATHS:
        if name in saved.config["paths"]:
            saved.config["paths"][name] = None
    saved.to_disk = partial(_save, saved, strings=_strings_to_keep(nlp, trained))  # type: ignore[method-assign]
    return saved


def _strings_to_keep(nlp: Language, reader: Language) -> StringStore:
    """Return a pipeline's labels, and its strings but those that `reader` gained from text."""
    start = _own_strings.get(reader, len(reader.vocab.strings))
    gained = set(islice(reader.vocab.strings, start, None))
    return StringStore([*(s for s in nlp.vocab.strings if s not in gained), *_labels(nlp)])


def _save(nlp: Language, path: Path, *, strings: StringStore) -> None:
    Language.to_disk(nlp, path, exclude=["strings"])
    strings.to_disk(Path(path, "vocab", "strings.json"))
