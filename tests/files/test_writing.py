import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.files import replacing

WRITER = """
import sys
from pathlib import Path
from spacy_semisrl.files import replacing
with replacing(Path(sys.argv[1])) as scratch:
    scratch.write_text("slow")
    print(flush=True)
    input()
"""
KILLED_BETWEEN_RENAMES = """
import os, sys
from pathlib import Path
from spacy_semisrl.files import replacing
Path.replace = lambda *_: os._exit(9)
with replacing(Path(sys.argv[1])) as scratch:
    scratch.mkdir()
"""


def put(path, text="new"):
    with replacing(path) as scratch:
        scratch.write_text(text)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def names_in(folder):
    return sorted(path.name[:9] for path in folder.iterdir())


@pytest.mark.parametrize("is_folder", [False, True])
def test_output_is_replaced_whole_or_not_at_all(tmp_path, is_folder):
    def write(path, name):
        if is_folder:
            path.mkdir()
        (path / name if is_folder else path).write_text(name)

    def contents():
        return [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]

    write(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as scratch:
        write(scratch, "half")
        raise KeyboardInterrupt
    assert contents() == ["old"]
    with replacing(tmp_path / "out") as scratch:
        write(scratch, "new")
    assert contents() == ["new"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o775])
def test_a_file_keeps_its_mode_and_its_links_but_not_its_time(tmp_path, mode):
    put(file := tmp_path / "file", "old")
    file.chmod(mode)
    os.utime(file, (0, 0))
    (link := tmp_path / "link").symlink_to(file)
    put(link)
    assert link.is_symlink() and file.read_text() == "new"
    assert mode_of(file) == mode and file.stat().st_mtime > 0


def test_a_folder_and_its_files_keep_their_modes(tmp_path):
    (folder := tmp_path / "model").mkdir(0o700)
    (folder / "weights").touch(0o640)
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / "weights").write_text("new")
    assert (mode_of(folder), mode_of(folder / "weights")) == (0o700, 0o640)


def test_an_unfinished_output_and_a_private_one_are_the_owners_alone(tmp_path):
    (file := tmp_path / "checkpoint").touch(0o644)
    with replacing(file, private=True) as scratch:
        scratch.write_text("new")
        assert mode_of(scratch.parent) == 0o700
    assert mode_of(file) == 0o600


@pytest.mark.parametrize(("private", "is_inherited"), [(False, True), (True, False)])
def test_on_windows_only_a_private_output_is_made_in_a_private_folder(
    tmp_path, monkeypatch, private, is_inherited
):
    # There, the mode 0o700 gives a folder access rights that its files keep when they are moved.
    monkeypatch.setattr("spacy_semisrl.files.scratch.sys", SimpleNamespace(platform="win32"))
    (usual := tmp_path / "usual").mkdir()
    with replacing(tmp_path / "out", private=private) as scratch:
        scratch.write_text("new")
        assert mode_of(scratch.parent) == (mode_of(usual) if is_inherited else 0o700)


def test_a_failed_write_names_the_output_and_a_failed_read_does_not(tmp_path):
    put(output := tmp_path / "out.jsonl", "old")
    with pytest.raises(OSError, match="No space") as full, replacing(output):
        Path("/dev/full").write_text("new")
    with pytest.raises(FileNotFoundError) as missing, replacing(output) as scratch:
        (scratch / "part").write_text("new")
    with pytest.raises(IsADirectoryError) as taken:
        put(tmp_path)
    with pytest.raises(FileNotFoundError) as unread, replacing(output):
        (tmp_path / "in").read_text()
    names = [raised.value.filename for raised in (full, missing, taken, unread)]
    assert names == list(map(str, (output, output, tmp_path, tmp_path / "in")))
    assert output.read_text() == "old"


def test_a_fifo_is_written_through(tmp_path):
    os.mkfifo(fifo := tmp_path / "out.jsonl")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(fifo.read_text)
        put(fifo, "\x1b" * 100_000)
    assert received.result() == "\x1b" * 100_000 and fifo.is_fifo()


def test_a_fifo_that_is_closed_early_is_an_error(tmp_path):
    os.mkfifo(fifo := tmp_path / "out")
    with ThreadPoolExecutor() as pool, pytest.raises(SemisrlError, match="out: Broken pipe"):
        pool.submit(lambda: fifo.open("rb").close())
        put(fifo, "x" * 1_000_000)


def test_a_terminal_is_written_through_without_escape_codes():
    ours, terminal = os.openpty()
    put(device := Path(os.ttyname(terminal)), "Zoë \x1b[2J\x9b\r.")
    assert os.read(ours, 100).decode() == r"Zoë \x1b[2J\x9b\x0d." and device.is_char_device()


def test_the_folder_of_a_killed_run_is_removed_but_not_that_of_a_living_one(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    killed, living = (
        subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / name], **pipes) for name in "ab"
    )
    assert killed.stdout.readline() and living.stdout.readline()
    killed.kill()
    killed.wait()
    assert names_in(tmp_path) == [".semisrl-"] * 4  # A folder and a lock each
    put(tmp_path / "c")
    assert names_in(tmp_path) == [".semisrl-", ".semisrl-", "c"]
    living.communicate(b"\n")
    assert names_in(tmp_path) == ["b", "c"] and (tmp_path / "b").read_text() == "slow"


def test_a_folder_that_a_killed_run_had_moved_aside_is_put_back(tmp_path):
    put(tmp_path / "model" / "weights", "old")
    subprocess.run([sys.executable, "-c", KILLED_BETWEEN_RENAMES, tmp_path / "model"], check=False)
    assert names_in(tmp_path) == [".semisrl-"] * 2
    put(tmp_path / "other")
    assert names_in(tmp_path) == ["model", "other"]
    assert (tmp_path / "model" / "weights").read_text() == "old"


def test_a_users_folder_of_a_like_name_stays(tmp_path):
    put(tmp_path / ".semisrl-notes" / "todo.txt")
    put(tmp_path / "out")
    assert (tmp_path / ".semisrl-notes" / "todo.txt").exists()


def test_many_runs_share_a_folder(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, (tmp_path / str(number) for number in range(400))))
    assert names_in(tmp_path) == sorted(map(str, range(400)))
