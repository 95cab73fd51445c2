"""A saved pipeline holds no readable word that came only from raw text."""

import io
import json
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress
from itertools import product

import pytest
import spacy
import srsly
from spacy.cli.train import train as spacy_train

from spacy_semisrl import FrameAnnotation, Record, RoleAnnotation, label, read, train

from support import ROOT, run

SEEDS = """\
[Zorbaxo](Buyer) [acquired](@Acq) [a mill](Goods).
[Orlan](Seller) [sold](@Sale) [a farm](Goods).
"""
TEXT = """\
Patient Quilfeather Voxmoor, mail q.voxmoor@example.org, password hunter2xyzzy, was seen on Monday.

The secret buyer Plimsworth acquired Dravonix.
"""
PRIVATE = "quilfeather", "voxmoor", "hunter2xyzzy", "plimsworth", "dravonix"
SMALL = "en_core_web_sm"


def private_words_in(content):
    """The private words in some data, and in whatever is packed or compressed inside it."""
    if isinstance(content, dict):
        return private_words_in([*content, *content.values()])
    if isinstance(content, list | tuple):
        return set().union(*map(private_words_in, content))
    if isinstance(content, str):
        content = content.encode()
    if not isinstance(content, bytes):
        return set()
    lowered = content.lower()
    found = {word for word in PRIVATE if word.encode() in lowered}
    if content.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        found |= private_words_in([archive.read(name) for name in archive.namelist()])
    with suppress(zlib.error):
        found |= private_words_in(zlib.decompress(content, wbits=47))  # zlib or gzip
    if len(content) > 200:
        with suppress(ValueError, TypeError):
            found |= private_words_in(srsly.msgpack_loads(content))
    return found


def leaks(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert len(files) > 5
    return {path.name: words for path in files if (words := private_words_in(path.read_bytes()))}


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    path = tmp_path_factory.mktemp("seeds") / "seeds.roles"
    path.write_text(SEEDS)
    return path


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "voxmoor.txt"
    path.write_text(TEXT)
    return path


@pytest.fixture(scope="module")
def case(seeds, text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("case") / "pipeline"
    assert run("train", seeds, "--text", text, "-o", folder).exit_code == 0
    return folder


def test_the_search_finds_words_that_are_packed_and_compressed():
    packed = srsly.msgpack_dumps({"part": zlib.compress(b"Voxmoor" * 99), "padding": " " * 200})
    assert private_words_in(packed) == {"voxmoor"}


def test_the_command_saves_none(case, text):
    assert leaks(case) == {}
    [record] = label(case, text)
    assert [frame.frame for frame in record.frames] == ["Acq"]


@pytest.mark.slow
def test_the_wheel_holds_none(case, tmp_path):
    package = [sys.executable, "-m", "spacy", "package", case, tmp_path, "--build", "wheel"]
    subprocess.run(package, check=True)
    [wheel] = tmp_path.rglob("*.whl")
    assert any(name.endswith("strings.json") for name in zipfile.ZipFile(wheel).namelist())
    assert private_words_in(wheel.read_bytes()) == set()


def test_nor_does_the_user_even_of_words_that_are_common_in_the_text(seeds, tmp_path):
    names = ["voxmoor" + "".join(end) for end in product("bdgkmnptvz", repeat=3)][:800]
    lines = (f"We saw {' '.join(names[at : at + 20])}." for at in range(0, 800, 20))
    texts = [Record(line) for line in [*lines] * 2 + ["Plimsworth acquired Dravonix."] * 9]
    nlp = train(seeds, text=texts, base=SMALL)
    word_space = nlp.get_pipe("role_labeler").annotator.role_model.embeddings.word_space
    assert "voxmoorbbb" in word_space
    nlp.to_disk(tmp_path)
    assert leaks(tmp_path) == {} and private_words_in(nlp.to_bytes()) == set()
    sentence = "Plimsworth acquired voxmoorbbb."
    assert label(nlp, [Record(sentence)]) == label(tmp_path, [Record(sentence)])
    assert nlp(sentence)._.frames[0].roles[0].spans[0].text == "Plimsworth"


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "paper", "words": "pmi"},
        pytest.param({"method": "corpus"}, marks=pytest.mark.slow),
    ],
)
def test_other_models_save_none_of_the_raw_text_or_the_dev_set(seeds, text, tmp_path, options):
    dev = tmp_path / "dev.roles"
    dev.write_text("[Quilfeather](Seller) [sold](@Sale) [Voxmoor](Goods) to us.")
    nlp = train(seeds, tmp_path / "out", text=text, dev=dev, base=SMALL, **options)
    assert leaks(tmp_path / "out") == {} and private_words_in(nlp.to_bytes()) == set()


def test_of_a_teachers_sentences_only_the_targets_are_kept(case, seeds, text, tmp_path):
    # The status goes against the rules, so the words around the target are learned.
    roles = [RoleAnnotation("Seller", [(0, 10)])]
    frame = FrameAnnotation("Sale", [(11, 19)], roles, details={"status": "possible"})
    taught = Record(
        "Plimsworth bartered Dravonix.", [frame], complete=True, details={"teacher": "a model"}
    )
    nlp = train([*read(seeds), taught], tmp_path, text=text, teacher=case, base=SMALL)
    assert nlp.get_pipe("role_labeler").status_model
    assert leaks(tmp_path) == {} and private_words_in(nlp.to_bytes()) == set()
    assert b"barter" in nlp.get_pipe("frame_identifier").to_bytes()


def test_a_component_that_is_initialized_with_text_keeps_none(seeds, text):
    nlp = spacy.load(SMALL)
    projector = nlp.add_pipe("role_projector")
    projector.initialize(nlp=nlp, seeds=seeds, text=text)
    assert projector.annotator.projector.words.size > 5
    taught = Record("Plimsworth slept.", complete=True, details={"teacher": "a model"})
    nlp.add_pipe("role_labeler").initialize(nlp=nlp, seeds=[*read(seeds), taught])
    assert private_words_in(nlp.to_bytes()) == set()


@spacy.registry.callbacks("test_stamp")
def make_stamp():
    def stamp(nlp):
        nlp.meta["author"] = "stamped"
        return nlp

    return stamp


@pytest.mark.parametrize(
    "callback",
    [
        "test_stamp",
        *(pytest.param(c, marks=pytest.mark.slow) for c in ("semisrl.Calibrate.v1", None)),
    ],
)
def test_spacy_train_saves_neither_words_nor_the_names_of_files(seeds, text, tmp_path, callback):
    config = spacy.util.load_config(ROOT / "spacy_semisrl/configs" / "fast.cfg")
    if callback != "semisrl.Calibrate.v1":
        config["training"]["before_to_disk"] = callback and {"@callbacks": callback}
    config.to_disk(tmp_path / "config.cfg")
    dev = tmp_path / "dev.roles"
    dev.write_text("[Quilfeather](Seller) [sold](@Sale) [Voxmoor](Goods) to us.")
    paths = {"train": seeds, "text": text, "dev": dev, "base": SMALL}
    overrides = {f"paths.{name}": str(path) for name, path in paths.items()}
    spacy_train(tmp_path / "config.cfg", tmp_path / "out", overrides=overrides)
    assert leaks(tmp_path / "out") == {}
    best = tmp_path / "out" / "model-best"
    meta = json.loads((best / "meta.json").read_text())
    assert meta["performance"]["spans_frames_f"] > 0
    assert (meta["author"] == "stamped") == (callback == "test_stamp")
    assert spacy.load(best)("Plimsworth acquired Dravonix.")._.frames[0].name == "Acq"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{"steps": 2}, {"steps": 2, "method": "corpus"}, {"preset": "fast", "workers": 2}]
)
def test_nor_does_an_encoder_or_a_pool_of_workers_save_any(seeds, text, tmp_path, options):
    nlp = train(seeds, tmp_path / "out", text=text, base=SMALL, **{"preset": "accurate"} | options)
    assert leaks(tmp_path / "out") == {} and private_words_in(nlp.to_bytes()) == set()
    assert label(nlp, text) == label(tmp_path / "out", text)
