import os
import random
import stat

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.corpus.cache import Cache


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
