import os
import subprocess
import sys

from support import ROOT

KERNEL = """
from spacy_semisrl.util.compilation import compiled
@compiled(nogil=True)
def doubled(number):
    return 2 * number
print(doubled(21), len(doubled.signatures))
"""


def test_a_kernel_compiles_in_memory_where_no_cache_can_be_written(tmp_path):
    # Permissions do not stop root, but a file does that stands in the place of a folder.
    (blocked := tmp_path / "__pycache__").touch()
    (tmp_path / "kernel.py").write_text(KERNEL)
    names = "HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"
    environment = os.environ | dict.fromkeys(names, str(blocked))
    command = [sys.executable, tmp_path / "kernel.py"]
    assert subprocess.check_output(command, env=environment, text=True) == "42 1\n"


def test_every_kernel_is_compiled_that_way():
    modules = (ROOT / "spacy_semisrl").rglob("*.py")
    cached = [path.name for path in modules if "cache=True" in path.read_text(encoding="utf-8")]
    assert cached == ["compilation.py"]
