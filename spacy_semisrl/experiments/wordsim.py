"""How well word vectors agree with people, on pairs such as those of WordSim353."""

import csv
import math
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import spearmanr
from spacy.language import Language
from spacy.vocab import Vocab

from ..corpus.base_pipeline import load
from ..corpus.raw_text import RawText
from ..corpus.vectors import WordVectors, model_vectors
from ..files import read_lines
from ..projection.settings import ProjectionSettings
from ..projection.word_space import WEIGHTINGS
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from .laboratory import Laboratory


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


def read_pairs(path: Path) -> list[Pair]:
    """Read two words and a rating from each line, separated by tabs or, in a .csv, by commas."""
    delimiter = "," if path.suffix.lower() == ".csv" else "\t"
    lines = [(at, line) for at, line in read_lines(path, "utf-8") if line.strip()[:1] not in "#"]
    pairs = []
    for number, (origin, line) in enumerate(lines):
        try:
            fields = [field.strip() for field in next(csv.reader([line], delimiter=delimiter))]
            if number or not _is_heading(fields):
                pairs.append(_pair(fields))
        except (ValueError, csv.Error):
            raise SemisrlError(
                f"{origin}: a line needs two words and a number, with {delimiter!r} between"
            ) from None
    if len({pair.rating for pair in pairs}) < 2:
        raise SemisrlError(f"{path}: a correlation needs pairs of words with different ratings")
    return pairs


def _is_heading(fields: list[str]) -> bool:
    """Return whether the third field is a column name, rather than a damaged rating."""
    rating = fields[2].lower() if len(fields) > 2 else ""
    return rating[:1].isalpha() and rating not in ("nan", "inf", "infinity")


def _pair(fields: list[str]) -> Pair:
    first, second, rating, *_ = fields
    if not (first and second and math.isfinite(float(rating))):
        raise ValueError(fields)
    return Pair(first.lower(), second.lower(), float(rating))


def correlations(
    laboratory: Laboratory, pairs: list[Pair], pipelines: list[str]
) -> list[dict[str, Any]]:
    """Return the correlations of word spaces counted from FrameNet, and of pipelines' vectors."""
    nlp = laboratory.base.nlp

    def of_word_space(weighting: str) -> dict[str, Any]:
        text = RawText(laboratory.exemplars.texts())
        return correlation(ProjectionSettings(words=weighting).vectors(nlp, text), nlp.vocab, pairs)

    rows = [
        {"vectors": f"word space, {weighting}"}
        | laboratory.results.step(f"wordsim-{weighting}", partial(of_word_space, weighting), pairs)
        for weighting in WEIGHTINGS
    ]
    rated: list[Language | str] = [nlp, *pipelines]
    for pipeline in rated:
        try:
            other = load(pipeline)
        except SemisrlError as error:
            logger.warning(f"Left out of the word similarities: {error}")
            continue
        name = "{lang}_{name}".format_map(other.meta)
        rows.append({"vectors": name} | correlation(model_vectors, other.vocab, pairs))
    return rows


def correlation(words: WordVectors, vocab: Vocab, pairs: list[Pair]) -> dict[str, Any]:
    """Return Spearman's correlation over all pairs. An unknown word has the cosine 0."""
    firsts, seconds, ratings = zip(*pairs, strict=True)
    left, right = words(vocab, firsts), words(vocab, seconds)
    cosines = np.einsum("ij,ij->i", left, right).round(5)
    rho = round(float(spearmanr(cosines, ratings).statistic), 3) if np.ptp(cosines) else None
    known = int((left.any(axis=1) & right.any(axis=1)).sum())
    return {"rho": rho, "pairs": len(pairs), "known": known}
