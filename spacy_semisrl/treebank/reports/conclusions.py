"""What a comparison of variants shows, in words."""

from ...util.diagnostics import counted
from .comparison_tables import Figures

# With fewer test sentences, or a wider interval around F1, only large changes can be told.
_MIN_TEST_SENTENCES, _MAX_MARGIN = 100, 2.5


def conclusion(variants: list[Figures]) -> str:
    """Return a sentence on which variant parses best without functions, by both measures."""
    first, *others = variants
    first_f1 = f"{first['labelled']['f1']:.1f}"
    if not others:
        return f"The only variant, {first['name']}, has an F1 of {first_f1}."
    best = max(variants, key=lambda variant: variant["labelled"]["f1"])
    if best is first:
        by_f1 = f"No variant has a higher F1 than {first['name']}, at {first_f1}"
    else:
        by_f1 = (
            f"The highest F1 is that of {best['name']}, {best['labelled']['f1']:.1f} against "
            f"{first_f1} for {first['name']}"
        )
        if not _is_significant(best["labelled"]["f1_change"]):
            by_f1 += ", which may be chance"

    def shared_change(variant: Figures) -> float:
        return float(variant["labelled"]["shared_recall_change"]["value"])

    changed = [v for v in others if _is_significant(v["labelled"]["shared_recall_change"])]
    gaining = [variant for variant in changed if shared_change(variant) > 0]
    if not changed:
        by_shared = "no variant differs by more than chance"
    elif gaining:
        by_shared = _describe_change(max(gaining, key=shared_change), "gains", len(gaining))
    else:
        losing = _describe_change(min(changed, key=shared_change), "loses", len(changed))
        by_shared = f"no variant gains more than chance would give, and {losing}"
    return f"{by_f1}; on the brackets shared with {first['name']}, {by_shared}."


def _describe_change(variant: Figures, verb: str, rivals: int) -> str:
    """Say by how much a variant's shared recall changes, and which errors make most of that."""
    value = variant["labelled"]["shared_recall_change"]["value"]
    by_error = variant["labelled"]["shared_recall_change_by_error"]
    kind = max(by_error, key=lambda kind: by_error[kind]["value"] * value)
    cause = "sentences without a parse" if kind == "no parse" else f"errors of the type “{kind}”"
    if rivals > 1:
        verb += " most,"
    return (
        f"{variant['name']} {verb} {abs(value):.1f} points of recall, "
        f"of which {abs(by_error[kind]['value']):.1f} come from "
        f"{'fewer' if value > 0 else 'more'} {cause}"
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
