"""The standard split of FrameNet's full text (Das and Smith 2011)."""

_TEST = {
    "ANC": "110CYL067 110CYL069 112C-L013 IntroHongKong StephanopoulosCrimes WhereToHongKong",
    "KBEval": "atm Brandeis cycorp parc Stanford utd-icsi",
    "LUCorpus-v0.3": "20000410_nyt-NEW AFGP-2002-602187-Trans enron-thread-159550 "
    "IZ-060316-01-Trans-1 SNO-525 sw2025-ms98-a-trans.ascii-1-NEW",
    "Miscellaneous": "Hound-Ch14 SadatAssassination",
    "NTI": "NorthKorea_Introduction Syria_NuclearOverview",
    "PropBank": "AetnaLifeAndCasualty",
}
_DEV = {
    "ANC": "110CYL072",
    "KBEval": "MIT",
    "LUCorpus-v0.3": "20000415_apw_eng-NEW ENRON-pearson-email-25jul02",
    "Miscellaneous": "Hijack",
    "NTI": "NorthKorea_NuclearOverview WMDNews_062606",
    "PropBank": "TicketSplitting",
}


def split_of(document: str) -> str:
    """Return "train", "dev" or "test" for a document's name, such as "ANC__110CYL067"."""
    corpus, _, name = document.partition("__")
    if name in _TEST.get(corpus, "").split():
        return "test"
    return "dev" if name in _DEV.get(corpus, "").split() else "train"
