"""The lexicon of the training set's predicates, and finding their instances in parsed text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..util.errors import SemisrlError
from .clauses import particle_lemmas, particles
from .examples import TrainingExample
from .phrases import runs
from .scheme import DependencyScheme
from .tree import DependencyTree, check_parsed

_NEEDS = {
    "POS": "parts of speech (from a tagger and attribute_ruler, or a morphologizer)",
    "LEMMA": "lemmas (from a lemmatizer)",
}
WORD_CLASSES = ("v", "n", "a", "adv")


class PredicateType(NamedTuple):
    """A predicate as the lexicon lists it: a head lemma and its word class.

    `before` and `after` have the other lemmas of a fixed phrase, and `particles` those of a phrasal
    verb, such as "up" in "beat up".
    """

    lemma: str
    word_class: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    particles: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([*self.before, self.lemma, *self.after, *self.particles])

    @classmethod
    def from_state(cls, state: Sequence[Any]) -> "PredicateType":
        return cls(state[0], state[1], *map(tuple, state[2:]))


class PredicateInstance(NamedTuple):
    """One occurrence of a predicate in a parsed text.

    `target` has its token indices, and `unit` the lexical unit that an annotator gave it, such as
    "sue.v".
    """

    tree: DependencyTree
    predicate: PredicateType
    target: tuple[int, ...]
    unit: str = ""

    @property
    def pieces(self) -> tuple[Span, ...]:
        """Return the target as Spans of adjacent tokens."""
        return tuple(self.tree.doc[words.start : words.stop] for words in runs(self.target))

    @property
    def sentence(self) -> Span:
        """Return the sentence or sentences that contain the target."""
        doc = self.tree.doc
        return doc[doc[self.target[0]].sent.start : doc[self.target[-1]].sent.end]


def predicate_at(tree: DependencyTree, target: Sequence[int]) -> PredicateType:
    """Return the predicate at some token indices, by the parser's lemmas and tags."""
    head = tree.top(target)
    head_particles = particles(tree, head)
    others = [word for word in target if word != head and word not in head_particles]
    return PredicateType(
        tree.lemmas[head],
        tree.word_class(head),
        tuple(tree.lemmas[word] for word in others if word < head),
        tuple(tree.lemmas[word] for word in others if word > head),
        particle_lemmas(tree, head),
    )


def predicates_at(
    tree: DependencyTree, target: Sequence[int], lemma: str | None
) -> list[PredicateType]:
    """Return all predicates that an annotated target stands for.

    The first is the parsed one. The others have the annotator's `lemma`, such as "sue.v", or lack a
    particle that the target leaves out.
    """
    parsed = predicate_at(tree, target)
    found = [parsed]
    name, _, word_class = (lemma or "").lower().rpartition(".")
    if word_class not in WORD_CLASSES:
        name, word_class = (lemma or "").lower(), parsed.word_class
    if name.isalpha() and not parsed.before and not parsed.after:
        found.append(parsed._replace(lemma=name, word_class=word_class))
    if _leaves_out_particles(tree, target):
        found += [predicate._replace(particles=()) for predicate in found]
    return list(dict.fromkeys(found))


def _leaves_out_particles(tree: DependencyTree, target: Sequence[int]) -> bool:
    """Return whether the target's head has a particle that is not part of the target."""
    return any(word not in target for word in particles(tree, tree.top(target)))


class Lexicon:
    """A set of predicates, indexed to find their instances in a tree.

    `bare` holds the predicates whose particle is not marked as part of the target. `needs` names
    the token attributes (POS, LEMMA) that all training examples had, without which no instance
    would be found.
    """

    def __init__(
        self,
        predicates: Iterable[PredicateType],
        bare: Iterable[PredicateType] = (),
        needs: Iterable[str] = (),
    ) -> None:
        self.needs = list(needs)
        self.predicates = frozenset(predicates)
        self.bare = frozenset(bare)
        self._by_head: dict[tuple[str, str], list[PredicateType]] = {}
        for predicate in sorted(self.predicates, key=lambda p: (-len(str(p).split()), p)):
            self._by_head.setdefault(predicate[:2], []).append(predicate)
        self._lemmas = {lemma for lemma, _ in self._by_head}

    @classmethod
    def of(cls, seeds: Sequence[TrainingExample]) -> "Lexicon":
        """Build the lexicon of the predicates of some training examples."""
        predicates: set[PredicateType] = set()
        bare: set[PredicateType] = set()
        for seed in seeds:
            found = predicates_at(seed.tree, seed.target, seed.frame.lemma)
            predicates.update(found)
            if _leaves_out_particles(seed.tree, seed.target):
                bare.update(found)
        needs = (need for need in _NEEDS if all(s.tree.doc.has_annotation(need) for s in seeds))
        return cls(predicates, bare, needs)

    def to_state(self) -> dict[str, Any]:
        """Return the lexicon as data that can be serialized."""
        return {
            "predicates": sorted(self.predicates),
            "bare": sorted(self.bare),
            "needs": self.needs,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Lexicon":
        """Rebuild a lexicon from the result of `to_state`."""
        predicates, bare = (
            map(PredicateType.from_state, state[key]) for key in ("predicates", "bare")
        )
        return cls(predicates, bare, state["needs"])

    def listed(self) -> Iterable[PredicateType]:
        """Return the known predicates that `find` looks for."""
        return self.predicates

    @property
    def has_new_words(self) -> bool:
        """Whether `find` may yield words that are not `listed`."""
        return False

    @property
    def admits_all(self) -> bool:
        """Whether `find` may yield any word, so that no sentence can be left unparsed."""
        return False

    def new_word_classes(self, lemmas: Sequence[str]) -> Sequence[Sequence[str]]:
        """Return the word classes in which `find` yields each lemma, besides those `listed`."""
        return [()] * len(lemmas)

    def check(self, doc: Doc) -> None:
        """Raise an error if a Doc lacks a parse, or a token attribute that the lexicon needs."""
        check_parsed(doc)
        for need in self.needs:
            if len(doc) and not doc.has_annotation(need):
                raise SemisrlError(f"the text has no {_NEEDS[need]}, which the seeds had")

    def may_occur_in(self, doc: Doc, scheme: DependencyScheme) -> bool:
        """Return False if a Doc has no lemma of the lexicon, which saves building its tree."""
        if scheme.joins_particles:
            return True
        strings = doc.vocab.strings
        keys: Any = doc.to_array(["LEMMA", "LOWER"]).ravel().tolist()
        return any(strings[key].lower() in self._lemmas for key in set(keys))

    def find(self, tree: DependencyTree) -> Iterator[PredicateInstance]:
        """Return the instances in a tree, in order. The longest predicate wins, and none nest."""
        instances = {}
        for head, lemma in enumerate(tree.lemmas):
            if lemma in self._lemmas and (instance := next(self.headed_by(tree, head), None)):
                instances[head] = instance
        inner = {
            word for head, instance in instances.items() for word in instance.target if word != head
        }
        return (instance for head, instance in instances.items() if head not in inner)

    def headed_by(self, tree: DependencyTree, head: int) -> Iterator[PredicateInstance]:
        """Yield the instances that a word heads, the longest first."""
        for predicate in self._by_head.get((tree.lemmas[head], tree.word_class(head)), ()):
            if target := self._target(tree, head, predicate):
                yield PredicateInstance(tree, predicate, target)

    def look_up(
        self, tree: DependencyTree, target: tuple[int, ...], lemma: str | None
    ) -> PredicateInstance | None:
        """Return the instance at a given target, or None if its lemma is not in the lexicon.

        The target is known to be a predicate, so an entry of another word class than the tagger's
        is accepted too.
        """
        named = predicates_at(tree, target, lemma)
        similar = (
            predicate
            for word_class in (named[0].word_class, *WORD_CLASSES, "x")
            for predicate in reversed(self._by_head.get((named[0].lemma, word_class), ()))
        )
        found = next((p for group in (named, similar) for p in group if p in self.predicates), None)
        return None if found is None else PredicateInstance(tree, found, target)

    def _target(
        self, tree: DependencyTree, head: int, predicate: PredicateType
    ) -> tuple[int, ...] | None:
        """Return the token indices of a predicate with this head, or None if a word is missing."""
        target = [head]
        for step, lemmas in ((-1, reversed(predicate.before)), (1, predicate.after)):
            last = head
            for lemma in lemmas:
                near = _continuations(tree, target, last, step)
                word = next((w for w in near if tree.lemmas[w] == lemma and w not in target), None)
                if word is None:
                    return None
                target.append(last := word)
        particle_words = [word for word in particles(tree, head) if word not in target]
        found = (
            ()
            if tree.scheme.joins_particles
            else tuple(tree.lemmas[word] for word in particle_words)
        )
        if found != predicate.particles and not self._keeps_sense(tree, predicate, found):
            # Parsers confuse particles and adverbs, so "up" may be labelled as either.
            leaves = (word for word in tree.children[head] if not tree.children[word])
            particle_words = [word for word in leaves if tree.lemmas[word] in predicate.particles]
            if not particle_words or len(particle_words) != len(predicate.particles):
                return None
        return tuple(sorted(target if predicate in self.bare else {*target, *particle_words}))

    def _keeps_sense(
        self, tree: DependencyTree, predicate: PredicateType, found: tuple[str, ...]
    ) -> bool:
        """Return whether a plain verb means the same with these particles, as "sell off" does."""
        same_sense = tree.scheme.event_words(tree.doc.lang_).same_sense
        return not predicate.particles and " ".join([str(predicate), *found]) in same_sense


def _continuations(tree: DependencyTree, target: list[int], last: int, step: int) -> Iterator[int]:
    """Yield the tokens that may continue a fixed phrase: adjacent, past a hyphen, or dependent."""
    for word in (last + step, last + 2 * step):
        if 0 <= word < len(tree):
            yield word
            if tree.types[word] != "punctuation":
                break
    for word in target:
        yield from tree.children[word]
