"""The error for input that the user can correct, and checks that raise it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class SemisrlError(ValueError):
    """Bad input or set-up. The message names the cause, and the file and line if there is one."""


@contextmanager
def located(origin: str) -> Iterator[None]:
    """Prefix `origin`, a file and line, to any SemisrlError that is raised in the block."""
    try:
        yield
    except SemisrlError as error:
        raise SemisrlError(f"{origin}: {error}") from None


def check_choice(option: str, value: object, allowed: Collection[str]) -> None:
    """Raise an error that lists the allowed values, unless `value` is one of them."""
    if value not in allowed:
        raise SemisrlError(f"{option} is {value!r}, but must be one of: {', '.join(allowed)}")


def check_version(what: str, found: object, newest: int) -> None:
    """Raise an error unless a stored format version is from 1 to `newest`."""
    if not isinstance(found, int | float):
        raise SemisrlError(f"{what} has the format version {found!r}, which must be a number")
    if found not in range(1, newest + 1):
        raise SemisrlError(
            f"{what} has format version {found!r}, and this release reads up to version {newest}: "
            "upgrade spacy-semisrl"
        )
