"""`semisrl experiment`."""

from pathlib import Path
from typing import Any, Unpack

from ..corpus.base_pipeline import load
from ..experiments.active_learning import ActiveLearning
from ..experiments.cached_pipeline import CachedPipeline
from ..experiments.few_seed import FewSeed
from ..experiments.laboratory import Laboratory
from ..experiments.own_frames import OwnFrames
from ..experiments.protocol import ConfigBlock, read_protocol
from ..experiments.reproduction import Reproduction
from ..experiments.wordsim import correlations, read_pairs
from ..files import Pathish, check_not_read, check_output_folder, existing, write_json
from ..formats.framenet import is_release
from ..reports.reproduction import write_report
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from ..util.options import with_options
from .options import ExperimentOptions

_PROTOCOLS: dict[str, type[ConfigBlock]] = {
    "reproduction": Reproduction,
    "few_seed": FewSeed,
    "own_frames": OwnFrames,
    "active_learning": ActiveLearning,
}


@with_options
def experiment(
    config: Pathish, output: Pathish | None = None, **options: Unpack[ExperimentOptions]
) -> dict[str, Any]:
    """Run the protocol of a config, or resume an earlier run into the same folder.

    Args:
        config: A config with a block [own_frames], [active_learning], [few_seed] or [reproduction].
        output: A folder for ``results.json``, a reproduction's ``report.html``, and the cache.

    Returns:
        What ``results.json`` holds.
    """
    protocol, paths = read_protocol(Path(config), _PROTOCOLS)
    base, corpora = options["base"], options["corpora"] or paths.corpora
    framenet, wordsim = options["framenet"] or paths.framenet, options["wordsim"] or paths.wordsim
    folder = None if output is None else Path(output)
    check_output_folder(folder, base, corpora, framenet)
    for file in (folder / "results.json", folder / "report.html") if folder else ():
        check_not_read(file, config, wordsim)
    if isinstance(protocol, OwnFrames | ActiveLearning):
        if not corpora:
            raise SemisrlError(f"{config}: name a folder with --corpora, or under [paths]")
        corpora = existing(corpora)
        results = protocol.run(CachedPipeline(load(base), folder), corpora, folder)
    else:
        assert isinstance(protocol, FewSeed | Reproduction)
        release = _release(config, framenet)
        pairs = read_pairs(Path(wordsim)) if wordsim else None
        laboratory = Laboratory(CachedPipeline(load(base), folder), release, folder)
        results = protocol.run(laboratory)
        if isinstance(protocol, Reproduction):
            results["wordsim"] = pairs and correlations(
                laboratory, pairs, protocol.wordsim_pipelines
            )
    if folder:
        write_json(folder / "results.json", results)
        if isinstance(protocol, Reproduction):
            write_report(results, folder / "report.html")
            logger.info(f"Wrote {folder / 'report.html'}")
    return results


def _release(config: Pathish, framenet: Pathish | None) -> Path:
    if not framenet:
        raise SemisrlError(f"{config}: name a FrameNet release with --framenet, or under [paths]")
    path = existing(framenet)
    if not (is_release(path) or path.suffix.lower() == ".zip"):
        raise SemisrlError(f"{framenet}: not a FrameNet release, which is a zip or has lu/")
    return path
