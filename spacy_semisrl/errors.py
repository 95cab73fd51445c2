"""The error for input that its user can mend."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class SemisrlError(ValueError):
    """Bad input or set-up. The message names the cause, and the file and line if there is one."""


@contextmanager
def located(origin: str) -> Iterator[None]:
    """Put a file and line before the message of an error that does not know them."""
    try:
        yield
    except SemisrlError as error:
        raise SemisrlError(f"{origin}: {error}") from None


def check_choice(option: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise SemisrlError(f"{option} is {value!r}, but must be one of: {', '.join(allowed)}")


def check_version(what: str, found: object, newest: int) -> None:
    if not isinstance(found, int | float):
        raise SemisrlError(f"{what} has the format version {found!r}, which must be a number")
    if found not in range(1, newest + 1):
        raise SemisrlError(
            f"{what} has format version {found!r}, and this release reads up to version {newest}: "
            "upgrade spacy-semisrl"
        )
