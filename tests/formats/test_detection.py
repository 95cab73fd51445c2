"""Each format's files are recognized as that format, and no other format claims them."""

from pathlib import Path

import pytest

from spacy_semisrl import read, treebank, write
from spacy_semisrl.files import read_text
from spacy_semisrl.formats.catalog import FORMATS
from spacy_semisrl.formats.detection import format_of
from spacy_semisrl.formats.options import ReadOptions
from spacy_semisrl.treebank.formats import registry as tree_formats

from release import NAMESPACE, write_release
from support import ROOT, on_tree
from trees import ENGLISH

SAMPLES = {
    "bionlp": ["tests/formats/cases/bionlp/*.a[12]"],
    "brat": ["tests/formats/cases/brat-*/*.ann"],
    "conll": ["tests/formats/cases/conll2008.conll"],
    "conllu": ["tests/formats/cases/*.conllu*"],
    "conll2012": ["tests/formats/cases/conll2012.conll"],
    "roles": ["tests/formats/cases/*.roles", "examples/**/*.roles"],
    "doccano": ["tests/formats/cases/doccano.jsonl"],
    "prodigy": ["tests/formats/cases/prodigy.jsonl"],
    "oneie": ["tests/formats/cases/event-mentions.jsonl"],
    "jsonlist": ["tests/formats/cases/own-records-in-a-list.json"],
    "webanno": ["tests/formats/cases/inception-relations.tsv"],
    "labelstudio": ["tests/formats/flawed/two-way-arrow.json"],
    "salsa": ["tests/formats/cases/salsa.xml"],
    "articles": ["tests/formats/cases/articles.csv"],
    "table": ["tests/formats/cases/fenced-table.csv"],
    "jsonl": ["tests/stored/*/*.jsonl"],
    "spacy": ["tests/stored/*/*.spacy"],
    "text": ["examples/**/*.txt", "tests/events/wire.txt"],
}
REAL_SAMPLES = {
    "framenet": ["framenet_v17/fulltext/*.xml", "framenet_v17/lu/lu1??.xml"],
    "jsonl": ["events/*/*.jsonl"],
    "conllu": ["roles/up-english/*.conllu"],
    "conll": ["roles/open-sesame/*.conll", "roles/latvian/*.conll2009"],
    "conll2012": ["propbank/propbank-release/data/google/ewt/email/**/*.gold_skel"],
    "webanno": ["roles/webanno/*.tsv"],
    "brat": ["roles/brat/*.ann"],
}
REAL_TREES = {
    "brackets": ["craft/penn/*", "refup/*.penn", "reference/*.mrg", "classig/*.penn"],
    "tiger": ["pcc/syntax/*"],
    "alpino": ["alpino/cdb/1??.xml"],
}
RECORD = on_tree("[Ann](Theme) [left](@Go)", "Ann/Ann/PROPN/1/nsubj left/leave/VERB/1/root")


def check_recognized(path, name):
    own = FORMATS[name].read
    assert format_of(path, ReadOptions()).read is own, path
    if name != "spacy":
        # A pipe has no suffix, so there every format may claim it.
        start = read_text(path, "latin-1")[:50_000]
        rivals = [n for n, e in FORMATS.items() if e.read is not own and e.claims]
        assert [rival for rival in rivals if FORMATS[rival].claims(start)] == [], path


def files_of(root, samples):
    for name, patterns in samples.items():
        for pattern in patterns:
            paths = sorted(root.glob(pattern))
            assert paths, pattern
            yield from ((path, name) for path in paths)


def test_the_samples():
    for path, name in files_of(ROOT, SAMPLES):
        check_recognized(path, name)


@pytest.mark.parametrize("name", [n for n, e in FORMATS.items() if e.read and e.is_writable])
def test_what_each_writer_writes(tmp_path, name):
    for suffix in FORMATS[name].suffixes or [".conll"]:
        write([RECORD], path := tmp_path / f"a{suffix}", format=name)
        check_recognized(path, name)


def test_a_single_file_of_framenet_whose_header_names_its_corpus(tmp_path):
    unit = write_release(tmp_path, {"leave.v": ["[Ann](Theme) [left](@Go)"]}) / "lu" / "lu0.xml"
    top, rest = unit.read_text().split("\n", 1)
    assert NAMESPACE in top
    unit.write_text(f'<!-- <corpus> -->{top}<header><corpus name="ANC"/></header>{rest}')
    check_recognized(unit, "framenet")
    assert [frame.frame for record in read(unit) for frame in record.frames] == ["Go"]


@pytest.mark.parametrize("name", [n for n, e in tree_formats.FORMATS.items() if e.lines])
def test_what_each_writer_of_trees_writes(tmp_path, name):
    treebank.write(ENGLISH, path := Path(tmp_path, "trees"), format=name)
    found = tree_formats.FORMATS[tree_formats._detect_format(path)]
    assert found.read is tree_formats.FORMATS[name].read


def test_real_corpora(data):
    for path, name in files_of(data, REAL_SAMPLES):
        check_recognized(path, name)
    for path, name in files_of(data / "treebanks", REAL_TREES):
        assert tree_formats._detect_format(path) == name, path
    document = read(data / "framenet_v17" / "fulltext" / "ANC__110CYL067.xml")
    assert sum(len(record.frames) for record in document) == 184
