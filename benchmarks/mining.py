"""`expand` on millions of words: against parsing all, from the cache, in two workers, and by size.

    python benchmarks/mining.py TEXT.txt FOLDER [filter] [scale] [lines]

It needs FrameNet in SEMISRL_DATA, for 5 seeds of each of 100 random verbs. FOLDER keeps them.
The part `lines` reads the text with --lines, and uses the example's seeds.
"""

import os
import random
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import spacy
from lxml import etree

import spacy_semisrl
from spacy_semisrl.corpus.annotations import parse_annotations, training_set_of
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.corpus.raw_text import MiningSettings, RawText
from spacy_semisrl.projection.mining import Profiler
from spacy_semisrl.projection.settings import ProjectionSettings
from spacy_semisrl.util.diagnostics import Diagnostics

from workload import EXAMPLE, FRAMENET, LEMMAS, SEEDS_EACH, usage_of


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    lines: list[str]


def write_seeds(path: Path) -> None:
    """As in the few-seed protocol, each verb that has enough annotations is as likely."""
    files_of: dict[str, list[Path]] = {}
    for unit in etree.parse(FRAMENET / "luIndex.xml").iterfind("{*}lu"):
        if unit.get("name").endswith(".v") and int(unit.get("numAnnotInstances")):
            files_of.setdefault(unit.get("name"), []).append(
                FRAMENET / f"lu/lu{unit.get('ID')}.xml"
            )
    chance, seeds = random.Random(0), []
    for files in chance.sample(list(files_of.values()), len(files_of)):
        records = [record for record in spacy_semisrl.read(files) if len(record.frames) == 1]
        seeds += chance.sample(records, SEEDS_EACH) if len(records) >= SEEDS_EACH else []
        if len(seeds) == LEMMAS * SEEDS_EACH:
            break
    spacy_semisrl.write(seeds, path)


def expand(name: str, text: Path, folder: Path, *options: str, is_cold: bool = True) -> Run:
    if is_cold:
        shutil.rmtree(folder / "cache", ignore_errors=True)
    command = [sys.executable, "-m", "spacy_semisrl", "expand", folder / "seeds.jsonl", *options]
    output = folder / f"{text.stem}.out.jsonl"
    usage = usage_of(name, [*command, "--text", text, "-o", output])
    return Run(*usage, output.read_text("utf-8").split("\n")[:-1])


def halves_at_once(text: Path, folder: Path) -> float:
    """The seconds of two commands that share nothing, which shows what two cores can give."""
    whole, paths = text.read_text("utf-8"), [folder / "front.txt", folder / "back.txt"]
    paths[0].write_text(whole[: len(whole) // 2], "utf-8")
    paths[1].write_text(whole[len(whole) // 2 :], "utf-8")
    shutil.rmtree(folder / "cache")
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda path: expand(path.name, path, folder, is_cold=False), paths)
        return max(run.seconds for run in runs)


def against_parsing_all(text: Path, folder: Path) -> None:
    filtered = expand("filtered", text, folder)
    shutil.move(folder / "cache", folder / "filtered")
    whole = expand("parsing all", text, folder, "--parse-all")
    shutil.copytree(folder / "filtered", folder / "cache", dirs_exist_ok=True)
    shutil.rmtree(folder / "filtered")
    parser = BasePipeline(spacy.load("en_core_web_md"))
    records = spacy_semisrl.read(folder / "seeds.jsonl")
    seeds = training_set_of(parse_annotations(parser, records, Diagnostics()), parser, "auto")
    projector = ProjectionSettings().projector(parser.nlp, seeds, None, Diagnostics())
    true, found = (
        Counter(
            (predicate, *description[2:])
            for predicate, description, _ in RawText(
                text, None, MiningSettings(parse_all=parse_all)
            ).instances(parser, seeds.scheme, projector.lexicon, Profiler(True, True))
        )
        for parse_all in (True, False)
    )
    missed = true - found
    print(
        f"{whole.seconds / filtered.seconds:.1f} times as fast; "
        f"{missed.total()} of {true.total():,} uses missed; "
        f"{len(set(whole.lines) - set(filtered.lines))} neighbours differ"
    )


def by_scale(text: Path, folder: Path) -> None:
    with text.open(encoding="utf-8") as file:
        (folder / "tenth.txt").write_text(file.read(text.stat().st_size // 10), "utf-8")
        file.seek(0)
        words = sum(len(line.split()) for line in file)
    small = expand(f"{words // 10:,} words", folder / "tenth.txt", folder)
    first = expand(f"{words:,} words", text, folder)
    second = expand("from the cache", text, folder, is_cold=False)
    two = expand("2 workers", text, folder, "--workers", "2")
    assert first.lines == second.lines == two.lines
    apart = halves_at_once(text, folder)
    print(
        f"the cache is {first.seconds / second.seconds:.1f} times as fast, "
        f"2 workers {first.seconds / two.seconds:.2f} times, "
        f"and 2 commands on half each {first.seconds / apart:.2f} times; 10 times the text takes "
        f"{first.seconds / small.seconds:.1f} times the time and "
        f"{first.megabytes / small.megabytes:.2f} times the memory"
    )


def by_lines(text: Path, folder: Path) -> None:
    """With few predicates there is little to parse, so the cache has the least to gain."""
    folder = folder / "example"
    spacy_semisrl.write(EXAMPLE / "seeds.roles", folder / "seeds.jsonl")
    shutil.rmtree(os.environ["SEMISRL_CACHE"], ignore_errors=True)
    first, second = (
        expand(name, text, folder, "--lines", is_cold=False) for name in ("first", "from the cache")
    )
    assert first.lines == second.lines
    print(f"the cache is {first.processor_seconds / second.processor_seconds:.1f} times as fast")


def main(text: str, folder: str, *parts: str) -> None:
    os.environ["SEMISRL_CACHE"] = str(Path(folder, "cache"))
    if parts != ("lines",) and not Path(folder, "seeds.jsonl").exists():
        write_seeds(Path(folder, "seeds.jsonl"))
    for name, measure in ("scale", by_scale), ("filter", against_parsing_all), ("lines", by_lines):
        if name in parts or not parts:
            measure(Path(text), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
