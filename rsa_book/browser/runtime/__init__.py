"""Builds the browser runtime: Pyodide, NumPy, Altair, Vega, CodeMirror, markdown-it and KaTeX.

Each is pinned by hash, downloaded once, and kept in the user's cache directory.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from rsa_book.errors import BookError
from rsa_helpers.cache import get_cache_directory
from rsa_helpers.showing.chart_rendering import get_vega_script

RECIPE_DIRECTORY = Path(__file__).parent
RECIPE_PATTERNS = ("*.json", "*.js", "*.mjs", "repack.py", "*.txt", "licenses/*")
WHEEL_TARGET = (
    "--python-version=3.14",
    "--platform=pyemscripten_2026_0_wasm32",
    "--platform=manylinux2014_x86_64",
)
MIN_NODE_VERSION = 26


def compute_digest(*contents: bytes) -> str:
    """Return a 12-digit hexadecimal hash of `contents`."""
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def prepare_runtime() -> Path:
    """Return the directory of the prepared runtime. Downloads and builds it on a cache miss."""
    paths = sorted(path for pattern in RECIPE_PATTERNS for path in RECIPE_DIRECTORY.glob(pattern))
    digest = compute_digest(*map(Path.read_bytes, paths), version("vl-convert-python").encode())
    cache_root = get_cache_directory()
    runtime_directory = cache_root / f"rsa-runtime-{digest}"
    cache_root.mkdir(parents=True, exist_ok=True)
    if not runtime_directory.is_dir():
        with FileLock(cache_root / "runtime.lock"):
            if not runtime_directory.is_dir():
                _build_runtime(runtime_directory)
    return runtime_directory


def _build_runtime(runtime_directory: Path) -> None:
    print("Fetching Python for the browser. This happens once.", flush=True)
    with tempfile.TemporaryDirectory(dir=runtime_directory.parent) as temporary_directory:
        work_directory = shutil.copytree(RECIPE_DIRECTORY, Path(temporary_directory, "recipe"))
        install_npm_packages(work_directory)
        options = ("--no-deps", "--only-binary=:all:", "--require-hashes", *WHEEL_TARGET)
        download = [sys.executable, "-m", "pip", "download", *options, "-r", "wheels.txt"]
        _run_command(download, work_directory)
        _run_command([find_node_program("node"), "prepare.mjs"], work_directory)
        (work_directory / "out" / "vega.js").write_text(get_vega_script(), encoding="utf-8")
        # The rename is atomic, so an interrupted build leaves no partial runtime.
        (work_directory / "out").rename(runtime_directory)


def install_npm_packages(directory: Path) -> None:
    """Install exactly the packages in `directory`/package-lock.json."""
    options = ("--ignore-scripts", "--no-audit", "--no-fund")
    _run_command([find_node_program("npm"), "ci", *options], directory)


@cache
def find_node_program(name: str) -> str:
    """Return the path of `node` or `npm`. Raises BookError unless Node.js is recent enough."""
    node, program = shutil.which("node"), shutil.which(name)
    found = subprocess.check_output([node, "--version"], text=True).strip() if node else "none"
    if not node or not program or int(found[1:].split(".")[0]) < MIN_NODE_VERSION:
        raise BookError(
            f"The build needs Node.js {MIN_NODE_VERSION} or later, with npm (version on PATH: "
            f"{found}). Install it from https://nodejs.org, then run the command again."
        )
    return program


def _run_command(command: list[str], directory: Path) -> None:
    result = subprocess.run(
        command, cwd=directory, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise OSError(
            f"This step failed: {' '.join(command)}\n{result.stderr[-1500:]}\n"
            "The first build needs the internet. Check your connection and run the command again."
        )
