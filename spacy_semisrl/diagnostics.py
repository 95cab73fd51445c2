"""Telling the user what was skipped, changed or dropped, and where."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger("spacy_semisrl")


class Diagnostics:
    """Findings grouped by kind. All are counted; at log level DEBUG all are listed too."""

    def __init__(self, shown: int = 10) -> None:
        self._shown = shown
        self.counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}

    def add(self, kind: str, origin: str, detail: str = "") -> None:
        self.counts[kind] += 1
        places = self._places.setdefault(kind, [])
        if len(places) < self._shown or logger.isEnabledFor(logging.DEBUG):
            places.append(f"{origin}: {detail}" if detail else origin)

    def to_state(self) -> list[tuple[str, int, list[str]]]:
        return [(kind, self.counts[kind], places) for kind, places in self._places.items()]

    def add_all(self, state: list[tuple[str, int, list[str]]]) -> None:
        for kind, count, places in state:
            for place in places:
                self.add(kind, place)
            self.counts[kind] += count - len(places)

    def report(self) -> None:
        for kind, places in self._places.items():
            lines = [f"{kind} ({self.counts[kind]:,}):", *places]
            if hidden := self.counts[kind] - len(places):
                lines.append(f"and {hidden:,} more (--verbose lists them all)")
            logger.warning("\n  ".join(lines))


@contextmanager
def each_said_once() -> Iterator[None]:
    """For work that meets the same findings in every round."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(said)
        said.add(record.getMessage())
        return len(said) > count

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def quote(text: str, width: int = 60) -> str:
    """A user's text on one short line, for a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
