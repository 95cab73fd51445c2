import pytest
import spacy

from spacy_semisrl.pipeline.argument_extractor import ArgumentExtractor

from support import conllu_docs, tree_doc


def predicates(doc, inherited=True):
    settings = {"spans_key": "p", "scheme": "auto", "inherited": inherited, "nouns": True}
    ArgumentExtractor(doc.vocab, "extractor", **settings)(doc)
    return {predicate.lemma: predicate for predicate in doc._.predicates}


def described(predicate):
    return " ".join(f"{argument.relation}={argument.lemma}" for argument in predicate.arguments)


@pytest.mark.parametrize(
    ("text", "lemma", "arguments"),
    [
        (
            "We can feel the blood coursing through our veins again.",
            "course",
            "nsubj=blood prep_through=vein advmod=again",
        ),
        ("Lee beat John up.", "beat up", "nsubj=Lee dobj=John"),
        ("He came out of the house.", "come", "nsubj=he prep_out_of=house"),
        ("Ann tried to leave.", "leave", "nsubj=Ann"),
        ("Ann persuaded Bo to leave.", "leave", "nsubj=Bo"),
        ("Ann promised Bo to leave.", "leave", "nsubj=Ann"),
        ("Ann came and saw the house.", "see", "nsubj=Ann conj=come dobj=house"),
        ("Ann came and saw the house.", "come", "nsubj=Ann conj=see"),
        ("The firm that Acme bought failed.", "buy", "dobj=firm nsubj=Acme"),
        ("The man who bought the firm left.", "buy", "nsubj=man dobj=firm"),
        ("The firm bought by Acme failed.", "buy", "nsubjpass=firm agent_by=Acme"),
        ("Waving a flag, Ann crossed the street.", "wave", "dobj=flag nsubj=Ann"),
        ("Acme's acquisition of Bolt failed.", "acquisition", "poss=Acme prep_of=Bolt"),
        ("The Bolt acquisition failed.", "acquisition", "compound=Bolt"),
        ("Acme made an offer.", "offer", "nsubj=Acme"),
    ],
)
def test_english(base, text, lemma, arguments):
    assert described(predicates(base(text))[lemma]) == arguments


@pytest.mark.parametrize(
    ("text", "lemma", "voice"),
    [
        ("Acme has bought the firm.", "buy", "active"),
        ("The firm was bought and sold by Acme.", "sell", "passive"),
        ("The firm bought by Acme failed.", "buy", "passive"),
        ("The man who bought the firm left.", "leave", "active"),
    ],
)
def test_voice(base, text, lemma, voice):
    assert predicates(base(text))[lemma].voice == voice


def test_inheritance_is_named_and_can_be_switched_off(base):
    (subject,) = predicates(base("The old man tried to leave."))["leave"].arguments
    assert (subject.span.text, subject.via) == ("The old man", "control")
    assert not predicates(base("The old man tried to leave."), inherited=False)["leave"].arguments


@pytest.mark.parametrize(
    ("text", "lemma", "voice", "arguments"),
    [
        ("Das Haus wurde von Anna gekauft.", "kaufen", "passive", "sb=Haus sbp_von=Anna"),
        ("Anna ruft ihren Bruder an.", "anrufen", "active", "sb=Anna oa=Bruder"),
        ("Anna hat ihren Bruder angerufen.", "anrufen", "active", "sb=Anna oa=Bruder"),
        ("Anna versucht, das Haus zu kaufen.", "kaufen", "active", "sb=Anna oa=Haus"),
        ("Anna versucht, das Haus zu kaufen.", "versuchen", "active", "sb=Anna oc=kaufen"),
        ("Anna kam und sah das Haus.", "sehen", "active", "sb=Anna cj=kommen oa=Haus"),
        ("Der Mann, der das Haus kaufte, lachte.", "kaufen", "active", "sb=Mann oa=Haus"),
        ("Anna will mit dem Zug fahren.", "fahren", "active", "sb=Anna mo_mit=Zug"),
    ],
)
def test_tiger(german, text, lemma, voice, arguments):
    predicate = predicates(german(text))[lemma]
    assert (predicate.voice, described(predicate)) == (voice, arguments)


@pytest.mark.parametrize(
    ("description", "voice", "arguments"),
    [
        (
            "It/it/PRON/2/nsubj:pass was/be/AUX/2/aux:pass sold/sell/VERB/2/root "
            "by/by/ADP/4/case Acme/Acme/PROPN/2/obl:agent",
            "passive",
            "nsubj:pass=it aux:pass=be obl:agent_by=Acme",
        ),
        (
            "Ann/Ann/PROPN/1/nsubj wants/want/VERB/1/root to/to/PART/3/mark sell/sell/VERB/1/xcomp",
            "active",
            "nsubj=Ann",
        ),
        (
            "men/man/NOUN/0/root who/who/PRON/2/nsubj/PronType=Rel sell/sell/VERB/0/acl:relcl",
            "active",
            "nsubj=man",
        ),
    ],
)
def test_universal_dependencies(description, voice, arguments):
    predicate = predicates(tree_doc(description))["sell"]
    assert (predicate.voice, described(predicate)) == (voice, arguments)


def test_inheritance_reaches_more_of_propbank(data):
    """On UD English EWT, with the roles of Universal PropBank."""
    path = data / "roles" / "up-english" / "en_ewt-up-dev.conllu"
    total, reached = 0, {False: 0, True: 0}
    for rows, doc in conllu_docs(path, spacy.blank("en").vocab):
        targets = [at for at, row in enumerate(rows) if row[10:] and row[10] not in ("_", "")]
        gold = {
            (target, at)
            for column, target in enumerate(targets, 11)
            for at, row in enumerate(rows)
            if rows[target][3] == "VERB" and row[column] == "ARG0"
        }
        total += len(gold)
        for inherited in reached:
            predicates(doc, inherited)
            found = {(p.head.i, a.head.i) for p in doc._.predicates for a in p.arguments}
            reached[inherited] += len(gold & found)
    assert total > 1500
    assert reached[False] / total < 0.75
    assert reached[True] / total > 0.88
