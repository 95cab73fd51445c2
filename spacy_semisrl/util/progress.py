"""Progress bars, which the library reports to and only the command line shows."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_display: ContextVar["Progress | None"] = ContextVar("progress", default=None)


@contextmanager
def shown_on(display: "Progress | None") -> Iterator[None]:
    """Show the progress of every `track` call within the block on `display`, or nowhere."""
    token = _display.set(display)
    try:
        yield
    finally:
        clear_bars()
        _display.reset(token)


def clear_bars() -> None:
    """Take any bars off the terminal, so that results can be printed."""
    if display := _display.get():
        display.stop()


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, and advance a progress bar if a display is active."""
    display = _display.get()
    if display is None:
        yield from items
        return
    display.start()
    task = display.add_task(description, total=len(items) if isinstance(items, Sized) else total)
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        display.remove_task(task)
