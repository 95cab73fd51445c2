"""What is left of markup and layout. All text is model-written, and ¶ ends a paragraph."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import PIECES

from spacy_semisrl.formats.normalization import NormalizedText
from spacy_semisrl.formats.passages import sentences

LONG = "Acme said on Monday that it had sold the last of its mills"
MARKDOWN = {
    "It did **not** sell _the_ *mill*, ***ever***.": "It did not sell the mill, ever.",
    "**Acme _did_ not** ~~ever~~ __sell__ it": "Acme did not ever sell it",
    "Acme ac**qui**red *B*olt's **(old)** mill": "Acme acquired Bolt's (old) mill",
    "See <https://a.example/b>, it has **not": "See https://a.example/b, it has not",
    "It sold it.** The **Mill is old": "It sold it. The Mill is old",
    "Run `rm *.o` on `<div>` and ``a_b_``": "Run rm *.o on <div> and a_b_",
    r"It costs \$5 \*net\* of tax\.": "It costs $5 *net* of tax.",
    '[Acme](http://a.b/c_(d) "The firm") [sold][1] [it][]': "Acme sold it",
    "It [said [Acme](/a)] a[i][j]": "It [said Acme] a[i][j]",
    "[Acme] sold it.\n\n[acme]: https://a.b 'Acme'": "Acme sold it.",
    "[![Logo](l.png)](http://a.b) Acme ![](b.png)sold it": "Acme sold it",
    "# Acme buys Bolt #\nIt paid.\n### C#\nYes": "Acme buys Bolt¶It paid.¶C#¶Yes",
    "# Acme sold&#10;it": "Acme sold it",
    "Acme buys Bolt\n---\nIt paid.\n* * *\nYes": "Acme buys Bolt¶It paid.¶Yes",
    "- Acme sold\n  a mill\n  - and a ship\n- [x] Bolt did": "Acme sold a mill¶and a ship¶Bolt did",
    "Deals:\n1. Acme sold it\n2) Bolt did": "Deals:¶Acme sold it¶Bolt did",
    "See\n```python\nacme.sold(it)\n```\nand\n```\nAcme sold it.\n```": "See¶and¶Acme sold it.",
    "\ufeff## Acme\r\nIt sold\r\nit.\r\n\r\nYes": "Acme¶It sold it.¶Yes",
    "Deals were\n* a sale\n* a purchase": "Deals were¶a sale¶a purchase",
    "**Deals:**\n- a sale\n\nIt left.\n- Bolt did": "Deals:¶a sale¶It left.¶Bolt did",
    "a) Acme sold\n(ii) Bolt did\n•Ann too\n✅ Bo": "Acme sold¶Bolt did¶Ann too¶Bo",
    "- > Acme sold\n- - Bolt did\n- ## Ann": "Acme sold¶Bolt did¶Ann",
    "-   Ann left\n-   Acme sold\n    it": "Ann left¶Acme sold it",
    "It uses the `io.Reader` of <code>__init__</code>": "It uses the io.Reader of __init__",
    "<@U1|Ann> ~sold~ <https://a.b|the mill>": "Ann sold the mill",
    "# Deals {#a .b}\nIt [sold]{.mark} it^[So.] [@lee2020, p. 3].": "Deals¶It sold it.",
    r"It hasn\'t sold 5\% of A\&B": "It hasn't sold 5% of A&B",
    "> [!NOTE]\n> It sold it【4:0†source】.": "It sold it.",
    "It sold\n[Bolt Mills](https://a.example/firms/bolt) and all of the ships to [Ann]( /c).": (
        "It sold Bolt Mills and all of the ships to Ann."
    ),
    f"Acme sold the mill to the firm Bolt\nMills, [in May](/{'a' * 90}).\n": (
        "Acme sold the mill to the firm Bolt Mills, in May."
    ),
}
HTML = {
    "<P>Acme<BR>sold it<P>Bolt did": "Acme sold it¶Bolt did",
    "<p>Acme\n\n   Holdings\n<b>Group</b> sold it</p>": "Acme Holdings Group sold it",
    "<a title='a > b' href=/c>Acme</a> ac<wbr/>qui<i>red</i> it": "Acme acquired it",
    '<a\n  href="/b"\n>Acme</a\n> sold it': "Acme sold it",
    "Acme<script>\n\nif (a<b) x('<p>')</script><style>b{}</style> sold": "Acme sold",
    "Acme <!-- <b> did\n\nnot --> sold it": "Acme sold it",
    "Acme <!-- sold <script> it": "Acme sold it",
    "<?xml version='1.0'?><o:p><firm>Acme</firm> sold it</o:p>": "Acme sold it",
    "<ul><li>Acme sold<li>Bolt did</ul><h1>No</h1>one": "Acme sold¶Bolt did¶No¶one",
    "Acme sold it<br>\n<br>\nBolt did": "Acme sold it¶Bolt did",
    "&lt;b&gt; &amp;amp; &#42;a&#x2a;&nbsp;b&shy;c": "<b> & *a* bc",
    "It sold<sup><a>[1]</a></sup> 4 m<sup>2</sup> on the 5<sup>th</sup>": "It sold 4 m2 on the 5th",
    "<div>\n\nAcme sold it\n\nBolt did\n\n</div>": "Acme sold it¶Bolt did",
    "<nav><a>Buy</a></nav><a>Acme</a><a>Bolt</a>": "Acme Bolt",
    "<p><span>·<span>&nbsp;&nbsp; </span></span>Acme&nbspsold it</p>": "Acme sold it",
    '<a href=it\'s>Acme</a> <img alt="a"" />sold it': "Acme sold it",
    'Acme<a href="#n1">1</a> sold<span style="display: none">x</span> it': "Acme sold it",
    "10<sup>3</sup> CD4<sup>+</sup> and <sup>14</sup>C": "10^3 CD4+ and 14C",
}
MAIL = {
    "Ann wrote:\n> > It has not\n> > sold it\n> Yes\nNo": "Ann wrote:¶It has not sold it¶Yes¶No",
    ">> It has not\n> sold the\n>> mill.\n>>\n>> Bolt did.": "It has not sold the mill.¶Bolt did.",
    "&gt; It has not\n&gt; sold it.": "It has not sold it.",
    "| It has not\n| sold it.": "It has not sold it.",
    "From: Ann Lee\nSubject: Acme sold it\nTo: Bo": "From: Ann Lee¶Subject:¶Acme sold it¶To: Bo",
    "Yes\n-----Original Message-----\nIt ac=\nquired it\n-- \nAnn": "Yes¶It acquired it¶Ann",
    "Its sales were\n> 5 million.": "Its sales were > 5 million.",
    f"> > {LONG} to\n> Bolt\n> > Mills.\n> Good": f"{LONG} to Bolt Mills.¶Good",
    "It sold Bolt<https://a.b/> [cid:1.png] to Ann<mailto:a@b.c>.": "It sold Bolt to Ann.",
}
SIGNS = {
    "It sold[1] it.[2][3] Bolt [4, 5] did[note 6].[a]": "It sold it. Bolt did.",
    "Acme¹ sold it in 2019².† Bolt did[^a].": "Acme sold it in 2019. Bolt did.",
    "It sold the mill.12 Bolt did.[3]Ann left.": "It sold the mill. Bolt did. Ann left.",
    "It went in 2019.Bolt sold it to Acme.Ann left!Why?": (
        "It went in 2019. Bolt sold it to Acme. Ann left! Why?"
    ),
    'He said "it is sold."Bolt had left by then."No," she said.': (
        'He said "it is sold." Bolt had left by then. "No," she said.'
    ),
    "It is in the U.S.The firm left.": "It is in the U.S. The firm left.",
    "hasn\xb4t won`t isn\u02bct O\u2018Neil Acme\u2032s": "hasn't won't isn't O'Neil Acme's",
    "Acme\uff08塔\uff09sold\uff0cfor \uff04\uff14\uff10\uff0c000\uff01It left。": (
        "Acme (塔) sold, for $40,000! It left."
    ),
    "\x1b[31mAcme\x1b[0m s\u200bold a \ufb01rm": "Acme sold a firm",
    "== Sale ==\nIt[who?] sold [[Mill|it]].[2]:4[dead link]": "Sale¶It sold it.",
    "It sold [1], [2] it [3]-[5].[better source needed]": "It sold it.",
    "It said “we sold mills.”3 Bolt did.": "It said “we sold mills.” Bolt did.",
    "hasn\u02bbt isn\ua78ct won\u2035t": "hasn't isn't won't",
}
PAGES = {
    **{
        f"It ac{hyphen}\n quired it": "It acquired it"
        for hyphen in "-\xad\u2010\u2011\u2013\xac\x02"
    },
    "It ac- \r\nquired it": "It acquired it",
    "a well-\nknown Ohio-\nbased anti-\nTrust firm": "a well-known Ohio-based anti-Trust firm",
    "in 2017-\n2018, short-\nand long-term": "in 2017-2018, short- and long-term",
    "a ship-\nbroker or ship-broker": "a ship-broker or ship-broker",
    "It did not\n\n\fsell it.": "It did not sell it.",
    "It ac-\n\n12\n\fAnnual Report\n\nquired it.": "It acquired it.",
    "It sold it to\n\n- 3 -\n\nBolt.": "It sold it to Bolt.",
    "Then it sold\n\nAcme Report 2019\nPage 2 of 9\n\fthe mill.": "Then it sold the mill.",
    "It left.\n\fAcme Notes\nBolt sold\n\fAcme Notes\nMills.": "It left. Bolt sold Mills.",
    "It left.\n\n4\n\fResults\n\nBolt did.": "It left.¶Results¶Bolt did.",
    "It went to Dr.\n\n\fLee.": "It went to Dr. Lee.",
    "It said that the bank did not\n\nsell it.": "It said that the bank did not sell it.",
    "It said that the bank did not\n\nAnnual report 2019\n\nsell it.": (
        "It said that the bank did not sell it."
    ),
    "It sold it to\n\fACME ANNUAL REPORT\nBolt.": "It sold it to Bolt.",
    "Notes on the year\n\nThe firm sold\n\fthe mill.": "Notes on the year¶The firm sold the mill.",
    "i think that they sold it today\n\nno they did not": (
        "i think that they sold it today¶no they did not"
    ),
    "The count\n\n12\n\nThe end": "The count¶12¶The end",
    "It sold\n--- Page 2 ---\nthe mill to\nPage 3 of 9\nBolt.": "It sold the mill to Bolt.",
    f"{LONG} to\n\n" + "its many owners, who had long asked for\n\n" * 3 + "Bolt.\n\nIt left.": (
        f"{LONG} to " + "its many owners, who had long asked for " * 3 + "Bolt.¶It left."
    ),
    f"{LONG} to\nBolt\nMills, which had asked for it since the end of the last year.": (
        f"{LONG} to Bolt Mills, which had asked for it since the end of the last year."
    ),
    f"{LONG} near\nBolt for this:": f"{LONG} near Bolt for this:",
}
TABLES = {
    "Who | What\n--- | ---\nAnn | sold it \\| or not": "Who¶What¶Ann¶sold it | or not",
    "+---+---+\n│ a │ b │\n+---+---+": "a¶b",
    "1\tAcme sold it\n2\tBolt did": "1¶Acme sold it¶2¶Bolt did",
    "3 May\tAcme sold it\tHerald": "3 May¶Acme sold it¶Herald",
    "3 May   Acme sold it  Herald\n12 May  Bolt did      Post": (
        "3 May¶Acme sold it¶Herald¶12 May¶Bolt did¶Post"
    ),
    "| Units sold | 1,200 | (3%) |\n| Acme sold the mill | $4m | 5 |": "Acme sold the mill¶$4m¶5",
    "| Year | Units sold | Staff hired |\n|-|-|-|\n| 2019 | 12 | 5 |\n| 2020 | 14 | n/a |": "",
    "| Acme sold mills | 40 |\n| Acme<br>buys Bolt | 5 |": "Acme sold mills¶40¶Acme buys Bolt¶5",
    "Units sold 1,200 1,350\nStaff hired 12 19\n": "",
    "Units sold ........ 1,200\nStaff hired ....... 12": "",
    "<table><tr><td>Units sold<td>12</tr><tr><td>Acme sold it<td>2019</table>": "Acme sold it¶2019",
    "Acme sold\tits mill\nto Bolt.": "Acme sold its mill to Bolt.",
    "It  sold  the   mill\nto  the  big   firm.": "It sold the mill to the big firm.",
    "It sold it.  Bolt\nleft again.  Then.": "It sold it. Bolt left again. Then.",
    "Who | What\n--|--\nAnn | left": "Who¶What¶Ann¶left",
    "| Acme Buys Bolt | 5 |\n| Hackers stole data | 8 |": "Acme Buys Bolt¶5¶Hackers stole data¶8",
    "It  sold the mill\nto  Bolt and left\nin  haste for us,\ntoo.": (
        "It sold the mill to Bolt and left in haste for us, too."
    ),
}
CLEAN = [
    "If a < b and c > d, then a <b and c> d, x<y, 5 * 3 * 2 = 2*3*5 and 2**3 or a*b*c.",
    "Norvale <NVL>, Brunswick <BC>, Sears <S> and <Norvale Corp> wrote to <ann@example.com>.",
    "It calls snake_case_names, _private, *args and **kwargs on *.exe, *.dll and C:\\dir\\_old.",
    "They all bought U.S.Steel, Node.js, example.com, ASP.NET, St.Jude and java.lang.String.",
    "It was detected as Trojan.Agent at http://a.example/Some.Page on a[0], x[12] and b[i][j].",
    "It has 40 m² and 10³ of ¹⁴C [sic], [a] ship [2019], a 5' pole, AT&T and C# | F#.",
    "He said `` no '' and `yes' to ``them'' in the '90s, and O\u2019Neil didn\u2019t.",
    "- 5 °C",
    "> 90% of the cells died.",
    "HLA-B*57 and CYP2D6*4/*4 give a*(b/c) or d*(e), if [as needed] x[[i]].",
    "Add Ca²⁺ (~5 ml) at 37⁰C (~ 1 h), 2 s⁻¹, 5 µm² and χ².",
    "3. Mai war der Tag, -5 Grad, #1 und 1.5 Mio.",
    "塔文公司收购了一家工厂\uff0c价格是四千万\uff08美元\uff09。",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(case for kind in (MARKDOWN, HTML, MAIL, SIGNS, PAGES, TABLES) for case in kind.items()),
        *zip(CLEAN, CLEAN, strict=True),
    ],
)
def test_the_words_are_those_that_a_reader_sees(text, expected):
    normalized = NormalizedText.of(text)
    assert "¶".join(normalized.text[start:end] for start, end in normalized.paragraphs) == expected


def test_offsets_lead_both_ways():
    text = "<p>Smith &amp; <b>Sons</b> ac-\nquired it</p>"
    normalized = NormalizedText.of(text)
    assert text[slice(*normalized.original_offsets(6, 12))] == "&amp; <b>Sons"
    assert normalized.normalized_offsets(text.index("<b>"), text.index(" it")) == (8, 21)
    assert normalized.words_at(0, text.index(" ac")) == "Smith & Sons"


def test_a_sentence_that_is_cut_out_keeps_its_inline_markup():
    text = "# Deals\n> **Acme** sold it.[1] [Bolt](/b) did\n> *not.*<script>Go. Go.</script>"
    found = [sentence for _, sentence in sentences(text)]
    assert found == ["Deals", "**Acme** sold it.", "[Bolt](/b) did\n> *not.*"]
    assert NormalizedText.of(found[2]).text == "Bolt did not."


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_each_character_comes_in_order_from_the_original(text):
    normalized = NormalizedText.of(text)
    words = normalized.text
    assert words == " ".join(words.split())
    letters = [(at, at + 1) for at, letter in enumerate(words) if letter in "Thewo"]
    places = normalized.all_original_offsets(letters)
    assert [text[a:b] for a, b in places] == [words[a:b] for a, b in letters]
    assert places == sorted(set(places))
    assert normalized.all_normalized_offsets(places) == letters
