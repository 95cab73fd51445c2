"""Reading a pattern. The grammar is Tregex's, without names for nodes:

node         = (description | "(" node ")") [conditions]
conditions   = conjunction {"|" conjunction}
conjunction  = condition {["&"] condition}
condition    = ["!"] ("[" conditions "]" | operator (description | "(" node ")"))
description  = ["!"] ["@"] alternative {"|" alternative}
alternative  = text [":" text] | ":" text
text         = name | "__" | /regular expression/ | "quoted name"
"""

import re
from functools import partial
from typing import NoReturn

from ...util.errors import SemisrlError
from .matching import Alternative, Condition, NodePattern, Text, all_of, any_of, negated, related_to
from .relations import OPERATOR, relation_named

MAX_LENGTH, MAX_NESTING = 10_000, 50

# A $ is part of a name only at its end, as in PRP$.
_NAME = re.compile(r"""[^\s()\[\]<>.,$!&|=@/"':#~?%]+(?:\$(?![^\s()\[\]|:<>]))?""")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)+)"|'([^']+)\'""")
_REGEX = re.compile(r"/((?:[^/\\]|\\.)+)/(i?)")
_NEXT_ALTERNATIVE = re.compile(r"\s*\|\s*(?=[^\s\[<>.,$!=])")


def compile_pattern(text: str) -> NodePattern:
    """Return the pattern that a text stands for, or raise an error that shows where it is wrong."""
    if len(text) > MAX_LENGTH:
        raise SemisrlError(f"a pattern may have at most {MAX_LENGTH:,} characters")
    return _PatternReader(text).pattern()


class _PatternReader:
    """A recursive descent parser with a method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0

    def pattern(self) -> NodePattern:
        """Read the whole text."""
        node = self._node(0)
        if self._peek():
            self._fail_at_relation()
        return node

    def _node(self, depth: int) -> NodePattern:
        node = self._operand(depth)
        if self._has_condition():
            node.conditions.append(self._conditions(depth))
        return node

    def _operand(self, depth: int) -> NodePattern:
        if not self._take("("):
            return self._description()
        node = self._node(self._deeper(depth))
        self._close(")")
        return node

    def _conditions(self, depth: int) -> Condition:
        alternatives = [self._conjunction(depth)]
        while self._take("|"):
            alternatives.append(self._conjunction(depth))
        return partial(any_of, alternatives) if len(alternatives) > 1 else alternatives[0]

    def _conjunction(self, depth: int) -> Condition:
        conditions = [self._condition(depth)]
        while self._take("&") or self._has_condition():
            conditions.append(self._condition(depth))
        return partial(all_of, conditions)

    def _has_condition(self) -> bool:
        return self._peek() in ("!", "[") or bool(OPERATOR.match(self._text, self._position))

    def _condition(self, depth: int) -> Condition:
        is_negated = self._take("!")
        condition: Condition
        if self._take("["):
            condition = self._conditions(self._deeper(depth))
            self._close("]")
        elif operator := self._match(OPERATOR):
            if self._text.startswith("+(", self._position):
                self._fail("paths such as <+(VP) are not supported")
            condition = partial(related_to, relation_named(operator[0]), self._operand(depth))
        else:
            self._fail_at_relation()
        return partial(negated, condition) if is_negated else condition

    def _description(self) -> NodePattern:
        is_negated = self._take("!")
        # Tregex's @ means "whatever the function", which is what a category means here anyway.
        self._take("@")
        self._peek()
        alternatives = [self._alternative()]
        while self._match(_NEXT_ALTERNATIVE):
            alternatives.append(self._alternative())
        return NodePattern(alternatives, is_negated)

    def _alternative(self) -> Alternative:
        label = None if self._text.startswith(":", self._position) else self._label()
        if not self._text.startswith(":", self._position):
            return Alternative(label, None)
        self._position += 1
        return Alternative(label, self._label() or re.compile(""))

    def _label(self) -> Text:
        if name := self._match(_NAME):
            return None if name[0] == "__" else name[0]
        if quoted := self._match(_QUOTED):
            return quoted[2] or re.sub(r"\\(.)", r"\1", quoted[1])
        if regex := self._match(_REGEX):
            try:
                return re.compile(regex[1], re.IGNORECASE if regex[2] else 0)
            except (re.error, OverflowError, RecursionError) as error:
                self._position = regex.start()
                self._fail(f"this is no regular expression ({error})")
        return self._fail('expected a label, __ or /regex/; put a label such as "$," in quotes')

    def _deeper(self, depth: int) -> int:
        if depth >= MAX_NESTING:
            self._fail(f"brackets may be nested at most {MAX_NESTING} deep")
        return depth + 1

    def _close(self, bracket: str) -> None:
        if not self._take(bracket):
            self._fail_at_relation(bracket)

    def _peek(self) -> str:
        """Skip spaces, and return the next character, or "" at the end."""
        while self._text[self._position : self._position + 1].isspace():
            self._position += 1
        return self._text[self._position : self._position + 1]

    def _take(self, character: str) -> bool:
        is_next = self._peek() == character
        self._position += is_next
        return is_next

    def _match(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if match := token.match(self._text, self._position):
            self._position = match.end()
        return match

    def _fail_at_relation(self, closing: str = "") -> NoReturn:
        if self._peek() in ("=", "~"):
            self._fail("names for nodes are not supported")
        relation = "a relation such as <, <<, $ or .."
        self._fail(f"expected {closing} or {relation}" if closing else f"expected {relation}")

    def _fail(self, problem: str) -> NoReturn:
        start = max(0, self._position - 50)
        excerpt = re.sub(r"\s", " ", self._text[start : self._position + 20])
        raise SemisrlError(
            f"the pattern, at character {self._position + 1}: {problem}\n"
            f"  {excerpt}\n  {' ' * (self._position - start)}^"
        )
