"""The predicates that the seeds know, and finding their uses in parsed text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from .clauses import particles
from .tree import Tree

# How far from the head a word of a fixed phrase may stand if the tree does not join them.
_MAX_GAP = 1


class Predicate(NamedTuple):
    """A head lemma and its word class, with the other lemmas of its phrase: "beat" and "up"."""

    lemma: str
    word_class: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    particles: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([*self.before, self.lemma, *self.after, *self.particles])


class Use(NamedTuple):
    predicate: Predicate
    head: int
    target: tuple[int, ...]


def predicate_at(tree: Tree, target: Sequence[int]) -> Predicate:
    head = tree.top(target)
    own = particles(tree, head)
    others = [word for word in target if word != head and word not in own]
    return Predicate(
        tree.lemmas[head],
        tree.word_class(head),
        tuple(tree.lemmas[word] for word in others if word < head),
        tuple(tree.lemmas[word] for word in others if word > head),
        tuple(tree.lemmas[word] for word in own),
    )


def predicates_of(tree: Tree, target: Sequence[int], lemma: str | None) -> list[Predicate]:
    """The predicate as parsed, and as the annotator named it ("sue", "sue.v") if that differs."""
    parsed = predicate_at(tree, target)
    name, _, word_class = (lemma or "").lower().rpartition(".")
    if word_class not in ("v", "n", "a", "adv"):
        name, word_class = (lemma or "").lower(), parsed.word_class
    if not name.isalpha() or parsed.before or parsed.after:
        return [parsed]
    return list(dict.fromkeys([parsed, parsed._replace(lemma=name, word_class=word_class)]))


def predicate_from_json(data: Sequence) -> Predicate:
    lemma, word_class, before, after, own = data
    return Predicate(lemma, word_class, tuple(before), tuple(after), tuple(own))


class Lexicon:
    """`marks_particles` says whether "up" belongs to the target in "beat John up"."""

    def __init__(self, predicates: Iterable[Predicate], bare: Iterable[Predicate] = ()) -> None:
        self.bare = frozenset(bare)
        self._by_head: dict[tuple[str, str], list[Predicate]] = {}
        for predicate in sorted(set(predicates), key=lambda p: (-len(str(p).split()), p)):
            self._by_head.setdefault(predicate[:2], []).append(predicate)
        self._lemmas = {lemma for lemma, _ in self._by_head}

    def may_occur_in(self, doc: Doc) -> bool:
        """A quick test, which spares most Docs the making of a Tree."""
        strings = doc.vocab.strings
        keys = set(doc.to_array("LEMMA" if doc.has_annotation("LEMMA") else "LOWER").tolist())
        return any(strings[key].lower() in self._lemmas for key in keys)

    def find(self, tree: Tree) -> Iterator[Use]:
        """Each use, in order. The longest predicate wins, and no word is in two."""
        uses = []
        for head, lemma in enumerate(tree.lemmas):
            if lemma in self._lemmas:
                for predicate in self._by_head.get((lemma, tree.word_class(head)), ()):
                    if target := self._target(tree, head, predicate):
                        uses.append(Use(predicate, head, target))
                        break
        inner = {word for use in uses for word in use.target if word != use.head}
        return (use for use in uses if use.head not in inner)

    def _target(self, tree: Tree, head: int, predicate: Predicate) -> tuple[int, ...] | None:
        target = [head]
        for step, lemmas in ((-1, reversed(predicate.before)), (1, predicate.after)):
            last = head
            for lemma in lemmas:
                word = _next_word(tree, target, last, step, lemma)
                if word is None:
                    return None
                target.append(last := word)
        # Parsers waver between particle and preposition, so "up" may be either.
        own = [word for word in particles(tree, head) if word not in target]
        if tuple(tree.lemmas[word] for word in own) != predicate.particles:
            own = [word for word in tree.children[head] if tree.lemmas[word] in predicate.particles]
            if not own or len(own) != len(predicate.particles) or any(tree.children[w] for w in own):
                return None
        return tuple(sorted(target if predicate in self.bare else {*target, *own}))


def _next_word(tree: Tree, target: list[int], last: int, step: int, lemma: str) -> int | None:
    near = [last + step * distance for distance in range(1, _MAX_GAP + 2)]
    near = near[: 2 if 0 <= near[0] < len(tree) and tree.types[near[0]] == "punctuation" else 1]
    children = [child for word in target for child in tree.children[word]]
    grandchildren = [word for child in children for word in tree.children[child]]
    for word in (*near, *children, *(w for w in grandchildren if abs(w - last) <= _MAX_GAP + 1)):
        if 0 <= word < len(tree) and tree.lemmas[word] == lemma and word not in target:
            return word
    return None
