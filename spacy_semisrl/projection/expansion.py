"""Expanding the seeds: their nearest sentences in raw text, with their frames projected."""

from dataclasses import replace
from typing import Any

from spacy.tokens import Span

from ..corpus.annotations import ParsedRecords
from ..corpus.base_pipeline import BasePipeline
from ..corpus.raw_text import RawText
from ..corpus.sentences import sentence_records, without_spaces
from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.extraction import extract
from ..syntax.lexicon import PredicateInstance
from ..syntax.phrases import words_of
from ..syntax.structure import ArgumentNode, Structure
from ..util.diagnostics import Diagnostics, counted, logger
from .kernel import UNALIGNED
from .mining import Miner
from .projector import Projector, SeedComparison
from .settings import ProjectionSettings
from .similarity import Profile, Similarity, profile_of


def expansion(
    base: BasePipeline,
    seeds: TrainingSet,
    text: RawText,
    diagnostics: Diagnostics,
    projection: ProjectionSettings,
) -> ParsedRecords:
    """Return a record for each sentence that is among the k nearest to some seed."""
    seeds = replace(seeds, examples=[seed for seed in seeds.examples if not seed.is_projected])
    projector = projection.projector(base.nlp, seeds, text, diagnostics)
    miner = Miner(projector, projection.k, seeds.sentence_keys())
    miner.consider(text.instances(base, seeds.scheme, projector.lexicon, miner.profiler))
    miner.report_unmatched([seed.origin for seed in seeds.with_known_roles()], diagnostics)

    matches = list(miner.matches())
    parsed = sentence_records(
        (comparison.instances[0], projector.project(comparison, 0, column))
        for comparison, column in matches
    )
    if projection.explains:
        projected_seeds = seeds.with_known_roles()
        alignments = dict(_alignment(projector, projected_seeds, *match) for match in matches)
        for record, _ in parsed:
            for frame in record.frames:
                frame.details["alignment"] = alignments[record.text, frame.target[0][0]]
    logger.info(
        f"Projected {counted(sum(len(record.frames) for record, _ in parsed), 'frame')} "
        f"onto {counted(len(parsed), 'new sentence')}"
    )
    return parsed


def _alignment(
    projector: Projector, seeds: list[TrainingExample], comparison: SeedComparison, column: int
) -> tuple[tuple[str, int], dict[str, Any]]:
    """Return where a projected target stands, and its alignment with its seed (docs/formats.md)."""
    seed, pattern = seeds[comparison.seeds[column]], projector.patterns[comparison.seeds[column]]
    instance, structure = comparison.instances[0], comparison.structures[0]
    seed_structure = extract(seed.tree, seed.target, inherited=projector.inherited)
    sentence = without_spaces(instance.sentence)
    seed_sentence = without_spaces(
        PredicateInstance(seed.tree, instance.predicate, seed.target).sentence
    )

    def offsets(owner: Structure, argument: ArgumentNode, within: Span) -> list[int]:
        words = words_of(owner, argument, projector.style)[0]
        return _from(within, within.doc[words.start : words.stop])

    _, partners, gains, starts = comparison.alignments
    profile, similarity = profile_of(structure, diathesis=projector.diathesis), projector.similarity
    pairs = []
    for at, argument in enumerate(seed_structure.arguments):
        number, gain = partners[0, starts[column] + at], gains[0, starts[column] + at]
        partner = None if number == UNALIGNED else structure.arguments[number]
        syn = _syn(pattern.profile, at, profile, number, similarity) if partner else 0
        pairs.append(
            {
                "role": pattern.roles[at],
                "seed": offsets(seed_structure, argument, seed_sentence),
                "own": partner and offsets(structure, partner, sentence),
                "relations": [argument.relation, partner and partner.relation],
                "score": partner and round(float(gain), 3),
                "syn": partner and syn,
                "sem": partner and round(float(gain) + similarity.B - similarity.A * syn, 3),
            }
        )
    target = [_from(seed_sentence, piece) for piece in seed.frame.targets]
    place = sentence.text, _from(sentence, instance.pieces[0])[0]
    return place, {"text": seed_sentence.text, "target": target, "pairs": pairs}


def _syn(seed: Profile, at: int, own: Profile, partner: int, similarity: Similarity) -> float:
    """Return the syntactic similarity of two aligned arguments, as the kernel counted it."""
    if seed.passive != own.passive:
        return 0
    if seed.relations[at] == own.relations[partner]:
        return 1
    return similarity.a if seed.types[at] == own.types[partner] else 0


def _from(sentence: Span, span: Span) -> list[int]:
    """Return a span's character offsets within a sentence."""
    return [span.start_char - sentence.start_char, span.end_char - sentence.start_char]
