"""`python -m spacy_semisrl`, for where the command `semisrl` is not on PATH."""

from .cli import main

main()
