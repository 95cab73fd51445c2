import shutil

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.files import check_not_read, check_output_folder, converting, replacing

from support import ROOT


def test_an_output_may_not_be_a_file_that_an_input_folder_links_to(tmp_path):
    (gold := tmp_path / "gold.roles").touch()
    (folder := tmp_path / "inputs").mkdir()
    check_not_read(gold, folder, None, "en_core_web_md", "a text " * 100)
    (folder / "link.roles").symlink_to(gold)
    with pytest.raises(SemisrlError, match=r"among the inputs, as .*link\.roles"):
        check_not_read(gold, [folder])


def test_an_output_may_lie_in_a_pipeline_but_not_be_a_part_of_it(tmp_path):
    trained = shutil.copytree(ROOT / "tests/stored/example/pipeline", tmp_path / "pipeline")
    (notes := trained / "predicted.jsonl").touch()
    check_not_read(notes, trained)
    notes.unlink()
    with pytest.raises(SemisrlError, match="among the inputs"):
        check_not_read(trained / "role_labeler" / "state.msgpack", trained)


@pytest.mark.parametrize(
    ("output", "cause"), [("-", "a pipe"), ("file/out", "a file"), ("base", "among the inputs")]
)
def test_what_cannot_be_an_output_folder(tmp_path, monkeypatch, output, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "base").mkdir()
    with pytest.raises(SemisrlError, match=cause):
        check_output_folder(output, tmp_path / "base")


@pytest.mark.parametrize(
    ("old", "new", "loss"),
    [
        ('{"a":"Zo\\u00eb \\ud83d\\ude00","b":1}', '{"b": 1, "a": "Zoë 😀", "c": 2}', None),
        ("One\n# Ask Bo\n", "One\n", r"'#' at .*a\.txt:2"),
        ("One\nOne\n", "One\n", "an occurrence of 'One'"),
    ],
)
def test_a_file_is_converted_in_place_only_if_all_of_it_stays(tmp_path, old, new, loss):
    def convert():
        with converting(path, path, "utf-8") as output, replacing(output) as scratch:
            scratch.write_text(new, "utf-8")

    (path := tmp_path / "a.txt").write_text(old)
    if loss:
        with pytest.raises(SemisrlError, match=f"not converted in place.*{loss}"):
            convert()
    else:
        convert()
    assert path.read_text("utf-8") == (old if loss else new) and list(tmp_path.iterdir()) == [path]
