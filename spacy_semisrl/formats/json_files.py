"""Files of JSON objects: one on each line, a list of them, or indented ones after each other."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..files import FENCE, joined_text, read_lines
from ..util.errors import SemisrlError
from .options import ReadOptions

# How a file begins whose values do not stand one on each line
_OPENING = re.compile(r"\s*(\[\s*([{\]]|$)|\{[ \t]*(\n|$))")
_SPACE = re.compile(r"\s*")
_SPACE_OR_COMMA = re.compile(r"\s*,?\s*")
_KEY_OR_BRACKET = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*:)?|[{}]')
_TOO_LARGE = "nested too deeply, or a number is too long"
_INSPECTED_CHARACTERS, _INSPECTED_VALUES = 200_000, 50


def values_in(path: Path, options: ReadOptions, noun: str = "record") -> Iterator[tuple[str, Any]]:
    """Yield each value of a file with its origin, in which an item of a list is called `noun`.

    A line of JSON Lines that is flawed can be left out. A list is read whole or not at all.
    """
    undecodable: list[str] = []

    def noted(message: str, line: str) -> str:
        undecodable.append(message)
        return line

    # JSON is Unicode, so an encoding such as cp1252 is meant for the other inputs.
    encoding = options.encoding if options.encoding.lower().startswith("utf") else "utf-8"
    lines, is_first = read_lines(path, encoding, undecodable=noted), True
    for blank_lines, (origin, line) in enumerate(lines):
        if not line.strip() or FENCE.match(line):
            continue
        if is_first and _OPENING.match(line):
            text = joined_text(path, chain([(origin, "\n" * blank_lines + line)], lines))
            if undecodable:
                raise SemisrlError(undecodable[0])
            yield from _values_of_text(FENCE.sub("", text), str(path), noun)
            return
        is_first = False
        if undecodable:
            options.reject(undecodable.pop(), "line")
            continue
        with options.skippable():
            yield origin, parsed(line, origin)


def parsed(line: str, origin: str) -> Any:
    """Return the JSON value of a line, or raise an error with its place."""
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise SemisrlError(
            f"{origin}:{error.pos + 1}: not JSON ({error.msg}); each line must be one record"
        ) from None
    except (RecursionError, ValueError):
        raise SemisrlError(f"{origin}: {_TOO_LARGE}") from None


def _values_of_text(text: str, name: str, noun: str) -> Iterator[tuple[str, Any]]:
    """Yield the values in a text, and in place of a list its items, each with its origin."""
    decoder, is_in_list = json.JSONDecoder(), False
    at = counted = number = 0
    line = 1
    while (at := _end_of(_SPACE, text, at)) < len(text):
        if text[at] == ("]" if is_in_list else "["):
            at, is_in_list = at + 1, not is_in_list
            continue
        line, counted, number = line + text.count("\n", counted, at), at, number + 1
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            place = f"{name}:{error.lineno}:{error.colno}"
            raise SemisrlError(f"{place}: not JSON ({error.msg})") from None
        except (RecursionError, ValueError):
            raise SemisrlError(f"{name}:{line}: {_TOO_LARGE}") from None
        yield f"{name}:{line}, {noun} {number}", value
        at = _end_of(_SPACE_OR_COMMA, text, end)
    if is_in_list:
        raise SemisrlError(f"{name}:{line}: the list is cut off after this {noun}, and has no ]")


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def first_objects(start: str) -> Iterator[dict[str, Any]]:
    """Yield the objects that are whole in the start of a file."""
    start = FENCE.sub("", start)
    pieces = [start] if _OPENING.match(start) else start.split("\n")
    for piece in pieces:
        with suppress(SemisrlError):
            values = islice(_values_of_text(piece, "", ""), _INSPECTED_VALUES)
            yield from (value for _, value in values if isinstance(value, dict))


def first_keys(start: str) -> set[str]:
    """Return the keys of a file's first object, of which `start` need hold only a part."""
    keys, depth, start = set[str](), 0, FENCE.sub("", start[:_INSPECTED_CHARACTERS])
    if not re.match(r"\s*(\[\s*)?\{", start):
        return keys
    for found in _KEY_OR_BRACKET.finditer(start):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            break
        if depth == 1 and found[2]:
            keys.add(found[1])
    return keys
