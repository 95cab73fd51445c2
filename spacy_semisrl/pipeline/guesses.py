"""The present best guess at the frames and roles of suggested uses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..background.selection import Sample
from ..frames import UNNAMED, Frame
from ..labeling.guesser import Guesser
from ..notes import Notes
from ..records import Record
from ..suggestion.lemmas import Lemma, name_of
from ..suggestion.likely_frame import likely_frame
from ..syntax.lexicon import Use, predicates_at
from ..syntax.seeds import Seeds
from .background import Background
from .base_model import Parser
from .presets import preset_classifier
from .seeds import parse_seeds, seeds_under

_FROM_EACH_SENSE = 100


def guesses(
    parser: Parser,
    seeds: Seeds,
    background: Background | None,
    chosen: Sequence[tuple[Lemma, Use]],
    spans: str | None,
    notes: Notes,
) -> list[tuple[Use, Frame]]:
    """With no seeds, the background's annotations of the lemmas stand in for them."""
    teachers = seeds
    if background and seeds.items:
        teachers = replace(seeds, background=background.seeds(parser, seeds, notes))
    elif background:
        records = _annotations_of({lemma for lemma, _ in chosen}, background.samples(parser, seeds))
        teachers = seeds_under(seeds.scheme, parse_seeds(parser, records, Notes()))
    vocab = parser.nlp.vocab
    guesser = Guesser(vocab, preset_classifier("fast"), teachers, spans)
    frames_of = guesser.identifier.frames
    if guesser.labeler:
        named = {lemma.frame for lemma, _ in chosen if lemma.frame}
        for frame in sorted(named - guesser.labeler.inventory.keys()):
            notes.add("Frames with no guess at their roles, as no seed has them", frame)
    uses, names = [], []
    for lemma, use in chosen:
        predicates = (use.predicate, *predicates_at(use.tree, use.target, None))
        known = next((predicate for predicate in predicates if predicate in frames_of), None)
        name = lemma.frame
        if not (name or known):
            name = likely_frame(vocab, use.predicate, frames_of) if seeds.items else UNNAMED
        uses.append(use._replace(predicate=known or use.predicate))
        names.append(name)
    return list(zip(uses, guesser.frames(uses, names), strict=True))


def _annotations_of(lemmas: set[Lemma], by_frame: Mapping[str, list[Sample]]) -> Iterator[Record]:
    predicates = [predicate for lemma in lemmas for predicate in lemma.predicates]
    names = {*map(name_of, predicates), *map(str, predicates)}
    frames = {lemma.frame for lemma in lemmas}
    for frame, samples in by_frame.items():
        wanted = [sample for sample in samples if sample.lemma in names or frame in frames]
        for record, annotation in wanted[:_FROM_EACH_SENSE]:
            yield replace(record, frames=[annotation], complete=False)
