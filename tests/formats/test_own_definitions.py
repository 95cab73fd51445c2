import re

import pytest
from chat_server import DEFINITIONS

from spacy_semisrl import SemisrlError, read_frames, train

from support import records

TRADE = '[Trade]\ndescription = "A deal."\n'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "trade.toml").write_text(DEFINITIONS)
    return tmp_path / "trade.toml"


@pytest.mark.parametrize(
    "saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_frames_roles_types_and_attributes(path, saved):
    path.write_bytes(saved(DEFINITIONS))
    frames = read_frames(path)
    trade = frames["Trade"]
    assert frames.instructions == "Leave a leading preposition out of a filler."
    assert (trade.definition, trade.words) == ("A buyer buys a commodity.", ["buy"])
    assert trade.descriptions == {"Buyer": "who buys", "Commodity": "what is bought"}
    assert trade.role_types == {"Buyer": "name", "Commodity": "text"}
    assert trade.attributes == {"scope": ["single deal", "running total"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no frame is defined"),
        ("[Trade\n", "not TOML: Expected ']' at the end of a table declaration (at line 1"),
        ('Trade = "A deal."', "Trade stands above the first frame"),
        ("[Trade]", "Trade.description is missing"),
        ("[Trade]\ndescription = 5", "Trade.description must be text in quotes"),
        (TRADE + 'word = ["buy"]', "Trade.word is no known key; did you mean 'words'?"),
        (TRADE + 'words = "buy, sell"', "Trade.words must be a list"),
        (TRADE + 'instructions = "Be brief."', "Trade.instructions: instructions must stand above"),
        (TRADE + 'roles = "Buyer"', "Trade.roles must be a table"),
        (
            TRADE + 'roles.Price = { type = "cash" }',
            "Trade.roles.Price.type is 'cash', but must be",
        ),
        (TRADE + 'roles.Price = { typ = "money" }', "Trade.roles.Price.typ is no known key"),
        (TRADE + 'roles = ["Buyer", "buyer"]', "Trade.roles.buyer differs from Buyer only in"),
        (TRADE + 'attributes.scope = ["all"]', "Trade.attributes.scope needs at least two"),
        (TRADE + 'attributes.status = ["a", "b"]', "Trade.attributes.status: the frame has a"),
        (TRADE + '[Trad.roles]\nBuyer = "who"', "Trad.description is missing"),
        ('["-"]\ndescription = "None."', "'-' cannot be a name"),
        pytest.param("#" * 1_000_001, "a definitions file may have at most", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_key(path, content, message):
    path.write_text(content)
    with pytest.raises(SemisrlError, match=re.escape(f"{path}: {message}")):
        read_frames(path)


def test_a_misspelt_seed_is_an_error(path):
    seeds = records("[Chile](Buyer) [bought](@Trade) it.", "[Peru](Buyer) [bought](@Traed) it.")
    with pytest.raises(SemisrlError, match=r"roles:2: the frame 'Traed' .* did you mean 'Trade'"):
        train(seeds, definitions=path, base="blank:en")


def test_what_has_no_example_is_reported_and_the_definitions_are_stored(path, nlp, caplog):
    path.write_text(DEFINITIONS + '[Strike]\ndescription = "Workers stop work."')
    labeler = nlp.add_pipe("role_labeler")
    labeler.initialize(
        nlp=nlp, seeds=records("[Peru](Buyer) [bought](@Trade) it."), definitions=path
    )
    assert "frames with no example, which will never be found (1):\n  Strike" in caplog.text
    assert (
        "roles with no example, which will never be found (1):\n  Trade: Commodity" in caplog.text
    )
    restored = nlp.add_pipe("role_labeler", "restored").from_bytes(labeler.to_bytes())
    assert restored.definitions.to_state() == read_frames(path).to_state()


def test_definitions_that_are_pasted_from_a_chat(tmp_path):
    (path := tmp_path / "a.toml").write_text(
        '```toml\n[Buy]\ndescription\xa0= "A\xa0deal."\nwords = ["take\xa0over"]\n```\n', "utf-8"
    )
    assert (read_frames(path)["Buy"].definition, read_frames(path)["Buy"].words) == (
        "A deal.",
        ["take over"],
    )
    path.write_text("[Buy]\ndescription = “A deal.”", "utf-8")
    with pytest.raises(SemisrlError, match=r'line 2.*write " in place of “'):
        read_frames(path)
