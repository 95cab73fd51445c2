import csv

from spacy_semisrl import label, write

from support import records


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_role_a_row_with_what_joins_it_back(deals, tmp_path):
    text = 'It rained.\nThe farm was sold to "a neighbour, Zoë".'
    label(deals, [{"id": 7, "text": text, "year": 2020}], tmp_path / "a.csv")
    rows = table(tmp_path / "a.csv")
    assert [(row["id"], row["frame"], row["year"]) for row in rows] == [("7", "Sale", "2020")] * 2
    for row in rows:
        assert text[int(row["start"]) : int(row["end"])] == row["text"]
        assert text[int(row["sentence_start"]) :] == row["sentence"] != text
        assert 0 < float(row["score"]) <= 1 and row["target"] == "sold"


def test_formulas_stay_text_and_a_frame_with_no_role_has_a_row(tmp_path):
    found = records(
        "[=1+1](\\@Role) [-x](@+Frame) [b](+\\@Role)", "[left](@Go) [x](Y)", "[ran](@Go)"
    )
    found[0].keys = {"id": " =HYPERLINK()", "=key": "\tx", "debt": -5}
    write(found, tmp_path / "a.csv")
    first, _, bare = table(tmp_path / "a.csv")
    names = "id", "frame", "target", "role", "text", "sentence", "'=key"
    assert all(first[name].startswith("'") for name in names) and first["debt"] == "-5"
    assert (first["pieces"], first["start"], first["end"]) == ("[[0, 4], [8, 9]]", "0", "9")
    assert (bare["id"], bare["frame"], bare["role"]) == ("3", "Go", "")
