"""Matching predicted targets and roles with gold ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..data.records import (
    FrameAnnotation,
    Offsets,
    Record,
    RoleAnnotation,
    joined_by_target,
    target_characters,
)

MATCHES = ("exact", "head")
# What a role counts in weighted scores, against 1 for a core role
NON_CORE_WEIGHT = 0.5

# Unicode calls these punctuation, but they stand for words, so "5%" is not "5". The escapes are
# the Arabic per cent signs, the Tironian "et", and the prime of feet and minutes.
_WORD_SIGNS = frozenset("%‰‱#&@§¶\u066a\u0609\u060a\u204a\u2032")
# The minus or the decimal point that opens a number: -5, .5 and -.5, but not 3-5 or ...5
_NUMBER_SIGN = re.compile(r"(?<![\w.-])(?:-\.?|\.)\d")

# A gold and a predicted frame, of which one may be lacking
Pair = tuple[FrameAnnotation | None, FrameAnnotation | None]


def paired(
    text: str, gold: Sequence[FrameAnnotation], predicted: Sequence[FrameAnnotation]
) -> Iterator[Pair]:
    """Yield pairs of a gold and a predicted frame whose targets overlap, each frame once.

    Pairs with identical targets are preferred, and then those with the same frame name. Several
    events on one target are paired by their roles. A frame with no counterpart is paired with None.
    """
    gold_words = [target_characters(text, frame) for frame in gold]
    gold_at: dict[int, list[int]] = {}
    for number, words in enumerate(gold_words):
        for character in words:
            gold_at.setdefault(character, []).append(number)
    gold_shares, predicted_shares = _on_shared_targets(gold), _on_shared_targets(predicted)
    overlaps = []
    for predicted_index, frame in enumerate(predicted):
        words = target_characters(text, frame)
        for gold_index in {number for character in words for number in gold_at.get(character, ())}:
            other, other_roles = gold[gold_index], 0
            # Roles choose only among the events of one target, and so flatter no other score.
            if gold_shares[gold_index] or predicted_shares[predicted_index]:
                ours, theirs = (_pieces(text, fillers_of(f)).keys() for f in (frame, other))
                other_roles = len(ours ^ theirs)
            differs = words != gold_words[gold_index], frame.frame != other.frame, other_roles
            overlaps.append((differs, gold_index, predicted_index))
    partner_of: dict[int, int] = {}
    taken: set[int] = set()
    for _, gold_index, predicted_index in sorted(overlaps):
        if gold_index not in partner_of and predicted_index not in taken:
            partner_of[gold_index] = predicted_index
            taken.add(predicted_index)
    for gold_index, frame in enumerate(gold):
        yield frame, predicted[partner_of[gold_index]] if gold_index in partner_of else None
    for predicted_index, frame in enumerate(predicted):
        if predicted_index not in taken:
            yield None, frame


def judged_pairs(gold: Record, predicted: Record) -> Iterator[Pair]:
    """Yield those pairs of two records' frames of which the gold says what is right."""
    text, frames = gold.text, [frame for frame in predicted.frames if frame.frame is not None]
    marked = {at for frame in gold.frames for at in target_characters(text, frame)}
    for expected, found in paired(text, gold.frames, frames):
        if expected is not None:
            if not expected.is_unchecked:
                yield expected, found
        elif found and (gold.complete or not marked.isdisjoint(target_characters(text, found))):
            yield None, found


def by_target(record: Record) -> Record:
    """Return a record with one frame for the several events of a target, which has all their roles.

    All scores but that of rows count so, as most corpora are annotated so.
    """
    return replace(record, frames=joined_by_target(record.frames))


def _on_shared_targets(frames: Sequence[FrameAnnotation]) -> list[bool]:
    """Return for each frame whether another has its target."""
    counts = Counter(tuple(frame.target) for frame in frames)
    return [counts[tuple(frame.target)] > 1 for frame in frames]


def fillers_of(frame: FrameAnnotation | None) -> list[RoleAnnotation]:
    """Return the roles of a frame, if there is one, without its null instantiations."""
    return [role for role in frame.roles or () if role.spans] if frame else []


def count_roles(roles: Sequence[RoleAnnotation], match: str) -> int:
    """Count the roles to score: each piece if `match` is "exact", and otherwise each filler."""
    roles = [role for role in roles if role.spans]
    return sum(len(role.spans) for role in roles) if match == "exact" else len(roles)


def count_right_roles(
    text: str, gold: Sequence[RoleAnnotation], predicted: Sequence[RoleAnnotation], match: str
) -> int:
    """Count the predicted roles that match a gold one, in the units of `count_roles`."""
    if match == "exact":
        return (_pieces(text, gold) & _pieces(text, predicted)).total()
    unmatched = [role for role in gold if role.spans]
    right = 0
    for role in predicted:
        for number, other in enumerate(unmatched):
            if role.spans and role.role == other.role and _share_head(other, role):
                del unmatched[number]
                right += 1
                break
    return right


def count_right_fillers(
    text: str, gold: Sequence[RoleAnnotation], predicted: Sequence[RoleAnnotation], match: str
) -> int:
    """Count the predicted fillers that match a gold one. An exact match needs all its pieces."""
    if match != "exact":
        return count_right_roles(text, gold, predicted, match)
    wanted, found = (
        Counter(frozenset(_pieces(text, [role])) for role in roles) for roles in (gold, predicted)
    )
    return (wanted & found).total()


def trimmed(text: str, offsets: Offsets) -> Offsets:
    """Return the offsets without punctuation and space at both ends, unless nothing else is there.

    Signs that carry meaning, such as %, #, &, currency signs and a number's minus, are kept.
    """
    start, end = offsets
    while start < end and _is_trimmable(text[start]) and not _NUMBER_SIGN.match(text, start):
        start += 1
    while start < end and _is_trimmable(text[end - 1]):
        end -= 1
    return (start, end) if start < end else offsets


def _is_trimmable(character: str) -> bool:
    """Return whether a character is mere punctuation, space or a control character."""
    # Normalizing maps the full-width and small forms of a sign, and double primes, to the sign.
    if unicodedata.normalize("NFKC", character)[0] in _WORD_SIGNS:
        return False
    category = unicodedata.category(character)
    if category == "Cn":
        return False  # Newer than this Python's Unicode, as a new currency sign may be
    # FrameNet opens quotations with backticks, which Unicode calls symbols.
    return character == "`" or category[0] in "PZC"


def _pieces(text: str, roles: Sequence[RoleAnnotation]) -> Counter[tuple[str, Offsets]]:
    """Return the multiset of role names with the trimmed offsets of each piece."""
    return Counter((role.role, trimmed(text, piece)) for role in roles for piece in role.spans)


def _share_head(gold: RoleAnnotation, predicted: RoleAnnotation) -> bool:
    """Return whether two fillers' heads overlap. One with no head counts with all its spans."""
    return any(
        start < other_end and other_start < end
        for start, end in ([gold.head] if gold.head else gold.spans)
        for other_start, other_end in ([predicted.head] if predicted.head else predicted.spans)
    )
