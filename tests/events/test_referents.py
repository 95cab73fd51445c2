"""The referent of the word after each *. The sentences and labels are model-written."""

import pytest

from support import annotated_at_star


def referent(nlp, text, scheme="english"):
    found = annotated_at_star(nlp, text, scheme).roles[0].referent
    return found and found.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme said *it bought Bolt.", "Acme"),
        ("Acme announced on Monday that *it has acquired Bolt.", "Acme"),
        ("Acme said *it will sell the mills.", "Acme"),
        ("Acme said *it is buying Bolt.", "Acme"),
        ("Acme said *it is in talks to buy Bolt.", "Acme"),
        ("Acme said *it took over Bolt.", "Acme"),
        ("Acme said *it was acquired by Bolt.", "Acme"),
        ("Acme denied that *it had bought Bolt.", "Acme"),
        ("Google reported a loss. The *company sold two mills.", "Google"),
        ("Google reported a loss. *It sold two mills.", "Google"),
        ("Google reported a loss. The *company said it sold two mills.", "Google"),
        ("Microsoft grew after *it bought GitHub.", "Microsoft"),
        ("After Microsoft lost money, *it sold the mills.", "Microsoft"),
        ("Microsoft will sell the mills that *it bought in 2019.", "Microsoft"),
        ("The retailer said *it bought a chain of shops.", "The retailer"),
        ("The bank said *it sold the stake.", "The bank"),
        ("The group said *it sold the stake.", "The group"),
        ("The government said *it would sell its stake.", "The government"),
        ("Westmere Bank reported a loss. The *bank sold its stake.", "Westmere Bank"),
        ("Halden Group reported a loss. The *group sold its stake.", "Halden Group"),
        ("Acme Inc, a maker of anvils, said *it bought Bolt.", "Acme Inc"),
        ("Acme Corp said the *company will sell its mills.", "Acme Corp"),
        ("Acme Corp said it lost money and that *it sold the mills.", "Acme Corp"),
        ("Mary Smith said *she sold the shares.", "Mary Smith"),
        ("John Smith joined the firm in 2010. *He bought the shares.", "John Smith"),
        ("John Smith, the chairman, said *he sold his shares.", "John Smith"),
        ("The investors said *they bought the shares.", "The investors"),
        ("Acme and Bolt said *they will sell the mills.", "Acme and Bolt"),
        ("Analysts said *it was a good deal.", None),
        ("Acme said *it is unclear who bought Bolt.", None),
        ("Acme said *it was too early to comment.", None),
        ("John Smith said *it bought Bolt.", None),
        ("Acme Corp bought a mill and then sold *it.", None),
        ("Tom met Bill. *He sold the car.", None),
        ("*It bought Bolt.", None),
        ("Apple's board met on Monday. The *company sold its stake.", "Apple"),
        ("Acme Corp and Bolt Inc met on Monday. The *company sold the mills.", None),
        ("Acme Corp makes a phone. *It sells well.", None),
        ("Acme Corp bought the *company.", None),
        ("The Bank of Peru cut one rate. The *bank also cut another.", "The Bank of Peru"),
        ("The Bank of Peru met the Bank of Chile. The *bank cut its rate.", None),
        ("Peru may buy wheat, the Agriculture Department said. *It may buy it in May.", None),
        ("Revenue fell, Acme Corp said. *It may sell the mills.", "Acme Corp"),
        ("A spokesman said *it sold the mills.", None),
        (
            "Acme Corp lost money last year. Sales fell sharply. The *company sold its mills.",
            "Acme Corp",
        ),
        ("Acme Corp lost money last year. Separately, *it said it sold the mills.", "Acme Corp"),
        ("Acme Corp acquired Bolt Inc last year. The *company makes anvils.", None),
    ],
)
def test_rules_answer_only_when_sure(base, text, expected):
    assert referent(base, text) == expected


def test_german_goes_by_gender(german):
    assert referent(german, "Die Bank sagte, *sie habe das Werk gekauft.", "tiger") == "Die Bank"
    assert referent(german, "Die Bank sagte, *er habe das Werk gekauft.", "tiger") is None


@pytest.mark.parametrize(
    ("key", "mentions", "expected"),
    [
        ("coref_clusters_1", [(3, 5), (6, 7)], "Bolt Inc"),
        ("coref_head_clusters_1", [(4, 5), (6, 7)], "Bolt Inc"),
        ("coref_clusters_1", [(0, 2), (3, 5)], None),
    ],
)
def test_the_clusters_of_a_coreference_component_decide(base, key, mentions, expected):
    def with_clusters(text):
        doc = base(text)
        doc.spans[key] = [doc[start:end] for start, end in mentions]
        return doc

    assert referent(with_clusters, "Acme Corp told Bolt Inc that *it would win.") == expected
