import os
import random
import stat

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.corpus import cache as module
from spacy_semisrl.corpus.cache import PARSING_CODE, Cache
from spacy_semisrl.experiments.result_cache import ResultCache
from spacy_semisrl.files import command_scope


def modes(folder):
    return {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in (folder, *folder.rglob("*"))}


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_only_its_owner_can_read_it_even_if_others_once_could(tmp_path):
    Cache(folder := tmp_path / "cache").put("key", "a password")
    assert modes(folder) == {(True, 0o700), (False, 0o600)}
    for path in folder, *folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    assert Cache(folder).get("key") == "a password"
    assert modes(folder) == {(True, 0o700), (False, 0o600)}


def test_a_folder_that_holds_other_things_keeps_its_mode_and_its_files(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMISRL_CACHE_GB", "0")
    (tmp_path / "notes.txt").write_text("Mine")
    tmp_path.chmod(0o755)
    for _ in range(2):
        Cache(tmp_path).put("key", "value")
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755
    assert entries(tmp_path) == [tmp_path / "notes.txt"]


@pytest.mark.parametrize("is_one_run", [True, False])
def test_past_its_limit_it_drops_what_was_used_longest_ago(tmp_path, monkeypatch, is_one_run):
    monkeypatch.setenv("SEMISRL_CACHE_GB", str(10_000 / 10**9))
    cache, noise = Cache(tmp_path), random.Random(0)
    for number in range(30):
        for path in entries(tmp_path):  # A second passes, whatever the clock's resolution.
            os.utime(path, (0, path.stat().st_mtime - 1))
        cache = cache if is_one_run else Cache(tmp_path)
        cache.put(str(number), noise.randbytes(1000))
        assert cache.get("0") and sum(path.stat().st_size for path in entries(tmp_path)) <= 10_000
    kept = [number for number in range(1, 30) if cache.get(str(number))]
    assert len(kept) >= 7 and kept == list(range(30 - len(kept), 30))


@pytest.mark.parametrize("limit", ["2GB", "-1", "nan"])
def test_a_limit_that_is_no_size_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setenv("SEMISRL_CACHE_GB", limit)
    with pytest.raises(SemisrlError, match="SEMISRL_CACHE_GB"):
        Cache(tmp_path)


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes a file of a stand-in for the package, as between two runs."""

    def change(name):
        (path := tmp_path / "package" / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write("# changed\n")
        module.code_digest.cache_clear()

    assert all((module._PACKAGE / name).is_dir() for name in PARSING_CODE)
    monkeypatch.setattr(module, "_PACKAGE", tmp_path / "package")
    change("corpus/a.py")
    yield change
    module.code_digest.cache_clear()


@pytest.mark.parametrize(
    ("changed", "keeps_results", "keeps_trees"),
    [
        ("models/__pycache__/a.pyc", True, True),
        ("models/a.py", False, True),
        ("treebank/schemes/a.toml", False, True),
        ("corpus/a.py", False, False),
    ],
)
def test_what_other_code_has_made_is_not_returned(
    tmp_path, edit, changed, keeps_results, keeps_trees
):
    ResultCache(tmp_path / "runs").step("F1", lambda: "old")
    Cache(tmp_path / "trees", PARSING_CODE).put("key", "old")
    edit(changed)
    assert (ResultCache(tmp_path / "runs").step("F1", lambda: "new") == "old") == keeps_results
    assert list(Cache(tmp_path / "trees", PARSING_CODE).values()) == ["old"] * keeps_trees


def test_a_result_depends_on_the_users_code(tmp_path):
    code, found = tmp_path / "transforms.py", []
    for run, source in enumerate(["a = 1", "a = 1", "a = 2"]):
        code.write_text(source)
        with command_scope(code):
            found.append(ResultCache(tmp_path / "runs").step("F1", lambda run=run: run))
    assert found == [0, 0, 2]
