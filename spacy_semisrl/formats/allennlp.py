"""Frames in the layout of AllenNLP's semantic role labeler."""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..data.frames import Frame, get_frames
from .links import TARGET, piece_label


def to_allennlp(doc: Doc, *, verbs_only: bool = True, by_sentence: bool = False) -> Any:
    """Return the frames of a Doc as AllenNLP's `predictor.predict` does.

    Args:
        doc: A Doc that a pipeline has labelled.
        verbs_only: Whether to leave out the frames of nouns and adjectives, as AllenNLP does.
        by_sentence: Whether to return a list with a dict for each sentence, as suits a long text.

    Returns:
        A dict with the `words` and the `verbs`. Each of those has the `verb`, a BIO tag for each
        word in `tags`, and a `description` such as "[ARG0: Ann] [V: left] .". A role that overlaps
        the target, as FrameNet's can, has no tags.
    """
    frames_at: dict[int, list[Frame]] = {}
    for frame in get_frames(doc):
        if frame.target.root.pos_ in ("VERB", "AUX") or not verbs_only:
            frames_at.setdefault(frame.target.root.i, []).append(frame)

    def output(text: Doc | Span) -> dict[str, Any]:
        # Markup lies in tokens with the part of speech SPACE, and is no word.
        words = [token for token in text if not token.is_space and token.pos_ != "SPACE"]
        position = {token.i: at for at, token in enumerate(words)}
        tagged = [(w, _tags(frame, position)) for w in words for frame in frames_at.get(w.i, ())]
        verbs = [
            {"verb": word.text, "description": _described(words, tags), "tags": tags}
            for word, tags in tagged
        ]
        return {"verbs": verbs, "words": [word.text for word in words]}

    return list(map(output, doc.sents)) if by_sentence else output(doc)


def _tags(frame: Frame, position: dict[int, int]) -> list[str]:
    """Return the BIO tag of each word. `position` numbers the words by their index in the Doc."""
    tags = ["O"] * len(position)
    roles = [(role.name, role.spans) for role in frame.roles]
    for label, pieces in [(TARGET, frame.targets), *roles]:
        runs = [[position[token.i] for token in piece if token.i in position] for piece in pieces]
        if all(tags[word] == "O" for run in runs for word in run):
            for number, run in enumerate(filter(None, runs)):
                name = piece_label(label, number)
                tags[run[0] : run[-1] + 1] = [f"B-{name}", *[f"I-{name}"] * (len(run) - 1)]
    return tags


def _described(words: Sequence[Token], tags: list[str]) -> str:
    parts = []
    for word, tag, following in zip(words, tags, [*tags[1:], "O"], strict=True):
        opening = f"[{tag[2:]}: " if tag.startswith("B-") else ""
        closing = "]" if tag != "O" and not following.startswith("I-") else ""
        parts.append(opening + word.text + closing)
    return " ".join(parts)
