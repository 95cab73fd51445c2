"""The lemmas to find sentences for, as the user names them or as the seeds have them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..errors import SemisrlError
from ..frames import NO_FRAME
from ..syntax.examples import TrainingExample
from ..syntax.lexicon import WORD_CLASSES, PredicateType, predicates_at


@dataclass(frozen=True)
class Lemma:
    """`name` is as in FrameNet, "give up.v". `frame` is set if it is not to be guessed."""

    name: str
    predicates: frozenset[PredicateType]
    frame: str | None = None

    @classmethod
    def parse(cls, typed: str) -> "Lemma":
        """From "sue.v", "give up.v" or "purchase.v=Commerce_buy". "sue" is of any word class."""
        lemma, equals, frame = (part.strip() for part in typed.partition("="))
        phrase, dot, word_class = lemma.lower().rpartition(".")
        words = (phrase if dot else word_class).replace("_", " ").split()
        if not words or (dot and word_class not in WORD_CLASSES) or (equals and not frame):
            raise SemisrlError(
                f"--lemma is {typed!r}, but must be like sue.v or purchase.v=Commerce_buy, "
                f"with one of the word classes: {', '.join(WORD_CLASSES)}"
            )
        kinds = [word_class] if dot else WORD_CLASSES
        predicates = (predicate for kind in kinds for predicate in _predicates(words, kind))
        return cls(" ".join(lemma.lower().split()), frozenset(predicates), frame or None)

    def as_in(self, known: Iterable[PredicateType]) -> "Lemma":
        """With the seeds' own predicates of this name, as they know a particle from an adverb."""
        names = set(map(name_of, self.predicates))
        same = {predicate for predicate in known if name_of(predicate) in names}
        return Lemma(self.name, frozenset(same) or self.predicates, self.frame)


def _predicates(words: Sequence[str], word_class: str) -> Iterator[PredicateType]:
    """A verb's head is its first word, and any other's its last. Tokenizers may cut at hyphens."""
    for parts in ([[word] for word in words], [re.split("(-)", word) for word in words]):
        tokens = [token for part in parts for token in part]
        head = (len(parts[0]) if word_class == "v" else len(tokens)) - 1
        yield PredicateType(
            tokens[head], word_class, tuple(tokens[:head]), tuple(tokens[head + 1 :])
        )


def name_of(predicate: PredicateType) -> str:
    return f"{predicate}.{predicate.word_class}"


def lemmas_of(seeds: Iterable[TrainingExample]) -> list[Lemma]:
    """A seed may stand for several predicates, as when the parser mistook its word class."""
    names: dict[PredicateType, str] = {}
    for seed in seeds:
        if seed.frame.name != NO_FRAME:
            predicates = predicates_at(seed.tree, seed.target, seed.frame.lemma)
            name = next((names[p] for p in predicates if p in names), name_of(predicates[0]))
            names |= {predicate: name for predicate in predicates if predicate not in names}
    by_name: dict[str, set[PredicateType]] = {}
    for predicate, name in names.items():
        by_name.setdefault(name, set()).add(predicate)
    return [Lemma(name, frozenset(by_name[name])) for name in sorted(by_name)]
