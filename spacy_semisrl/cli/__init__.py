"""The command `semisrl`: arguments in, library calls out."""

from .app import app
from .console import EscapingGroup, checked_output


def main() -> None:
    """Run the command that the arguments name, and exit."""
    app.info.cls = EscapingGroup
    with checked_output():
        app(prog_name="semisrl")
