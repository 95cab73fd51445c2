"""The status of the word after each *. The sentences and labels are model-written."""

import pytest

from spacy_semisrl import SemisrlError
from spacy_semisrl.syntax.scheme import DependencyScheme, choose_scheme

from support import annotated_at_star, tree_doc

ENGLISH = {
    "actual": """
        Acme *bought Bolt.
        Acme did not buy Bolt but *sold its mills.
        Acme not only *bought Bolt but also sold its mills.
        Acme *bought no fewer than six mills.
        Acme *bought Bolt, not Corvane.
        Acme *bought a firm that makes no profit.
        Acme *bought Bolt without telling anyone.
        Acme was able to *sell the mills.
        Acme managed to *sell the mills.
        Acme succeeded in *buying Bolt.
        Acme did not fail to *buy Bolt.
        Acme *bought almost all of Bolt.
        Acme *raised nearly $5 million.
        Acme *bought Bolt and will sell the mills.
        Acme will sell the mills that it *bought in 2019.
        Acme, which *bought Bolt last year, will not sell the mills.
        Acme did not say why it *bought Bolt.
        Acme did not disclose how much it *paid for Bolt.
        Acme declined to say why it *sold the mills.
        Acme said it *bought Bolt.
        Acme announced that it has *acquired Bolt.
        Acme said it completed the *acquisition of Bolt.
        Acme completed its previously announced *acquisition of Bolt.
        Acme regrets *buying Bolt.
        Acme admitted *selling the mills.
        After *buying Bolt, Acme may sell the mills.
        Acme was forced to *sell the mills.
        Acme had to *sell the mills.
        Acme went on to *buy Bolt.
        Acme paid $5 million to *buy Bolt.
        Acme exercised its option to *buy Bolt.
        Acme began *selling the mills.
        Acme was fined for *selling the mills.
        Acme *sold the mills because it could not pay its debts.
        Acme could not pay its debts, so it *sold the mills.
        Acme *sold the mills to raise cash.
        In May, Acme *bought Bolt.
        Although it did not want to, Acme *sold the mills.
        Acme *bought Bolt, the company said, but it will not keep it.
        Acme *bought Bolt, but terms were not disclosed.
        Terms of the *sale were not disclosed.
        The *acquisition of Pinecrest by a pension fund surprised analysts.
        When Acme *bought Bolt, it closed the mills.
        Acme confirmed reports that it had *bought Bolt.
        Acme did not hesitate to *buy Bolt.
        Acme, unable to pay its debts, *sold the mills.
        Acme reportedly *bought Bolt.
        The dockers called off their three-week *strike on Friday.
        Printers called off a week-old *strike.
        Printers want to stay on *strike.
        Firms plan to offset a *strike in the ports.
        Norbank did not *cut its prime rate until Monday.
        The mills were not *sold until prices had risen.
        Dockers voted on Sunday to accept the offer and returned to work after a one-month *strike.
        Dockers voted to accept the offer and *returned to work.
        Exports may fall because of a *strike by seamen.
        The union agreed to end a *strike at the port.
        Talks failed to settle a *strike by miners.
        The *strike was called to press for higher pay.
        The *strike threatens grain exports.
        Seamen have been on *strike for three weeks.
        Ships will be delayed following a *walkout by tug crews.
    """,
    "negated": """
        Acme did not *buy Bolt.
        Acme hasn't *bought Bolt.
        Acme never *bought Bolt.
        Acme no longer *sells mills.
        Acme *bought no shares.
        Nobody *bought the mill.
        None of the banks *bought the mill.
        No company has *acquired the mill.
        Neither Acme nor Bolt *bought the mill.
        Acme neither bought nor *sold shares.
        Acme did not buy or *sell shares.
        Acme grew without *buying Bolt.
        Instead of *buying Bolt, Acme built a plant.
        The company denied *buying Corvane.
        The company denied that it had *bought Corvane.
        The company denied reports that it had *bought Corvane.
        The company denied any plans to *buy Corvane.
        The company denied it was planning to *sell the mills.
        The company denied having *sold the mills.
        Acme failed to *acquire Bolt.
        The firm has not, so far, *hired anyone.
        A deal to *acquire Bolt fell apart last week.
        Reports that the bank *sold its stake are false.
        Acme failed in its attempt to *acquire Bolt.
        Acme tried and failed to *acquire Bolt.
        Acme refused to *sell the mills.
        Acme declined to *sell the mills.
        Acme was unable to *sell the mills.
        Acme was not able to *sell the mills.
        Acme did not manage to *sell the mills.
        Acme has yet to *sell the mills.
        Acme has no plans to *sell the mills.
        Acme has no intention of *selling the mills.
        Acme does not intend to *sell the mills.
        Acme decided not to *sell the mills.
        Acme agreed not to *sell the mills.
        Acme dropped its plan to *buy Bolt.
        Acme abandoned plans to *buy Bolt.
        Acme withdrew its offer to *buy Bolt.
        Acme called off talks to *buy Bolt.
        Acme terminated its agreement to *acquire Bolt.
        Bolt rejected an offer to *buy its mills.
        Regulators blocked Acme from *buying Bolt.
        The court prevented Acme from *selling the mills.
        Acme ruled out *selling the mills.
        Acme stopped short of *buying Bolt.
        It said it would not *sell its mills, but may sell off a stake in Calder Rail.
        The *acquisition of Bolt fell through.
        Regulators blocked the *acquisition of Bolt.
        Acme called off the *sale of its mills.
        The *sale was cancelled.
        There was no *sale.
        The *sale did not take place.
        It is not true that Acme *bought Bolt.
        Acme cannot *sell the mills.
        Acme won't be *selling the mills.
        The mills were never *sold.
        The mills have not yet been *sold.
        The mills were *sold to no one.
        At no time did Acme *buy Bolt.
        Acme is not expected to *buy Bolt.
        Acme dismissed speculation that it would *sell the mills.
        Acme is no longer seeking to *buy Bolt.
        Acme backed away from *buying Bolt.
        Dockers voted against a *strike.
        Dockers called off a planned *strike.
        Dockers called off their planned two-day *strike.
        Dockers called off a *strike planned for Monday.
        Dockers did not go on *strike.
        Norbank will not *cut its prime rate until Monday.
        The seamen are not on *strike.
        The bank decided against a rate *cut.
        A late offer averted a *strike by pilots.
        The court banned a *strike by air traffic controllers.
    """,
    "possible": """
        Acme may manage to *sell the mills.
        It said it would not sell its mills, but may *sell off a stake in Calder Rail.
        Acme is seeking to be *acquired.
        Acme will *buy Bolt.
        Provided the bank *raises the money, the deal goes ahead.
        Acme could *buy Bolt.
        Acme is to *buy Bolt.
        Acme is going to *buy Bolt.
        Acme is about to *buy Bolt.
        Acme is set to *buy Bolt.
        Acme is expected to *buy Bolt.
        Acme is close to *buying Bolt.
        Acme is in talks to *buy Bolt.
        Acme is in talks about *buying Bolt.
        Acme is considering *selling the mills.
        Acme is weighing *selling the mills.
        Acme is interested in *buying Bolt.
        Acme is thinking of *buying Bolt.
        Acme promised to *hire 200 workers.
        Acme signed a letter of intent to *buy Bolt.
        Acme signed a definitive agreement to *acquire Bolt.
        Acme reached an agreement in principle to *sell its mills.
        Acme has an option to *buy Bolt.
        Acme has the right to *buy more shares.
        Acme made an offer to *buy Bolt.
        Acme to *buy Bolt
        Bolt to be *acquired by Acme
        If Acme *buys Bolt, prices will rise.
        Prices rise unless Acme *buys Bolt.
        Had Acme *bought Bolt, prices would have risen.
        Should Acme *buy Bolt, prices will rise.
        Acme would have *bought Bolt.
        Did Acme *buy Bolt?
        Has Acme *sold the mills?
        It is unclear whether Acme *bought Bolt.
        Acme would not say whether it had *bought Bolt.
        Acme declined to comment on reports that it had *bought Bolt.
        Rumours that Acme *bought Bolt lifted the shares.
        Acme is rumoured to have *bought Bolt.
        Acme allegedly *sold the mills.
        Perhaps Acme *bought Bolt.
        Analysts expect Acme to *buy Bolt.
        Analysts believe Acme *bought Bolt.
        Acme asked Bolt to *sell the mills.
        Acme plans to buy Bolt and *sell the mills.
        Acme will buy Bolt and *sell the mills.
        Acme sold the mills to *raise cash.
        The proposed *acquisition of Bolt worries unions.
        The *acquisition is subject to approval.
        The *acquisition is expected to close in June.
        The *sale will be completed in June.
        Acme is exploring a *sale of its mills.
        Acme is weighing a *sale of its mills.
        Acme is mulling the *sale of its mills.
        Acme is unlikely to *buy Bolt.
        *Sell the mills.
        Acme threatened to *sue Bolt.
        Acme did not rule out *selling the mills.
        Acme is *buying Bolt next year.
        Acme *sells the mills only if prices rise.
        When Acme *buys Bolt, it will close the mills.
        Acme won approval to *buy Bolt.
        Acme was accused of *selling fake shares.
        Acme is said to be *buying Bolt.
        A *strike by dockers is looming.
        Dockers called a *strike for next Monday.
        The union has called a 24-hour *strike.
        Dockers voted for a *strike.
        Miners voted in favour of a *strike.
        The *strike is set for March 12.
        The *strike, scheduled for Tuesday, worries exporters.
        Tomorrow's *strike worries exporters.
        The union held a *strike ballot.
        Hopes of a rate *cut lifted shares.
        Dealers saw room for a *cut in the discount rate.
        Industry urged a *cut in interest rates.
        Ships would leave in the event of a *strike.
    """,
}
GERMAN = {
    "actual": """
        Die Bank hat die Firma *gekauft.
        Die Bank musste die Firma *verkaufen.
        Die Firma wurde *verkauft.
        Es gelang der Bank, die Firma zu *kaufen.
        Die Bank sagte, sie habe die Firma *gekauft.
        Die Bank *kaufte nicht nur die Firma, sondern auch das Werk.
    """,
    "negated": """
        Die Bank hat die Firma nicht *gekauft.
        Die Bank *kauft keine Aktien.
        Niemand *kaufte die Firma.
        Die Firma wurde nie *verkauft.
        Die Bank bestreitet, die Firma *gekauft zu haben.
        Die Bank bestritt, dass sie die Firma *gekauft hat.
        Die Bank weigerte sich, die Firma zu *verkaufen.
        Die Bank lehnte es ab, die Firma zu *verkaufen.
        Es gelang der Bank nicht, die Firma zu *kaufen.
        Die Bank wuchs, ohne die Firma zu *kaufen.
        Der *Verkauf der Firma ist gescheitert.
        Die Bank will die Firma nicht *kaufen.
    """,
    "possible": """
        Die Bank will die Firma *kaufen.
        Die Bank wird die Firma *kaufen.
        Die Bank könnte die Firma *kaufen.
        Die Bank möchte die Firma *kaufen.
        Die Firma soll *verkauft werden.
        Die Bank plant, die Firma zu *kaufen.
        Die Bank hat versprochen, die Firma zu *kaufen.
        Wenn die Bank die Firma *kauft, steigen die Preise.
        *Kauft die Bank die Firma?
        Die Bank hätte die Firma *gekauft.
        Der geplante *Verkauf der Firma ärgert die Kunden.
    """,
}


def wrong(nlp, scheme, status, lines):
    sentences = [line.strip() for line in lines.strip().splitlines()]
    return [s for s in sentences if annotated_at_star(nlp, s, scheme).status != status]


@pytest.mark.parametrize("status", ENGLISH)
def test_english(base, status):
    assert wrong(base, "english", status, ENGLISH[status]) == []


@pytest.mark.parametrize("status", GERMAN)
def test_german(german, status):
    assert wrong(german, "tiger", status, GERMAN[status]) == []


@pytest.mark.parametrize(
    ("sentence", "cue"),
    [
        ("Acme managed to *buy Bolt.", None),
        ("Acme did not manage to *buy Bolt.", "not"),
        ("Acme denied *buying Bolt.", "denied"),
        ("Acme *bought no shares.", "no"),
        ("Instead of *buying Bolt, Acme built a plant.", "Instead of"),
        ("Acme is seeking to be *acquired.", "seeking"),
        ("Acme may *buy Bolt.", "may"),
        ("If Acme *buys Bolt, prices will rise.", "If"),
        ("Did Acme *buy Bolt?", "?"),
    ],
)
def test_the_cue_says_why(base, sentence, cue):
    found = annotated_at_star(base, sentence).cue
    assert (found and found.text) == cue


def on_ud_tree(description, scheme="ud"):
    doc = tree_doc(description)
    return annotated_at_star(lambda _: doc, doc.text.replace("osta", "*osta"), scheme)


@pytest.mark.parametrize(
    ("tree", "status"),
    [
        ("Hän/hän/PRON/1/nsubj ostaa/ostaa/VERB/1/root/Mood=Ind", "actual"),
        ("Hän/hän/PRON/1/nsubj ostaisi/ostaa/VERB/1/root/Mood=Cnd", "possible"),
        ("Hän/hän/PRON/2/nsubj ei/ei/AUX/2/aux/Polarity=Neg osta/ostaa/VERB/2/root", "negated"),
    ],
)
def test_other_languages_go_by_polarity_and_mood(tree, status):
    assert on_ud_tree(tree).status == status


def test_a_scheme_brings_its_own_words_and_they_are_checked():
    ud = choose_scheme("ud", (), "").data
    tree = "Hän/hän/PRON/1/nsubj kieltäytyi/kieltäytyä/VERB/1/root ostamasta/ostaa/VERB/1/xcomp"
    mine = DependencyScheme("mine", ud | {"clause_governors": {"denying": ["kieltäytyä"]}})
    assert on_ud_tree(tree, mine).status == "negated" != on_ud_tree(tree).status
    with pytest.raises(SemisrlError, match=r"a key of \[status\] is 'negator'"):
        DependencyScheme("mine", ud | {"status": {"negator": ["ei"]}})


def test_a_chain_of_any_depth_ends():
    words = (f"v/v/VERB/{max(at - 1, 0)}/{'xcomp' if at else 'root'}" for at in range(3000))
    assert on_ud_tree(" ".join(words) + " osta/ostaa/VERB/2999/xcomp").status == "actual"
