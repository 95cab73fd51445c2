"""Merging the frames of a record that are mentions of one event."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache

from ..data.records import FrameAnnotation, Record, RoleAnnotation
from ..formats.normalization import NormalizedText
from ..syntax.scheme import BUILT_IN, choose_scheme

# How many earlier events of its kind a mention is compared with, which keeps long texts linear
_MAX_EVENTS = 50
# A ticker symbol, or another aside
_BRACKETED = re.compile(r"(?<=\S)\s*(?:<[^<>]*>|\([^()]*\))")

# For each role, the content words of its fillers
_Fillers = dict[str, frozenset[str]]


def with_mentions_merged(record: Record) -> Record:
    """Return a record with one frame for each event, as far as that is certain.

    Mentions of one event have the same frame and status, agree in all the roles that they share,
    and share two roles or the only one. A mention that fits several events is left alone.
    """
    events: list[tuple[list[FrameAnnotation], _Fillers]] = []
    numbers_of: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    text = NormalizedText.of_record(record)
    for frame in record.frames:
        fillers, alike = _fillers(text, frame), numbers_of[frame.frame, frame.status]
        fitting = [n for n in alike[-_MAX_EVENTS:] if _is_same_event(events[n][1], fillers)]
        if len(fitting) == 1:
            mentions, known = events[fitting[0]]
            mentions.append(frame)
            known |= {name: words | known.get(name, words) for name, words in fillers.items()}
        else:
            alike.append(len(events))
            events.append(([frame], fillers))
    return replace(record, frames=[_merged(mentions) for mentions, _ in events])


def _fillers(text: NormalizedText, frame: FrameAnnotation) -> _Fillers:
    minor_words = _listed("minor_words") | _listed("organization_suffixes")
    fillers: _Fillers = {}
    for role in (role for role in frame.roles or () if role.spans):
        pieces = [role.referent] if role.referent else role.spans
        filler = " ".join(text.words_at(*piece) for piece in pieces)
        words = frozenset(re.findall(r"\w+(?:[.,]\d+)*", _BRACKETED.sub("", filler).casefold()))
        fillers[role.role] = fillers.get(role.role, frozenset()) | (words - minor_words or words)
    return fillers


def _is_same_event(earlier: _Fillers, later: _Fillers) -> bool:
    shared = earlier.keys() & later.keys()
    if len(shared) < max(min(len(earlier), len(later), 2), 1):
        return False
    return all(
        (earlier[name] <= later[name] or later[name] <= earlier[name])
        and _listed("distinguishing").isdisjoint(earlier[name] ^ later[name])
        for name in shared
    )


def _merged(mentions: list[FrameAnnotation]) -> FrameAnnotation:
    """Return the mention with the most roles, and add the roles that only the others have."""
    if len(mentions) == 1:
        return mentions[0]

    def fullness(frame: FrameAnnotation) -> tuple[int, int]:
        roles = frame.roles or ()
        return len(roles), sum(end - start for role in roles for start, end in role.spans)

    ranked = sorted(mentions, key=fullness, reverse=True)
    roles: list[RoleAnnotation] = []
    for mention in ranked:
        known = {role.role for role in roles}
        roles += (role for role in mention.roles or () if role.role not in known)
    return replace(ranked[0], roles=roles, details=ranked[0].details | {"mentions": len(mentions)})


@cache
def _listed(key: str) -> frozenset[str]:
    """Return a list of [referents] in all the built-in schemes, since a record has no language."""
    tables = (choose_scheme(name, (), "").event_words("").referents for name in BUILT_IN)
    return frozenset(word for table in tables for word in getattr(table, key))
