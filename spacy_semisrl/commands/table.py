"""`spacy_semisrl.table`."""

from typing import Any

from ..events.mentions.merging import with_mentions_merged
from ..files import Pathish, check_not_read
from ..formats.aliases import AliasTable, renaming
from ..formats.registry import Source, format_for, stream, write
from ..formats.table.writing import complete_rows


def table(
    source: Source,
    output: Pathish | None = None,
    *,
    merge: bool = False,
    aliases: AliasTable | None = None,
) -> list[dict[str, Any]]:
    """Make a table of events, with a row for each frame and a column for each role.

    Args:
        source: Labelled Docs or Records, or anything else that `read` takes.
        output: A file to write the table to: CSV, or with tabs if its name ends in .tsv.
        merge: Whether the mentions of one event in a record share a row.
        aliases: For a name, the other names that are to give way to it: a dict, or a file.

    Returns:
        The rows, as `pandas.DataFrame` takes them. Each has every column, with None for no value.
    """
    records = renaming(aliases)(stream(source))
    if merge:
        records = map(with_mentions_merged, records)
    if output is None:
        return complete_rows(records)
    format_for(output, "table")
    check_not_read(output, source, aliases)
    write(kept := list(records), output, format="table")
    return complete_rows(kept)
