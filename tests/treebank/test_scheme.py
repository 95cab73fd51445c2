import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import stats, transform

from trees import TREES, shown, tree_of

CROSSING = "(S (XP (NN 0=a) (ZZ 2=c)) (VVFIN 1=b))"


def test_the_scheme_is_told_from_the_labels():
    assert stats(TREES / "negra-style.dbr")["scheme"] == "negra"
    assert stats(TREES / "tueba-style.penn")["scheme"] == "tueba"
    assert stats(tree_of("(S (NP-SBJ (NNS cats)))"))["scheme"] == "penn"


def test_labels_that_a_scheme_does_not_cover_are_reported(caplog):
    list(transform(tree_of(CROSSING), "resolve_crossing", scheme="tiger"))
    assert "Unknown category labels for the scheme negra: XP (1)" in caplog.text
    assert "Unknown tag labels for the scheme negra: ZZ (1)" in caplog.text


def test_a_users_scheme_extends_one_of_ours(tmp_path, caplog):
    scheme = tmp_path / "mine.toml"
    scheme.write_text(
        'extends = "negra"\ncategories = ["XP"]\ntags = ["ZZ"]\n[heads]\nXP = ["last ZZ"]'
    )
    (tree,) = transform(tree_of(CROSSING), "resolve_crossing", scheme=scheme)
    assert shown(tree) == "(S (NN a) (VVFIN b) (XP (ZZ c)))" and not caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("punctuation = ','", "must be a list of strings"),
        ("puncts = []", "'puncts', but must be one of"),
        ("version = 2", "upgrade"),
        ("extends = 'x'", "must be one of: negra"),
        ("heads = 3", "must be a table"),
        ("[heads]\nS = ['middle NN']", "first, last"),
        ("[flatten]\nphrases = []", r"\[\[flatten\]\]"),
        ("tags = [", "not TOML"),
    ],
)
def test_mistakes_in_a_scheme_are_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(SemisrlError, match=rf"mine\.toml: .*{message}"):
        stats(tree_of(CROSSING), scheme=tmp_path / "mine.toml")
