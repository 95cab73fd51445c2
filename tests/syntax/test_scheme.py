import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.syntax.scheme import choose_scheme

OWN = """subject = "SUBJ"
passive_subject = "SUBJ"
object = "OBJ"
[types]
subject = ["SUBJ"]
object = ["OBJ"]
other = ["TOP"]
"""


def test_real_parsers_are_recognized(base, german):
    assert choose_scheme("auto", base.pipe_labels["parser"], "en").name == "english"
    assert choose_scheme("auto", german.pipe_labels["parser"], "de").name == "tiger"
    assert choose_scheme("auto", ["nsubj", "obj", "obl:tmod"], "en").name == "ud"
    assert choose_scheme("auto", ["nsubj", "ROOT"], "lv").name == "ud"


@pytest.mark.parametrize("name", ["auto", "ud"])
def test_unknown_labels_are_an_error(name):
    with pytest.raises(SemisrlError, match=r"not know.* OBJ, SUBJ"):
        choose_scheme(name, ["SUBJ", "OBJ"], "en")


def test_a_scheme_of_ones_own(tmp_path):
    (tmp_path / "own.toml").write_text(OWN)
    assert choose_scheme(str(tmp_path / "own.toml"), ["SUBJ"], "xx").type_of("OBJ") == "object"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("subject = ", "not TOML"),
        (OWN.replace("other", "misc"), "'misc', but must be one of"),
        ("pasive = []\n" + OWN, "no such keys as: pasive"),
        ('passive = "x"\n' + OWN, "list of strings"),
        (OWN.partition("\n")[2], "needs a label for 'subject'"),
    ],
)
def test_mistakes_in_a_scheme_are_named(tmp_path, content, cause):
    (tmp_path / "own.toml").write_text(content)
    with pytest.raises(SemisrlError, match=f"own.toml.*{cause}"):
        choose_scheme(str(tmp_path / "own.toml"), [], "xx")
