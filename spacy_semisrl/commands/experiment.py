"""`semisrl experiment`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..corpus.base_pipeline import load
from ..defaults import DEFAULT_BASE
from ..diagnostics import logger
from ..errors import SemisrlError
from ..experiments.few_seed import FewSeed
from ..experiments.laboratory import laboratory
from ..experiments.protocol import read_protocol
from ..experiments.reproduction import Reproduction
from ..experiments.wordsim import correlations, read_pairs
from ..files import Pathish, write_json
from ..formats.framenet import is_release
from ..formats.registry import stream
from ..reports.reproduction import write_report

_PROTOCOLS: dict[str, Callable[..., FewSeed | Reproduction]] = {
    "reproduction": Reproduction,
    "few_seed": FewSeed,
}


def experiment(
    config: Pathish,
    output: Pathish | None = None,
    *,
    framenet: Pathish | None = None,
    wordsim: Pathish | None = None,
    base: Pathish = DEFAULT_BASE,
) -> dict[str, Any]:
    """Run the protocol of a config, or what an earlier run into `output` left of it.

    The figures are written to ``results.json`` there, and a reproduction's to ``report.html`` too.
    """
    protocol, paths = read_protocol(Path(config), _PROTOCOLS)
    framenet, wordsim = framenet or paths["framenet"], wordsim or paths["wordsim"]
    if not framenet:
        raise SemisrlError(f"{config}: name a FrameNet release with --framenet, or under [paths]")
    stream(framenet)  # This checks the path, before any long work.
    if not (is_release(Path(framenet)) or Path(framenet).suffix.lower() == ".zip"):
        raise SemisrlError(f"{framenet}: not a FrameNet release, which is a zip or has lu/")
    pairs = read_pairs(Path(wordsim)) if wordsim else None
    folder = None if output is None else Path(output)
    with laboratory(load(base), framenet, folder) as lab:
        results = protocol.run(lab)
        if isinstance(protocol, Reproduction):
            results["wordsim"] = pairs and correlations(lab, pairs, protocol.wordsim_pipelines)
    if folder:
        write_json(folder / "results.json", results)
        if isinstance(protocol, Reproduction):
            write_report(results, folder / "report.html")
            logger.info(f"Wrote {folder / 'report.html'}")
    return results
