"""The command `semisrl`: arguments in, library calls out."""

from .app import app


def main() -> None:
    app(prog_name="semisrl")
