"""Fetch the liberty file through ciel, the PDK manager that Tiny Tapeout's flow uses."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.tapeout import liberty
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import run

_PASSED_ON = {
    "CIEL_DATA_SOURCE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
}
_LIMITS = Limits(cpu_seconds=600, memory_mib=None, output_mib=4096)


def fetch_liberty() -> Path:
    """Put it in the cache, unless it is there. The rest of the PDK is not kept."""
    target = liberty.cached_path()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.is_file():
            with TemporaryDirectory(dir=target.parent) as folder:
                _download(Path(folder)).replace(target)
    return target


def _download(folder: Path) -> Path:
    env = {name: value for name, value in os.environ.items() if name.upper() in _PASSED_ON}
    # ciel would ask the `gh` on PATH for a token, and send it to whoever serves the files.
    env |= {"PATH": str(folder), "COLUMNS": "1000"}
    options = ["--pdk", "sky130", "--pdk-root", str(folder), "-l", liberty.LIBRARY]
    argv = [sys.executable, "-m", "ciel", "fetch", *options, liberty.PDK_VERSION]
    completed = run(argv, folder, _LIMITS, env=env)
    cure = f"Check the network and try again, or set {liberty.SETTING} to a copy of the file."
    if not completed.ok:
        last_words = completed.output.strip().rpartition("\n")[2]
        raise HarnessError(f"ciel could not fetch the SKY130 PDK: {last_words}\n{cure}")
    path = folder / "ciel" / "sky130" / "versions" / liberty.PDK_VERSION / liberty.IN_PDK
    try:
        liberty.read_liberty(path)
    except InputError as error:
        raise HarnessError(f"ciel's download holds no whole {path.name}.\n{cure}") from error
    return path
