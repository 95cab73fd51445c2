"""Choosing which background annotations to train on, and renaming them for the user's frames."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from spacy.vocab import Vocab

from ...data.definitions import FrameDefinition
from ...data.frames import NO_FRAME
from ...data.records import sentence_key
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import predicate_at
from ...util.diagnostics import Diagnostics, counted, logger
from .names import FrameIndex, Linking, linking_of, renaming
from .relations import Renaming, relatives
from .selection import Sample, chosen

# A shared frame gets copies from related frames until it has this many annotations.
_WELL_ANNOTATED = 60
# The number of copies for a defined frame that has neither seeds nor annotations
_COPIES_FOR_UNANNOTATED = 10
# A frame of the user's own gets copies from this many similar frames, and so many from each.
_SOURCE_FRAMES = 3
_COPIES_PER_SOURCE = 60
# How many frames the log names
_SHOWN = 10
_NEAR_MISS = "Frames taken as your own, which would gain more under the background's names"


class BackgroundPlan:
    """Decides how a background corpus supports each frame of the seeds.

    A frame is shared if the background has it under the same frame and role names. Any other is the
    user's own, and gets renamed copies of the annotations of similar frames.
    """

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
        index = FrameIndex(vocab, lemmas)
        self._similar_frames = {name: index.frames_like(self._predicates(name)) for name in own}
        for name in samples.keys() & own:
            self._similar_frames[name][name] = 2

    def choose(self, size: int) -> list[Sample]:
        """Select at most `size` background samples to parse, favouring the frames needed."""
        needed = {
            *self.shared,
            *(name for similar in self._similar_frames.values() for name in similar),
        }
        # Other senses of the shared frames' lemmas are negative examples for the user's frames.
        lemmas = {sample.lemma for name in self.shared for sample in self._samples.get(name, ())}
        classes = {f".{kind}" for name in self.shared for _, kind in self._predicates(name)}
        lemmas = {lemma for lemma in lemmas if lemma.endswith(tuple(classes)) or "." not in lemma}
        return chosen(self._samples, needed, lemmas, size)

    def apply(self, parsed: Sequence[TrainingExample]) -> list[TrainingExample]:
        """Return the examples to train on: the parsed samples, and their renamed copies."""
        by_frame = _by_frame(parsed)
        # A frame of the user's own may have a name that means something else in the background.
        kept = [seed for seed in parsed if seed.frame.name not in self._similar_frames]
        if self.shared:
            names = ", ".join(self.shared[:_SHOWN]) + " …" * (len(self.shared) > _SHOWN)
            logger.info(
                f"The background shares {counted(len(self.shared), 'frame')} with the seeds, "
                f"and adds roles and predicates to: {names}"
            )
        return [*kept, *self._by_relation(by_frame), *self._by_similarity(by_frame)]

    def _is_shared(self, name: str, diagnostics: Diagnostics) -> bool:
        """Return whether the background has this frame, with the roles of half its fillers.

        Warn about names that nearly match, and about roles that FrameNet does not define.
        """
        definition, origin = self._definitions.get(name), self._seeds[name][0].origin
        if not (definition or name in self._samples):
            if other := self._spellings.get(sentence_key(name)):
                diagnostics.add(_NEAR_MISS, origin, f"{name!r} is {other!r} there")
            return False
        samples = self._samples.get(name, ())
        annotated = {role.role for sample in samples for role in sample.frame.roles or ()}
        known = definition.roles.keys() if definition else annotated
        fillers = [(seed, role.name) for seed in self._seeds[name] for role in seed.frame.roles]
        undefined = [(seed, role) for seed, role in fillers if role not in known]
        if 2 * len(undefined) > len(fillers):
            diagnostics.add(
                _NEAR_MISS, origin, f"the roles of {name} are {', '.join(sorted(known))}"
            )
            return False
        for seed, role in undefined if definition else ():
            diagnostics.add("Roles that FrameNet does not define", seed.origin, f"{role} of {name}")
        return True

    def _predicates(self, name: str) -> set[tuple[str, str]]:
        """Return the lemma and word class of each predicate that the seeds have for a frame."""
        return {predicate_at(seed.tree, seed.target)[:2] for seed in self._seeds[name]}

    def _by_relation(
        self, by_frame: Mapping[str, list[TrainingExample]]
    ) -> Iterator[TrainingExample]:
        """Yield renamed copies from FrameNet's related frames, for frames with few annotations."""
        for name, definition in self._definitions.items():
            if name in self.shared:
                wanted = _WELL_ANNOTATED - len(by_frame.get(name, ()))
            elif definition.lemmas and name not in by_frame and name not in self._seeds:
                wanted = _COPIES_FOR_UNANNOTATED
            else:
                continue
            copies = (
                _renamed_copy(seed, name, names)
                for source, names in relatives(self._definitions, name).items()
                for seed in by_frame.get(source, [])[: _WELL_ANNOTATED // 2]
                if all(role.name in names for role in seed.frame.roles if role.spans)
            )
            yield from islice(copies, max(wanted, 0))

    def _by_similarity(
        self, by_frame: Mapping[str, list[TrainingExample]]
    ) -> Iterator[TrainingExample]:
        """Yield renamed copies from the most similar background frames, for the user's own."""

        @cache
        def examples_of(
            source: str, classes: frozenset[str]
        ) -> tuple[list[TrainingExample], Linking]:
            """Return a source frame's first examples of these word classes, and their linking."""
            alike = (s for s in by_frame.get(source, ()) if _word_class(s) in classes)
            return (seeds := list(islice(alike, _COPIES_PER_SOURCE))), linking_of(seeds)

        for number, (name, similarities) in enumerate(self._similar_frames.items()):
            user_linking = linking_of(
                [seed for seed in self._seeds[name] if not seed.frame.awaits_roles]
            )
            classes = frozenset(map(_word_class, self._seeds[name]))
            ranked = []
            for source, similarity in similarities.items():
                names, agreement = renaming(examples_of(source, classes)[1], user_linking)
                if names:
                    ranked.append((similarity * agreement, source, names))
            best = sorted(ranked, reverse=True)[:_SOURCE_FRAMES]
            for _, source, names in best:
                yield from (
                    _renamed_copy(seed, name, names) for seed in examples_of(source, classes)[0]
                )
            log: Callable[[str], None] = logger.info if number < _SHOWN else logger.debug
            sources = "; ".join(_described(source, names) for _, source, names in best)
            log(f"Your own frame {name} borrows from {sources or 'no frame of the background'}")


def _by_frame(seeds: Sequence[TrainingExample]) -> dict[str, list[TrainingExample]]:
    """Group examples by the name of their frame."""
    found: dict[str, list[TrainingExample]] = {}
    for seed in seeds:
        found.setdefault(seed.frame.name, []).append(seed)
    return found


def _word_class(seed: TrainingExample) -> str:
    return seed.tree.word_class(seed.tree.top(seed.target))


def _renamed_copy(seed: TrainingExample, name: str, names: Renaming) -> TrainingExample:
    """Return a copy of an example under the frame `name`, with only the roles that `names` maps."""
    frame = seed.frame
    roles = tuple(replace(r, name=names[r.name]) for r in frame.roles if r.name in names)
    return replace(seed, frame=replace(frame, name=name, roles=roles, seed=frame.name))


def _described(source: str, names: Renaming) -> str:
    """Describe a source frame and its role mapping, for the log."""
    return f"{source} ({', '.join(f'{old} as {new}' for old, new in names.items())})"
