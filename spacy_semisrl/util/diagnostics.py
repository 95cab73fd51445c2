"""Warnings about what was skipped, changed or dropped, and where."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger("spacy_semisrl")


class Diagnostics:
    """Collects warnings by kind, to log them together.

    All are counted. The first `shown` of each kind are listed, or all at log level DEBUG.
    """

    def __init__(self, shown: int = 10) -> None:
        self._shown = shown
        self.counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}
        self._losses: set[str] = set()

    def add(self, kind: str, origin: str, detail: str = "", *, shown: int = 0) -> None:
        """Record one warning. `kind` is its heading, and `origin` its file and line.

        `shown` raises the number of places that are listed for this kind.
        """
        self.counts[kind] += 1
        places = self._places.setdefault(kind, [])
        if len(places) < max(self._shown, shown) or logger.isEnabledFor(logging.DEBUG):
            places.append(f"{origin}: {detail}" if detail else origin)

    def add_loss(self, kind: str, origin: str, detail: str = "") -> None:
        """Record a warning that some of the user's work goes unused. These are reported first."""
        self._losses.add(kind)
        self.add(kind, origin, detail)

    def to_state(self) -> list[tuple[str, int, list[str]]]:
        """Return each kind with its count and listed places, in a form that can be serialized."""
        return [(kind, self.counts[kind], places) for kind, places in self._places.items()]

    def add_all(self, state: list[tuple[str, int, list[str]]]) -> None:
        """Add the warnings that another instance's `to_state` returned."""
        for kind, count, places in state:
            for place in places:
                self.add(kind, place)
            self.counts[kind] += count - len(places)

    def report(self) -> None:
        """Log one warning for each kind, with its count and its places, the losses first."""
        for kind in sorted(self._places, key=lambda kind: kind not in self._losses):
            places = self._places[kind]
            lines = [f"{kind} ({self.counts[kind]:,}):", *places]
            if hidden := self.counts[kind] - len(places):
                lines.append(f"and {hidden:,} more (--verbose lists them all)")
            logger.warning("\n  ".join(lines))


@contextmanager
def deduplicated_logging() -> Iterator[None]:
    """Suppress repeated log messages within the block."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(seen)
        seen.add(record.getMessage())
        return len(seen) > count

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def quote(text: str, width: int = 60) -> str:
    """Return a user's text quoted and shortened to one line, for a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def counted(count: int, noun: str) -> str:
    """Return a count with its noun in the singular or plural, as in "1,200 frames"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
