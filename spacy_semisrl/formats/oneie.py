"""The JSON of event corpora, as OneIE and TextEE have it: mentions of events over tokens."""

from collections.abc import Callable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from ..data.records import FrameAnnotation, Offsets, Record, RoleAnnotation, sentence_key
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError, located
from .json_files import first_keys, values_in
from .jsonl import json_object, own_keys, take, take_label, take_objects, take_offsets, take_text
from .offsets import spelled
from .options import ReadOptions

_TEXT_KEYS = ("text", "sentence")
_ID_KEYS = ("id", "wnd_id", "sent_id", "doc_id")
# These describe tokens, which a record does not keep.
_OF_TOKENS = ("pieces", "token_lens", "sentence_starts", "sentences")
_FRAME_KEYS = ("frame", "target", "roles", "lemma", "semisrl")


class _Mention(NamedTuple):
    """A trigger or an argument, with the file's offsets and the words that it quotes, if any."""

    name: str
    offsets: Offsets
    words: str
    keys: dict[str, Any]


def claims(start: str) -> bool:
    """Return whether a file begins with a text that has mentions of events."""
    keys = first_keys(start)
    if "frames" in keys:
        return False
    if "tokens" in keys:
        return not keys.isdisjoint(("event_mentions", "entity_mentions"))
    return "event_mentions" in keys and '"trigger"' in start


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each sentence, window or document."""
    for origin, value in values_in(path, options):
        with options.skippable():
            with located(origin):
                record = _record(json_object(value, "a record"), origin, options)
            yield record


def _record(keys: dict[str, Any], origin: str, options: ReadOptions) -> Record:
    text, tokens = _text_and_tokens(keys, origin, options)
    entities = {str(item.get("id")): item for item in take_objects(keys, "entity_mentions")}
    events = [_mentions(event, entities) for event in take_objects(keys, "event_mentions")]
    place = _placing([mention for event in events for mention in event], text, tokens)
    frames = [
        FrameAnnotation(
            trigger.name,
            [place(trigger.offsets)],
            [RoleAnnotation(a.name, [place(a.offsets)], keys=a.keys) for a in arguments],
            keys=trigger.keys,
        )
        for trigger, *arguments in events
    ]
    if keys.pop("relation_mentions", None):
        options.diagnostics.add("Records whose relations between entities are not read", origin)
    names = [keys[key] for key in _ID_KEYS if keys.get(key) is not None]
    kept = {key: value for key, value in own_keys(keys).items() if key not in _OF_TOKENS}
    frames.sort(key=lambda frame: frame.target)
    return Record(text, frames, keys=({"id": names[0]} if names else {}) | kept, origin=origin)


def _text_and_tokens(
    keys: dict[str, Any], origin: str, options: ReadOptions
) -> tuple[str, list[Offsets]]:
    """Remove and return the text, and the offsets of the tokens in it."""
    words = take(keys, "tokens", list) or []
    if not all(isinstance(word, str) for word in words):
        raise SemisrlError("'tokens' must be a list of strings")
    named = [key for key in (options.text_key, *_TEXT_KEYS) if isinstance(keys.get(key), str)]
    if words and not named:
        return spelled(words, repeat(True))
    text = take_text(keys, named[0] if named else options.text_key)
    return _aligned(text, words, origin, options.diagnostics)


def _aligned(
    text: str, words: list[str], origin: str, diagnostics: Diagnostics
) -> tuple[str, list[Offsets]]:
    """Find the tokens in their text. If they do not spell it, make a text of them."""
    offsets, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or sentence_key(text[end:start]):
            kind = "Records whose text is made of their tokens, as these differ from it"
            diagnostics.add(kind, origin, quote(word))
            return spelled(words, repeat(True))
        offsets.append((start, end := start + len(word)))
    return text, offsets


def _mentions(event: dict[str, Any], entities: dict[str, dict[str, Any]]) -> list[_Mention]:
    """Return an event's trigger, under the event's type and with its keys, and its arguments."""

    def mention(name: str, span: dict[str, Any], keys: dict[str, Any]) -> _Mention:
        offsets = take_offsets(span, "start", "end")
        return _Mention(name, offsets, take(span, "text", str) or "", keys)

    name = take_label(event, "event_type", "an event")
    trigger = json_object(event.pop("trigger", None), "an event's trigger")
    arguments = []
    for argument in take_objects(event, "arguments"):
        entity = entities.get(str(argument.get("entity_id")))
        if entity is None and "start" not in argument:
            raise SemisrlError(
                f"an argument of {name} has no offsets, and no entity has its entity_id "
                f"{argument.get('entity_id')!r}"
            )
        span = dict(entity if entity and "start" in entity else argument)
        kind = {"type": span["entity_type"]} if span.get("entity_type") else {}
        arguments.append(mention(take_label(argument, "role", "an argument"), span, kind))
    keys = {key: value for key, value in event.items() if key not in _FRAME_KEYS}
    return [mention(name, trigger, keys), *arguments]


def _placing(
    mentions: list[_Mention], text: str, tokens: list[Offsets]
) -> Callable[[Offsets], Offsets]:
    """Return the first way to read offsets under which each mention has its quoted words.

    They count tokens and leave out the end, but some corpora include it or count characters.
    """

    def of_tokens(offsets: Offsets) -> Offsets:
        start, end = offsets
        return (tokens[start][0], tokens[end - 1][1]) if 0 <= start < end <= len(tokens) else (0, 0)

    def with_end(offsets: Offsets) -> Offsets:
        return of_tokens((offsets[0], offsets[1] + 1))

    def of_characters(offsets: Offsets) -> Offsets:
        return offsets

    def fits(mention: _Mention, place: Callable[[Offsets], Offsets]) -> bool:
        start, end = place(mention.offsets)
        is_quoted = not mention.words or sentence_key(mention.words) == sentence_key(
            text[start:end]
        )
        return 0 <= start < end <= len(text) and is_quoted

    ways = [of_tokens, with_end, of_characters] if tokens else [of_characters]
    # Without a quotation, a wrong offset could not be told from another way of counting.
    for place in ways if all(mention.words for mention in mentions) else ways[:1]:
        if all(fits(mention, place) for mention in mentions):
            return place
    wrong = next(mention for mention in mentions if not fits(mention, ways[0]))
    found = text[slice(*ways[0](wrong.offsets))]
    cause = "are out of range"
    if found and wrong.words:
        cause = f"have the words {quote(found)}, not {quote(wrong.words)}"
    raise SemisrlError(f"the offsets {list(wrong.offsets)} of {wrong.name} {cause}")
