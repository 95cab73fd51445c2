"""The lemmas to find sentences for, as the user names them or as the seeds have them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..data.frames import NO_FRAME
from ..syntax.examples import TrainingExample
from ..syntax.lexicon import WORD_CLASSES, PredicateType, predicates_at
from ..util.errors import SemisrlError


@dataclass(frozen=True)
class Lemma:
    """A lemma to find sentences for, with the predicates that it stands for.

    `name` is spelled as in FrameNet, like "give up.v". `frame` is set if the user named one.
    """

    name: str
    predicates: frozenset[PredicateType]
    frame: str | None = None

    @classmethod
    def parse(cls, typed: str) -> "Lemma":
        """Parse "sue.v", "give up.v" or "purchase.v=Commerce_buy". "sue" has any word class."""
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

    def resolved_against(self, known: Iterable[PredicateType]) -> "Lemma":
        """Return this lemma with the `known` predicates of the same name, if there are any.

        Those come from parsed seeds, so they tell a particle from the other words of a phrase.
        """
        names = set(map(name_of, self.predicates))
        same = {predicate for predicate in known if name_of(predicate) in names}
        return Lemma(self.name, frozenset(same) or self.predicates, self.frame)


def _predicates(words: Sequence[str], word_class: str) -> Iterator[PredicateType]:
    """Yield the predicates for a phrase, both with hyphenated words whole and split.

    The head of a verb is its first word, and that of any other word class its last.
    """
    for parts in ([[word] for word in words], [re.split("(-)", word) for word in words]):
        tokens = [token for part in parts for token in part]
        head = (len(parts[0]) if word_class == "v" else len(tokens)) - 1
        yield PredicateType(
            tokens[head], word_class, tuple(tokens[:head]), tuple(tokens[head + 1 :])
        )


def name_of(predicate: PredicateType) -> str:
    """Return a predicate's name as FrameNet spells it, such as "give up.v"."""
    return f"{predicate}.{predicate.word_class}"


def lemmas_of(seeds: Iterable[TrainingExample]) -> list[Lemma]:
    """Return the lemmas of the seeds that evoke a frame, sorted by name.

    One lemma may have several predicates, as when the tagger mistook a seed's word class.
    """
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
