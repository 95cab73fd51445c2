"""What a comparison of variants shows, in words."""

from ...util.diagnostics import counted
from .comparison_tables import Figures

# With fewer test sentences, or a wider interval around F1, only large changes can be told.
_MIN_TEST_SENTENCES, _MAX_MARGIN = 100, 2.5


def conclusion(variants: list[Figures]) -> str:
    """Return which variant parses best without functions, by how much, and why."""
    first, *others = variants
    if not others:
        return f"The only variant, {first['name']}, has an F1 of {first['labelled']['f1']:.1f}."
    if "common_recall" not in first["labelled"]:
        return f"The variants have no bracket in common, so they are not ranked. {_by_f1(variants)}"
    ranked = sorted(variants, key=lambda variant: -variant["labelled"]["common_recall"]["value"])
    # If the first variant wins, the one to explain is that which loses most.
    changed = ranked[-1] if ranked[0] is first else ranked[0]
    return f"{_describe_lead(ranked[0])} {_describe_change(changed, first)} {_by_f1(variants)}"


def _describe_lead(best: Figures) -> str:
    """Say how far the best variant is ahead of the second, on the brackets that all have."""
    recall = best["labelled"]["common_recall"]
    lead = recall["lead"]
    low, high = lead["interval"]
    brackets = f"Of the {counted(recall['brackets'], 'bracket')} that all variants have"
    if not lead["value"]:
        return f"{brackets}, {best['name']} and {lead['over']} both find {recall['value']:.1f}%."
    return (
        f"{brackets}, {best['name']} finds most, {recall['value']:.1f}%. It leads {lead['over']} "
        f"by {lead['value']:.1f} points (95% interval {low:+.1f} to {high:+.1f})"
        f"{'' if _is_significant(lead) else ', which may be chance'}."
    )


def _describe_change(variant: Figures, first: Figures) -> str:
    """Say by how much a variant's shared recall changes, and which errors make most of that."""
    change = variant["labelled"]["shared_recall_change"]
    opening = f"On the brackets that it shares with {first['name']}, {variant['name']}"
    if not _is_significant(change):
        return f"{opening} differs by no more than chance."
    value, by_error = change["value"], variant["labelled"]["shared_recall_change_by_error"]
    kind = max(by_error, key=lambda kind: by_error[kind]["value"] * value)
    cause = "sentences without a parse" if kind == "no parse" else f"errors of the type “{kind}”"
    return (
        f"{opening} {'gains' if value > 0 else 'loses'} {abs(value):.1f} points of recall, "
        f"of which {abs(by_error[kind]['value']):.1f} come from "
        f"{'fewer' if value > 0 else 'more'} {cause}."
    )


def _by_f1(variants: list[Figures]) -> str:
    """Say which variant has the highest F1 against its own gold trees."""
    first, best = variants[0], max(variants, key=lambda variant: variant["labelled"]["f1"])
    first_f1 = f"{first['labelled']['f1']:.1f}"
    if best is first:
        return f"No variant has a higher F1 than {first['name']}, at {first_f1}."
    doubt = "" if _is_significant(best["labelled"]["f1_change"]) else ", which may be chance"
    return (
        f"The highest F1 is that of {best['name']}, {best['labelled']['f1']:.1f} against "
        f"{first_f1} for {first['name']}{doubt}."
    )


def _is_significant(change: Figures) -> bool:
    low, high = change["interval"]
    return bool(low * high > 0)


def size_warning(treebank: Figures) -> str:
    """Return a warning if a treebank's test set is too small to tell variants apart, or else ""."""
    low, high = treebank["variants"][0]["labelled"]["f1_interval"]
    sentences, margin = treebank["test_sentences"], (high - low) / 2
    if sentences >= _MIN_TEST_SENTENCES and margin <= _MAX_MARGIN:
        return ""
    advice = "Set folds = 10 to test on every sentence" if treebank["folds"] == 1 else "Add trees"
    doubt = (
        f"F1 is known only to ±{margin:.1f}"
        if margin > _MAX_MARGIN
        else "the intervals cannot be trusted"
    )
    return (
        f"The test set of {treebank['name']} is too small: with "
        f"{counted(sentences, 'sentence')}, {doubt}. {advice}."
    )
