import pytest
from lxml import etree

from spacy_semisrl import SemisrlError, read, treebank, write

from support import marked, records

WORDS = "Der Hund , der bellt , hört Käseverkauf zu".split()  # noqa: SIM905
TERMINALS = "".join(f'<t id="s1_{n}" word="{w}" pos="X"/>' for n, w in enumerate(WORDS, 1))
XML = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus><head><frames><frame name="Declared"/></frames></head><body><s id="s1"><graph>
<terminals>{TERMINALS}</terminals><nonterminals>
<nt id="s1_500" cat="S"><edge idref="s1_4"/><edge idref="s1_5"/></nt>
<nt id="s1_501" cat="NP"><edge idref="s1_500"/><edge idref="s1_1"/><edge idref="s1_2"/></nt>
</nonterminals></graph><sem>
<splitwords><splitword idref="s1_8">
<part id="s1_8_s0" word="Käse"/><part id="s1_8_s1" word="Verkauf"/></splitword></splitwords>
<frames><frame name="Hear" id="f1"><flag name="Metaphor"/>
<target lemma="zuhören"><fenode idref="s1_9"/><fenode idref="s1_7"/></target>
<fe name="Hearer"><fenode idref="s1_501"/></fe><fe name="Place"><fenode idref="s7_2"/></fe></frame>
<frame name="Sell"><target><fenode idref="s1_8_s1"/></target>
<fe name="Goods"><fenode idref="s1_8_s0"/></fe><fe name="Seller"/></frame>
<frame name="Lost"/></frames><usp><uspframes><uspblock/></uspframes></usp></sem></s></body></corpus>
"""


def saved(folder, text=XML):
    (folder / "a.xml").write_text(text, "latin-1")
    return folder / "a.xml"


def test_phrases_parts_of_words_flags_and_what_is_not_read(tmp_path, caplog):
    (record,) = read(saved(tmp_path))
    assert marked(record) == [
        "[Der Hund , der bellt](Hearer) , [hört](@Hear) Käseverkauf [zu](@Hear)",
        "Der Hund , der bellt , hört [Käse](Goods)[verkauf](@Sell) zu[](Seller)",
    ]
    assert (record.frames[0].lemma, record.frames[0].keys) == ("zuhören", {"flags": ["Metaphor"]})
    for note in ("a.xml:11: Place", "no target", "Underspecified"):
        assert note in caplog.text
    write([record], tmp_path / "b.xml")
    assert read(tmp_path / "b.xml") == [record]


def test_a_missing_node_has_its_line(tmp_path):
    with pytest.raises(SemisrlError, match=r"a\.xml:11: the sentence has no node s1_502"):
        read(saved(tmp_path, XML.replace('fenode idref="s1_501', 'fenode idref="s1_502')))


def test_the_output_is_tiger_xml_with_a_sentence_for_each(tmp_path):
    (record,) = records("It cost $5. ? [Ann](Theme) [left](@Go), <b>.")
    record.frames[0].details["unchecked"] = True
    write([record], tmp_path / "a.xml")
    first, second = read(tmp_path / "a.xml")
    assert (first.text, marked(second)) == ("It cost $5. ?", ["? [Ann](Theme) [left](@Go), <b>."])
    assert etree.parse(tmp_path / "a.xml").find("head/{*}frames/*/*").get("name") == "Theme"
    assert len(list(treebank.read(tmp_path / "a.xml"))) == 2
