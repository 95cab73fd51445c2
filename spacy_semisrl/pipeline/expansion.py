"""From seeds and raw records to new records, each a sentence with projected frames."""

from dataclasses import replace

from ..notes import Notes, counted, logger
from ..projection.mining import Miner
from ..syntax.seeds import Seeds
from .base_model import Parser
from .projecting import Projecting
from .raw_text import RawText, cut_out
from .seeds import Parsed


def expansion(
    parser: Parser, seeds: Seeds, text: RawText, notes: Notes, projecting: Projecting
) -> Parsed:
    """The nearest sentences of each seed. A sentence is one record, however many claim it."""
    seeds = replace(seeds, items=[seed for seed in seeds.items if not seed.is_projected])
    projector = projecting.projector(parser.nlp, seeds, text, notes)
    miner = Miner(projector, projecting.k, seeds.sentence_keys())
    miner.read(text.trees(parser, seeds.scheme, projector.lexicon))
    miner.explain([seed.origin for seed in seeds.projectable()], notes)

    parsed = cut_out(miner.projections())
    logger.info(
        f"Projected {counted(sum(len(record.frames) for record, _ in parsed), 'frame')} "
        f"onto {counted(len(parsed), 'new sentence')}"
    )
    return parsed
