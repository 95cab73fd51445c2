"""Frames in the layout of AllenNLP's semantic role labeler."""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..frames import Frame, get_frames
from .links import CONTINUED


def to_allennlp(text: Doc | Span, *, verbs_only: bool = True) -> dict[str, Any]:
    """Return the frames of a Doc or a sentence as AllenNLP's `predictor.predict` does.

    Args:
        text: A Doc that a pipeline has labelled, or a Span of one.
        verbs_only: Whether to leave out the frames of nouns and adjectives, as AllenNLP does.

    Returns:
        A dict with the `words` and the `verbs`. Each of those has the `verb`, a BIO tag for each
        word in `tags`, and a `description` such as "[ARG0: Ann] [V: left] .". A role that overlaps
        the target, as FrameNet's can, has no tags.
    """
    words = [token for token in text if not token.is_space]
    position = {token.i: at for at, token in enumerate(words)}
    verbs = []
    for frame in get_frames(text[:].doc):
        verb = frame.target.root
        if verb.i in position and (verb.pos_ in ("VERB", "AUX") or not verbs_only):
            tags = _tags(frame, position)
            verbs.append({"verb": verb.text, "description": _described(words, tags), "tags": tags})
    return {"verbs": verbs, "words": [token.text for token in words]}


def _tags(frame: Frame, position: dict[int, int]) -> list[str]:
    """Return the BIO tag of each word. `position` numbers the words by their index in the Doc."""
    tags = ["O"] * len(position)
    for label, pieces in [("V", frame.targets), *((role.name, role.spans) for role in frame.roles)]:
        runs = [[position[token.i] for token in piece if token.i in position] for piece in pieces]
        if all(tags[word] == "O" for run in runs for word in run):
            for number, run in enumerate(filter(None, runs)):
                name = CONTINUED * bool(number) + label
                tags[run[0] : run[-1] + 1] = [f"B-{name}", *[f"I-{name}"] * (len(run) - 1)]
    return tags


def _described(words: Sequence[Token], tags: list[str]) -> str:
    parts = []
    for word, tag, following in zip(words, tags, [*tags[1:], "O"], strict=True):
        opening = f"[{tag[2:]}: " if tag.startswith("B-") else ""
        closing = "]" if tag != "O" and not following.startswith("I-") else ""
        parts.append(opening + word.text + closing)
    return " ".join(parts)
