import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.corpus.vectors import model_vectors
from spacy_semisrl.experiments.wordsim import correlation, read_pairs


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pairs.tsv", "# A comment\nCar\tbus\t7\n\ncar\tjam\t1.5\n"),
        ("pairs.csv", '\ufeffWord 1,Word 2,Human (mean)\r\n"car", bus,7\r\ncar,jam,1.5'),
    ],
)
def test_pairs_as_they_are_distributed(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_pairs(tmp_path / name) == [("car", "bus", 7), ("car", "jam", 1.5)]


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize(
    "line", ["car jam 2", "car\tjam\tnan", "car\tjam\t2,5", "car\tjam\t", "car\t \t2"]
)
def test_a_bad_line_is_located_and_never_taken_for_a_heading(tmp_path, line, number):
    lines = ["car\tbus\t7", "bus\tjam\t1"]
    lines.insert(number - 1, line)
    (tmp_path / "pairs.tsv").write_text("\n".join(lines))
    with pytest.raises(SemisrlError, match=rf"pairs\.tsv:{number}: "):
        read_pairs(tmp_path / "pairs.tsv")


def test_the_base_pipeline_on_wordsim353(data, base):
    """The ratings are those of Finkelstein et al. (2002)."""
    pairs = read_pairs(data / "roles" / "wordsim353" / "wordsim353.tsv")
    found = correlation(model_vectors, base.vocab, pairs)
    assert (found["pairs"], found["rho"]) == (353, pytest.approx(0.36, abs=0.02))
