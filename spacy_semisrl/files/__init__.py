"""Finding inputs, reading text, and writing outputs so that nothing is lost."""

from .finding import Pathish, existing, files_in, is_pipeline, suffix_of
from .guards import check_not_read, check_output_folder, converting
from .reading import FENCE, joined_text, read_lines, read_text, read_toml
from .streams import (
    STANDARD_STREAM,
    command_scope,
    escaped,
    is_rereadable,
    is_stream,
    opened,
    standard_output,
)
from .writing import keep_other_files, replacing, write_json

__all__ = [
    "FENCE",
    "STANDARD_STREAM",
    "Pathish",
    "check_not_read",
    "check_output_folder",
    "command_scope",
    "converting",
    "escaped",
    "existing",
    "files_in",
    "is_pipeline",
    "is_rereadable",
    "is_stream",
    "joined_text",
    "keep_other_files",
    "opened",
    "read_lines",
    "read_text",
    "read_toml",
    "replacing",
    "standard_output",
    "suffix_of",
    "write_json",
]
