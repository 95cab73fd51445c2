"""The gold labels that status.py and referents.py measure against."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import spacy_semisrl
from spacy_semisrl import FrameAnnotation, Record
from spacy_semisrl.data.records import Offsets

# In CoNLL-U's Entity: "(12-person-..." opens a mention, "12)" closes one, and "(12-...)" does both.
_BRACKET = re.compile(r"\((?P<opens>\d+)[^()]*(?P<at_once>\))?|(?P<closes>\d+)\)")


@dataclass
class CoreferenceDocument:
    """A text, and for each mention the offsets of its head word and the number of its entity."""

    name: str
    text: str
    heads: list[tuple[Offsets, str]]


def propbank(folder: Path, part: str) -> Iterator[Record]:
    """Yield the English Web Treebank's sentences. A verb that has an ARGM-NEG is negated."""
    release = folder / "propbank-release"
    for listed in (release / f"docs/evaluation/ewt.{part}.txt").read_text().split():
        genre, section, name = listed.removesuffix(".conllu").split("/")
        skeleton = release / "data/google/ewt" / genre / section / f"{name}.gold_skel"
        source = folder / "UD_English-EWT/not-to-release/sources" / genre / f"{name}.conllu"
        if not skeleton.is_file():
            continue
        for labels, rows in zip(_blocks(skeleton), _blocks(source), strict=True):
            text, offsets = _spelled(words := _words(rows))
            columns = [line.split() for line in labels]
            if len(columns) != len(words):
                continue
            predicates = [at for at, row in enumerate(columns) if row[7] != "-"]
            frames = [
                FrameAnnotation(
                    columns[at][7],
                    [offsets[at]],
                    details={"status": "negated" if _has_negation(columns, number) else "actual"},
                )
                for number, at in enumerate(predicates)
                if columns[at][4].startswith("VB")
            ]
            yield Record(text, frames)


def _has_negation(columns: list[list[str]], predicate: int) -> bool:
    return any(row[8 + predicate].startswith("(ARGM-NEG") for row in columns)


def events(folder: Path, part: str) -> Iterator[Record]:
    """Yield PHEE's or CASIE's sentences that have events, with their labels as statuses."""
    for record in spacy_semisrl.read(folder / f"{part}.jsonl"):
        for frame in record.frames:
            is_possible = (
                frame.keys.get("speculated") or frame.keys.get("realis", "Actual") != "Actual"
            )
            status = "possible" if is_possible else "actual"
            frame.details["status"] = "negated" if frame.keys.get("negated") else status
            if "realis" in frame.keys:
                frame.details["attributes"] = {"realis": frame.keys["realis"]}
        if record.frames:
            yield record


def gum(folder: Path, part: str) -> Iterator[CoreferenceDocument]:
    """Yield GUM's documents, but for those from Reddit, whose words are not distributed."""
    sections = (folder / "splits.md").read_text().split("\n## ")
    listed = next(section for section in sections if section.split()[0] == part)
    for name in re.findall(r"\* (\S+)", listed):
        if "reddit" in name:
            continue
        text, heads, opened = "", [], defaultdict(list)
        for rows in _blocks(folder / "dep" / f"{name}.conllu"):
            if text:
                text += "\n\n" if any(row.startswith("# newpar") for row in rows) else " "
            sentence, offsets = _spelled(words := _words(rows))
            for at, word in enumerate(words):
                marks = re.search(r"(?:^|\|)Entity=([^|]*)", word[9])
                for bracket in _BRACKET.finditer(marks[1] if marks else ""):
                    entity = bracket["opens"] or bracket["closes"]
                    if bracket["opens"]:
                        opened[entity].append(at)
                    if bracket["at_once"] or bracket["closes"]:
                        mention = range(opened[entity].pop(), at + 1)
                        head = next(w for w in mention if int(words[w][6]) - 1 not in mention)
                        start, end = offsets[head]
                        heads.append(((len(text) + start, len(text) + end), entity))
            text += sentence
        yield CoreferenceDocument(name, text, sorted(heads))


def _blocks(path: Path) -> list[list[str]]:
    return [block.split("\n") for block in path.read_text("utf-8").strip().split("\n\n")]


def _words(lines: list[str]) -> list[list[str]]:
    """Return the rows of a sentence's words, with a contraction's spacing moved onto its parts."""
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    words = [row for row in rows if row[0].isdecimal()]
    for row in rows:
        if "-" in row[0]:
            first, last = map(int, row[0].split("-"))
            for word in words[first - 1 : last - ("SpaceAfter=No" not in row[9])]:
                word[9] += "|SpaceAfter=No"
    return words


def _spelled(words: list[list[str]]) -> tuple[str, list[Offsets]]:
    """Return a sentence as it was written, and the offsets of its words."""
    text, offsets = "", []
    for word in words:
        offsets.append((len(text), len(text) + len(word[1])))
        text += word[1] + " " * ("SpaceAfter=No" not in word[9])
    return text.rstrip(), offsets
