import pytest

from spacy_semisrl.files import replacing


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
