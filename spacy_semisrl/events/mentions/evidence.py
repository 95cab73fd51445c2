"""What speaks for and against a mention's being of an earlier event.

What a feature's name means may not change, since stored models are keyed by it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from math import isclose

from ...data.frames import ACTUAL, NEGATED
from .reading import Filler, Mention, listed

# How two fillers compare, from the best to the worst
VERDICTS = SAME_FIGURE, SAME, VAGUE, REWORDED, OTHER_WORDS, OTHER_NAME, OTHER_FIGURE, ONE_MORE = (
    "same figure", "same", "vague", "reworded", "other words", "other name", "other figure",
    "one more",
)  # fmt: skip
# How many fillers of a role an event remembers, which keeps long texts linear
_MAX_FILLERS = 6
# A figure this large may be rounded, by this share: "1.2 mln" for 1,215,000.
_ROUNDED_FROM, _ROUNDED_BY = 1000, 0.05
_STEM = 4


@dataclass(slots=True)
class Event:
    """The mentions of one event so far."""

    number: int
    mentions: list[Mention] = field(default_factory=list)
    fillers: dict[str, list[Filler]] = field(default_factory=dict)
    stems: set[str] = field(default_factory=set)
    statuses: set[str] = field(default_factory=set)

    def add(self, mention: Mention) -> None:
        self.mentions.append(mention)
        self.stems.add(stem_of(mention))
        if not (mention.is_headline or mention.refers_back):
            self.statuses.add(mention.frame.status or ACTUAL)
        for role, fillers in mention.fillers.items():
            known = self.fillers.setdefault(role, [])
            if not mention.is_headline and len(self.mentions) == 2 and self.mentions[0].is_headline:
                known.clear()  # The text is more exact than its headline.
            known += [filler for filler in fillers if not filler.is_vague]
            del known[_MAX_FILLERS:]


def stem_of(mention: Mention) -> str:
    return mention.target[-1][: _STEM + 1] if mention.target else ""


def features_of(mention: Mention, event: Event, rank: int) -> dict[str, float]:
    """Return the features of a mention with an event. `rank` is 0 for the last one mentioned."""
    last = event.mentions[-1]
    features = dict.fromkeys(_features(mention, event, rank), 1.0)
    agreed = 0
    for role, fillers in mention.fillers.items():
        if known := event.fillers.get(role):
            verdict = min((_compared(f, k) for f in fillers for k in known), key=VERDICTS.index)
            # A headline has few words, and a list need not be whole.
            is_list = (
                verdict == OTHER_WORDS and max(len(fillers), len(last.fillers.get(role, ()))) > 1
            )
            if is_list or (last.is_headline and verdict in (OTHER_WORDS, OTHER_NAME)):
                verdict = REWORDED
            features[verdict] = features.get(verdict, 0) + 1
            features[f"{verdict} {role}"] = 1
            agreed += verdict in (SAME_FIGURE, SAME)
        else:
            features |= dict.fromkeys(_of_new_role(mention, fillers, event), 1.0)
    known_roles = sum(map(bool, event.fillers.values()))
    if not known_roles:
        features["nothing known"] = 1
    elif agreed == known_roles:
        features["all that is known"] = 1
    shared = len(mention.context & last.context) / (len(mention.context | last.context) or 1)
    features["shared words"] = shared if last.sentence != mention.sentence else 0
    return features


def _features(mention: Mention, event: Event, rank: int) -> Iterator[str]:
    """Yield the features that no filler decides."""
    last, status = event.mentions[-1], mention.frame.status or ACTUAL
    yield "bias"
    yield f"frame={mention.frame.frame}"
    yield f"rank={min(rank, 2)}"
    yield f"distance={min((mention.sentence - last.sentence).bit_length(), 5)}"
    yield f"mentions={min(len(event.mentions), 3)}"
    yield f"target={' '.join(mention.target)}"
    yield f"head={''.join(mention.target[-1:])}"
    yield f"opening={''.join(mention.target[:1])}"
    yield f"before={''.join(mention.before[:1])}"
    yield f"earlier head={''.join(last.target[-1:])}"
    yield f"earlier before={''.join(last.before[:1])}"
    yield f"statuses={status} {last.frame.status or ACTUAL}"
    yield f"plurals={_is_plural(mention)} {_is_plural(last)}"
    if stem_of(mention) in event.stems:
        yield "same word"
    if last.is_headline:
        yield "after the headline"
        if mention.sentence == last.sentence + 1:
            yield "lead"
    if mention.is_other:
        yield ONE_MORE
    if mention.refers_back:
        yield "refers back"
    elif event.statuses and status not in event.statuses:
        is_opposite = {ACTUAL, NEGATED} <= {status, *event.statuses}
        if is_opposite:
            yield "opposite status"
        else:
            yield "other status" if mention.is_specific or status == ACTUAL else "foreseen"


def _is_plural(mention: Mention) -> bool:
    return "".join(mention.target[-1:]).endswith("s")


def _of_new_role(mention: Mention, fillers: list[Filler], event: Event) -> Iterator[str]:
    """Yield the features of fillers whose role the event lacks."""
    last = event.mentions[-1]
    for filler in (filler for filler in fillers if not filler.is_vague):
        others = (known for group in event.fillers.values() for known in group if known.is_name)
        if filler.is_name and any(known.words == filler.words for known in others):
            yield "other role"  # Japan bought, and Japan sold.
        # The last sentence may have the filler, though no role was found for it there.
        elif not (mention.refers_back or filler.words | filler.figures <= last.context):
            yield "adds a role"
            if filler.figures and not last.is_headline:
                yield "adds a figure"


def _compared(later: Filler, earlier: Filler) -> str:
    """Return which of VERDICTS holds for two fillers of one role."""
    if not listed("distinguishing").isdisjoint(later.words - earlier.words):
        return ONE_MORE
    if later.value is not None and earlier.value is not None:
        if _has_same_value(later, earlier):
            return SAME if isinstance(later.value, str) else SAME_FIGURE
        if not isinstance(later.value, str) or later.value[:1].isdigit():
            return SAME if _is_within(str(later.value), str(earlier.value)) else OTHER_FIGURE
    if later.figures and earlier.figures:
        if not (later.figures <= earlier.figures or earlier.figures <= later.figures):
            return OTHER_FIGURE
        return SAME_FIGURE
    if _covers(later, earlier) or _covers(earlier, later):
        return SAME
    if later.is_vague:
        return VAGUE
    if later.is_name and earlier.is_name:
        return OTHER_NAME
    # "its prime rate" and "its base rate" are told apart by their modifiers.
    return REWORDED if later.is_definite and later.words.isdisjoint(earlier.words) else OTHER_WORDS


def _is_within(one: str, other: str) -> bool:
    """Return whether one of two ISO dates lies in the other, as a day does in its month."""
    return one.startswith(f"{other}-") or other.startswith(f"{one}-")


def _has_same_value(later: Filler, earlier: Filler) -> bool:
    one, other = later.value, earlier.value
    if later.unit and earlier.unit and later.unit != earlier.unit:
        return False
    if not (isinstance(one, int | float) and isinstance(other, int | float)):
        return one == other
    if (
        one == other
        or min(one, other) < _ROUNDED_FROM
        or not isclose(one, other, rel_tol=_ROUNDED_BY)
    ):
        return one == other
    # 1.2 mln may be 1,215,000, but 50,000 is not 52,000, which is as round as a headline needs.
    coarse, exact = sorted((one, other), key=lambda n: len(f"{n:.0f}".rstrip("0")))
    digits = len(f"{coarse:.0f}".rstrip("0"))
    return digits > 1 and float(f"{exact:.{digits}g}") == coarse


def _covers(whole: Filler, part: Filler) -> bool:
    """Return whether one filler has all the words of another, or their initials."""
    return bool(part.words) and all(
        word in whole.words or word in whole.initials or any(_is_akin(word, w) for w in whole.words)
        for word in part.words
    )


def _is_akin(one: str, other: str) -> bool:
    """Return whether two words differ only in their endings, as "China" and "Chinese" do."""
    if one[:_STEM] != other[:_STEM]:
        return False
    shared = sum(takewhile(bool, map(str.__eq__, one, other)))
    shorter, longer = sorted((len(one) - shared, len(other) - shared))
    return shared >= _STEM and shorter <= 1 and longer <= 3
