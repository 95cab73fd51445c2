"""Which annotations of a background corpus the seeds learn from, and under which names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from spacy.vocab import Vocab

from ...diagnostics import Diagnostics, counted, logger
from ...formats.framenet import FrameDefinition
from ...frames import NO_FRAME
from ...records import sentence_key
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import predicate_at
from .names import Linking, Thesaurus, linking_of, renaming
from .relations import Renaming, relatives
from .selection import Sample, chosen

# A frame of the seeds borrows from its relatives until it has this many annotations.
_WELL_ANNOTATED = 60
# What a frame borrows that has neither seeds nor annotations.
_FOR_THE_UNANNOTATED = 10
_LENDERS = 3
_FROM_EACH_LENDER = 60
_SHOWN = 10
_NEAR_MISS = "Frames taken as your own, which would gain more under the background's names"


class Plan:
    """A frame of the seeds is shared if the background has it, by the same names, or else own."""

    def __init__(
        self,
        vocab: Vocab,
        seeds: TrainingSet,
        samples: Mapping[str, list[Sample]],
        definitions: Mapping[str, FrameDefinition],
        diagnostics: Diagnostics,
    ) -> None:
        self._samples = samples
        self._definitions = definitions
        self._seeds = _by_frame([s for s in seeds.examples if s.frame.name != NO_FRAME])
        self._spellings = {sentence_key(name): name for name in (*samples, *definitions)}
        self.shared = [name for name in self._seeds if self._is_shared(name, diagnostics)]
        own = [name for name in self._seeds if name not in self.shared]
        lemmas = {name: {s.lemma for s in of} for name, of in samples.items()} if own else {}
        thesaurus = Thesaurus(vocab, lemmas)
        self._likeness = {name: thesaurus.frames_like(self._predicates(name)) for name in own}
        for name in samples.keys() & own:
            self._likeness[name][name] = 2

    def choose(self, size: int) -> list[Sample]:
        needed = {*self.shared, *(name for like in self._likeness.values() for name in like)}
        # The other senses of the shared frames' lemmas teach when these evoke none of ours.
        lemmas = {sample.lemma for name in self.shared for sample in self._samples.get(name, ())}
        classes = {f".{kind}" for name in self.shared for _, kind in self._predicates(name)}
        lemmas = {lemma for lemma in lemmas if lemma.endswith(tuple(classes)) or "." not in lemma}
        return chosen(self._samples, needed, lemmas, size)

    def apply(self, parsed: Sequence[TrainingExample]) -> list[TrainingExample]:
        """The chosen samples, and the copies of them that other frames borrow."""
        by_frame = _by_frame(parsed)
        # A frame of the user's own may have a name that means something else in the background.
        kept = [seed for seed in parsed if seed.frame.name not in self._likeness]
        if self.shared:
            names = ", ".join(self.shared[:_SHOWN]) + " …" * (len(self.shared) > _SHOWN)
            logger.info(
                f"The background shares {counted(len(self.shared), 'frame')} with the seeds, "
                f"and adds roles and predicates to: {names}"
            )
        return [*kept, *self._by_relation(by_frame), *self._by_likeness(by_frame)]

    def _is_shared(self, name: str, diagnostics: Diagnostics) -> bool:
        definition, origin = self._definitions.get(name), self._seeds[name][0].origin
        if not (definition or name in self._samples):
            if other := self._spellings.get(sentence_key(name)):
                diagnostics.add(_NEAR_MISS, origin, f"{name!r} is {other!r} there")
            return False
        samples = self._samples.get(name, ())
        annotated = {role.role for sample in samples for role in sample.frame.roles or ()}
        known = definition.roles.keys() if definition else annotated
        fillers = [(seed, role.name) for seed in self._seeds[name] for role in seed.frame.roles]
        strange = [(seed, role) for seed, role in fillers if role not in known]
        if 2 * len(strange) > len(fillers):
            diagnostics.add(
                _NEAR_MISS, origin, f"the roles of {name} are {', '.join(sorted(known))}"
            )
            return False
        for seed, role in strange if definition else ():
            diagnostics.add("Roles that FrameNet does not define", seed.origin, f"{role} of {name}")
        return True

    def _predicates(self, name: str) -> set[tuple[str, str]]:
        return {predicate_at(seed.tree, seed.target)[:2] for seed in self._seeds[name]}

    def _by_relation(
        self, by_frame: Mapping[str, list[TrainingExample]]
    ) -> Iterator[TrainingExample]:
        for name, definition in self._definitions.items():
            if name in self.shared:
                wanted = _WELL_ANNOTATED - len(by_frame.get(name, ()))
            elif definition.lemmas and name not in by_frame and name not in self._seeds:
                wanted = _FOR_THE_UNANNOTATED
            else:
                continue
            offered = (
                _borrowed(seed, name, names)
                for lender, names in relatives(self._definitions, name).items()
                for seed in by_frame.get(lender, [])[: _WELL_ANNOTATED // 2]
                if all(role.name in names for role in seed.frame.roles if role.spans)
            )
            yield from islice(offered, max(wanted, 0))

    def _by_likeness(
        self, by_frame: Mapping[str, list[TrainingExample]]
    ) -> Iterator[TrainingExample]:
        @cache
        def offer(lender: str, classes: frozenset[str]) -> tuple[list[TrainingExample], Linking]:
            alike = (s for s in by_frame.get(lender, ()) if _word_class(s) in classes)
            return (seeds := list(islice(alike, _FROM_EACH_LENDER))), linking_of(seeds)

        for number, (name, likeness) in enumerate(self._likeness.items()):
            ours = linking_of([seed for seed in self._seeds[name] if not seed.frame.awaits_roles])
            classes = frozenset(map(_word_class, self._seeds[name]))
            bids = []
            for lender, like in likeness.items():
                names, agreement = renaming(offer(lender, classes)[1], ours)
                if names:
                    bids.append((like * agreement, lender, names))
            best = sorted(bids, reverse=True)[:_LENDERS]
            for _, lender, names in best:
                yield from (_borrowed(seed, name, names) for seed in offer(lender, classes)[0])
            tell: Callable[[str], None] = logger.info if number < _SHOWN else logger.debug
            lenders = "; ".join(_described(lender, names) for _, lender, names in best)
            tell(f"Your own frame {name} borrows from {lenders or 'no frame of the background'}")


def _by_frame(seeds: Sequence[TrainingExample]) -> dict[str, list[TrainingExample]]:
    found: dict[str, list[TrainingExample]] = {}
    for seed in seeds:
        found.setdefault(seed.frame.name, []).append(seed)
    return found


def _word_class(seed: TrainingExample) -> str:
    return seed.tree.word_class(seed.tree.top(seed.target))


def _borrowed(seed: TrainingExample, name: str, names: Renaming) -> TrainingExample:
    frame = seed.frame
    roles = tuple(replace(r, name=names[r.name]) for r in frame.roles if r.name in names)
    return replace(seed, frame=replace(frame, name=name, roles=roles, seed=frame.name))


def _described(lender: str, names: Renaming) -> str:
    return f"{lender} ({', '.join(f'{theirs} as {ours}' for theirs, ours in names.items())})"
