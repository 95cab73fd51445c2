"""Candidate spans and their features from constituents, in place of dependencies.

As in Xue and Palmer (2004), the candidates are the sisters of the target and of each phrase above
it. Stored models depend on the meaning of each feature here, so that must never change.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...syntax.tree import DependencyTree
from ...treebank.scheme import choose_scheme
from ..arrays import NONE, Hashes, Ints, hashes
from ..loglinear.candidates import ANTECEDENT, AROUND, MAX_CANDIDATES, NESTED, RUN, SUBTREE, TARGET
from ..loglinear.features import BUCKETS, CANDIDATE_FEATURES, GIVEN
from ..text import Target, TextBatch
from ..word_arrays import WordArrays
from .phrases import Phrase, words_in_phrases

_LEVELS = 12
_SISTERS = 8
# How far below a sister the search goes, at the first levels
_DEPTHS = (3, 1, 1)
_NAMED = ("target_label", "core", "path", "types", "label", "slot", "cut")
_VOICE = GIVEN.index("voice")


class _Step(NamedTuple):
    """A phrase above the target. `is_blocked` says that a lower clause has a subject of its own."""

    phrase: Phrase
    level: int
    path: str
    is_blocked: bool


class _Candidate(NamedTuple):
    """`phrase` heads the words from `first` to `last`, and `way` leads down to it from `step`."""

    first: int
    last: int
    kind: int
    phrase: Phrase
    step: _Step
    way: str = ""
    pronoun: Phrase | None = None


def phrase_candidates(
    text: TextBatch,
    arrays: WordArrays,
    targets: Sequence[Target],
    positions: Ints,
    given: Hashes,
    scheme_name: str,
    heads_only: bool,
) -> tuple[Ints, Ints, Hashes]:
    """Return the candidates, the row at which each target's start, and their features.

    The table is that of `find_candidates`, without the columns after NODE.
    """
    scheme = choose_scheme(scheme_name)
    numbers, starts = [], [0]
    names: list[str] = []
    last_tree: DependencyTree | None = None
    for target, place, voice in zip(targets, positions.tolist(), given[:, _VOICE], strict=True):
        tree, start = target.tree, text.starts[target.tree]
        if tree is not last_tree:
            last_tree, words = tree, words_in_phrases(tree, scheme)
            pronouns = arrays.pronouns[start : start + len(tree)]
        head, first, last = (at - start for at in place[:3])
        word = words.get(head) or Phrase("", "", head, head, head, head, NONE, [])
        parent = word.parent or word
        core = " ".join(sorted({node.label for node in parent.children if node.children}))
        seen: set[tuple[int, ...]] = set()
        for candidate in islice(_search(word, first, last, pronouns), MAX_CANDIDATES):
            phrase, other = candidate.phrase, candidate.pronoun
            ends = (
                candidate.first,
                candidate.last,
                *((other.first, other.last) if other else (NONE,) * 2),
            )
            if heads_only:
                ends = (phrase.content, phrase.content, NONE, NONE)
            if ends not in seen:
                seen.add(ends)
                anchor = candidate.step.phrase.content
                spots = (*ends, phrase.content, phrase.marker, NONE if anchor == head else anchor)
                moved = (at if at == NONE else at + start for at in spots)
                numbers.append((*moved, candidate.kind, candidate.step.is_blocked))
                names += parent.label, core, *_names(candidate, head, voice, tree)
        starts.append(len(numbers))
    table = np.array(numbers, np.int64).reshape(-1, 9)
    owners = np.arange(len(targets)).repeat(np.diff(starts))
    named = hashes(names).reshape(-1, len(_NAMED))
    return (
        table[:, :5],
        np.array(starts),
        _features(arrays, positions[owners], given[owners], table, named),
    )


def _search(word: Phrase, first: int, last: int, pronouns: Ints) -> Iterator[_Candidate]:
    """Yield the candidates of the target from `first` to `last`, the nearest first."""
    step = _Step(word, 0, "", False)
    yield _Candidate(first, last, TARGET, word, step)
    branch, pronoun, has_subject = word, None, False
    for level in range(_LEVELS):
        if (phrase := branch.parent) is None:
            break
        # Auxiliaries and adjuncts repeat a category, which says nothing of the role.
        is_new = not level or phrase.category != branch.category
        path = f"{step.path}^{phrase.category}" if is_new else step.path
        step = _Step(phrase, step.level + is_new, path, has_subject)
        at = phrase.children.index(branch)
        before = [node for node in phrase.children[:at] if node.last < first][-_SISTERS:]
        after = [node for node in phrase.children[at + 1 :] if node.first > last][:_SISTERS]
        if pronoun and before:
            yield _Candidate(
                before[0].first, before[-1].last, ANTECEDENT, before[-1], step, "", pronoun
            )
        for sister in (*before[::-1], *after):
            yield _Candidate(sister.first, sister.last, SUBTREE, sister, step)
            yield from _below(sister, step, "", _DEPTHS[step.level - 1] if step.level <= 3 else 0)
        if step.level <= 3:
            # A flat phrase has no node for what stands beside the target.
            for run in (before, before[1:], after):
                if len(run) > 1:
                    yield _Candidate(run[0].first, run[-1].last, RUN, run[-1], step)
            yield _Candidate(phrase.first, phrase.last, AROUND, phrase, step)
        if before or after:
            pronoun = before[0] if before and pronouns[before[0].last] != NONE else None
        is_clause = phrase.head == branch.head and is_new and level > 0
        has_subject |= is_clause and any(node.children for node in before)
        branch = phrase


def _below(phrase: Phrase, step: _Step, way: str, depth: int) -> Iterator[_Candidate]:
    """Yield the phrases down the right side of a phrase, where parsers often attach too low."""
    while len(phrase.children) == 1:
        phrase = phrase.children[0]
    if depth and phrase.children:
        way += f"v{phrase.category}"
        for child in phrase.children[:_SISTERS]:
            if child.children or child is phrase.children[0]:
                yield _Candidate(child.first, child.last, NESTED, child, step, way)
        yield from _below(phrase.children[-1], step, way, depth - 1)


def _names(candidate: _Candidate, head: int, voice: int, tree: DependencyTree) -> tuple[str, ...]:
    """Return the features of _NAMED that differ between a target's candidates."""
    phrase, step = candidate.phrase, candidate.step
    side = "<" if candidate.last < head else ">" if candidate.first > head else "="
    marker = "" if phrase.marker == NONE else tree.lemmas[phrase.marker]
    sisters = phrase.parent.children if phrase.parent else [phrase]
    previous = sisters[at - 1] if (at := sisters.index(phrase)) else None
    is_near = step.level == 1 if side == ">" else not step.is_blocked
    return (
        f"{step.path}{side}{candidate.way}v{phrase.label}",
        f"{min(step.level, 3)}{step.phrase.category}{side}{candidate.way.count('v')}{phrase.label}",
        phrase.label,
        f"{phrase.label}{side}{is_near}{marker or voice}",
        previous.category if previous else "",
    )


def _features(
    words: WordArrays, positions: Ints, given: Hashes, table: Ints, named: Hashes
) -> Hashes:
    target, _, _, low, high = positions.T
    first, last, _, _, content, marker, anchor, kind, is_blocked = table.T

    def at(column: Hashes, word: Ints) -> Hashes:
        return np.where((low <= word) & (word < high), column.take(word, mode="clip"), 0)

    columns = dict(zip(GIVEN, given.T, strict=True)) | dict(zip(_NAMED, named.T, strict=True))
    columns |= {
        "target_tag": words.tags[target],
        "kind": kind,
        "side": np.where(last < target, 0, np.where(first > target, 1, 2)),
        "marker": at(words.lemmas, marker),
        "word": words.lemmas[content],
        "cluster": words.clusters[content],
        "tag": words.tags[content],
        "first": words.forms[first],
        "first_tag": words.tags[first],
        "last_tag": words.tags[last],
        "before": at(words.tags, first - 1),
        "after": at(words.tags, last + 1),
        "length": BUCKETS.take(last - first, mode="clip"),
        "distance": BUCKETS.take(np.maximum(first - target, target - last), mode="clip"),
        "anchor": at(words.lemmas, anchor),
        "blocked": is_blocked,
    }
    return np.stack([columns[name].astype(np.uint32) for name in CANDIDATE_FEATURES], axis=1)
