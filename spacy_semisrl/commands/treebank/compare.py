"""`semisrl treebank compare`."""

from pathlib import Path
from typing import Any

from ...errors import SemisrlError
from ...experiments.variants import compare_variants
from ...experiments.variants_config import read_treebanks
from ...files import Pathish, existing, write_json
from ...notes import each_said_once, logger
from ...reports.comparison import write_report
from ...treebank.parsing import check_workers

VERSION = 1


def compare(
    config: Pathish,
    output: Pathish | None = None,
    *,
    data: Pathish | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Parse each treebank of a config in each of its variants, with and without functions.

    The config's paths are taken from `data`, or from its own folder. The figures are written to
    ``results.json`` and ``report.html`` in `output`.
    """
    check_workers(workers)
    path = existing(config)
    treebanks = read_treebanks(path, path.parent if data is None else existing(data))
    # The work may take an hour, so this must not wait for the writing.
    for folder in () if output is None else (Path(output), *Path(output).parents):
        if folder.is_file():
            raise SemisrlError(f"{folder}: the output must be a folder, and this is a file")
    with each_said_once():
        compared = [compare_variants(treebank, workers) for treebank in treebanks]
    results = {"version": VERSION, "treebanks": [figures for figures, _ in compared]}
    if output is not None:
        write_json(Path(output, "results.json"), results)
        write_report(compared, Path(output, "report.html"))
        logger.info(f"Wrote {Path(output, 'report.html')}")
    return results
