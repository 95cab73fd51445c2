import pytest
import spacy
from spacy.tokens import Doc

from spacy_semisrl import SemisrlError
from spacy_semisrl.syntax.lexicon import predicate_at
from spacy_semisrl.syntax.scheme import DependencyScheme, choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree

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


def test_ud1_is_told_from_ud2_and_from_english():
    assert choose_scheme("auto", ["nsubj", "dobj", "name", "nmod:poss"], "fi").name == "ud1"
    assert choose_scheme("auto", ["nsubj", "dobj", "case", "mwe"], "en").name == "ud1"
    assert choose_scheme("auto", ["nsubj", "dobj"], "en").name == "english"


def test_a_scheme_extends_another_and_can_change_a_type(tmp_path):
    own = 'extends = "ud1"\nsupport_verbs = ["faire"]\n[types]\nobject = ["expl", "obl:arg"]'
    (tmp_path / "own.toml").write_text(own)
    scheme = choose_scheme(str(tmp_path / "own.toml"), ["dobj"], "fr")
    types = [scheme.type_of(label) for label in ("expl", "obl:arg", "obl", "dobj", "obj")]
    assert types == ["object", "object", "oblique", "object", "object"]
    assert (scheme.object, scheme.support_verbs) == ("dobj", {"faire"})
    assert DependencyScheme(**scheme.to_state()).type_of("expl") == "object"
    (tmp_path / "own.toml").write_text('extends = "penn"')
    with pytest.raises(SemisrlError, match="extends is 'penn'"):
        choose_scheme(str(tmp_path / "own.toml"), [], "fr")


@pytest.mark.parametrize(
    ("language", "verb", "particle", "predicate"),
    [
        ("de", "bieten", "an", "anbieten"),
        ("de", "anbieten", "an", "anbieten"),
        ("nl", "op_bellen", "op", "op_bellen"),
        ("sv", "tycka", "om", "tycka om"),
    ],
)
def test_a_separable_verb_is_one_predicate_under_ud(language, verb, particle, predicate):
    words, labels = [verb, particle], ["ROOT", "compound:prt"]
    doc = Doc(
        spacy.blank("xx").vocab,
        ["v", particle],
        lemmas=words,
        pos=["VERB", "ADP"],
        heads=[0, 0],
        deps=labels,
    )
    tree = DependencyTree(doc, choose_scheme("auto", labels, language))
    assert str(predicate_at(tree, [0, 1])) == predicate
