"""Giving frames their status, and their roles' referents."""

from collections.abc import Iterable
from dataclasses import replace

from ..data.frames import NO_FRAME, Frame, Role
from ..syntax.examples import target_of
from ..syntax.structure import collapse
from ..syntax.tree import DependencyTree
from .attributes import AttributeModel
from .referents import ReferentFinder
from .status import StatusRules


def with_status_and_referents(
    tree: DependencyTree, frames: Iterable[Frame], model: AttributeModel | None = None
) -> list[Frame]:
    """Return a tree's frames with the statuses and referents that they lack.

    `model` is what was learned from the seeds' statuses. Without one, the rules alone decide.
    """
    words = tree.scheme.event_words(tree.doc.lang_)
    rules, finder = StatusRules(tree, words), ReferentFinder(tree, words.referents)

    def with_referent(role: Role) -> Role:
        if role.referent is not None or not role.spans:
            return role
        referent = finder.referent(_content_head(tree, role))
        return role if referent is None else replace(role, referent=referent)

    def completed(frame: Frame) -> Frame:
        if frame.name == NO_FRAME:
            return frame
        status, cue = frame.status, frame.cue
        if status is None:
            head = tree.top(target_of(tree, frame))
            status, tokens = model.judge(rules, head) if model else rules.judge(head)
            cue = tree.doc[tokens.start : tokens.stop] if tokens else None
        return replace(frame, roles=tuple(map(with_referent, frame.roles)), status=status, cue=cue)

    return list(map(completed, frames))


def _content_head(tree: DependencyTree, role: Role) -> int:
    """Return the word that a filler is about: "company" in "by the company"."""
    if role.head is not None:
        head = role.head.i
    else:
        head = tree.top(word for span in role.spans for word in range(span.start, span.end))
    content = collapse(tree, head).head
    return content if any(span.start <= content < span.end for span in role.spans) else head
