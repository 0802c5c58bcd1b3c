"""Gives each notebook its outputs, from the run cache if its inputs are unchanged."""

import hashlib
import json
import os
import re
import sys
from copy import deepcopy
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import nbformat

from rsa_book import notebooks
from rsa_book.browser.runtime import compute_digest
from rsa_book.errors import BookError
from rsa_book.files import (
    BUILD_DIRECTORY,
    TEMPLATE_DIRECTORY,
    list_course_files,
    list_package_files,
    write_atomically,
)
from rsa_book.notebooks import NEEDS_DATA, SKIP_EXECUTION, Cell, Notebook, questions
from rsa_book.notebooks.kernels import KernelPool
from rsa_helpers import datasets

MAX_UNUSED_ENTRY_COUNT = 200
# Editing one of these reruns only the notebooks whose code names it.
DOCUMENT_SUFFIXES = (".ipynb", ".md", ".bib", "_config.yml", "_toc.yml")
CLONE_DIRECTORIES = ("benchmarks", "docs", "rsa_book", "tests")  # no chapter reads these


class RunCache:
    """The results of earlier runs in the course at `root`, keyed by a hash of their inputs."""

    def __init__(self, root: Path, timeout: int) -> None:
        self.directory, self.timeout = root / BUILD_DIRECTORY / "runs", timeout
        ignored = CLONE_DIRECTORIES if root == TEMPLATE_DIRECTORY.resolve() else ()
        names = (path.relative_to(root) for path in list_course_files(root))
        self._file_hashes = {
            name.as_posix(): _hash_file(root / name)
            for name in names
            if name.parts[0] not in ignored
        }
        self._software_digest = compute_software_digest("notebooks")
        self._has_data = cache(_fetch_data)  # at most one download attempt for each build
        entries = sorted(self.directory.glob(f"{'[0-9a-f]' * 12}.json"), key=os.path.getmtime)
        for entry in entries[:-MAX_UNUSED_ENTRY_COUNT]:
            entry.unlink()

    def execute(self, chapters: dict[Path, Notebook]) -> None:
        """Fill in the notebooks' outputs and exercise events, and pack their questions."""
        self._fill_outputs(chapters, "Running")
        packed = {
            path: notebook
            for path, notebook in chapters.items()
            if questions.pack_questions(path, notebook)
        }
        self._fill_outputs(packed, "Packing the questions in")
        for path, notebook in packed.items():
            questions.require_packed(path, notebook)

    def _fill_outputs(self, chapters: dict[Path, Notebook], activity: str) -> None:
        chapters = {path: page for path, page in chapters.items() if notebooks.get_code_cells(page)}
        entries = {
            path: self._get_entry_path(path, notebook) for path, notebook in chapters.items()
        }
        kernels = KernelPool("site", self.timeout)

        def execute_and_store(path: Path) -> None:
            print(f"{activity} {path}\n", end="", flush=True)  # one write, since threads print
            notebook = deepcopy(chapters[path])
            kernels.execute_notebook(path, notebook)
            write_atomically(entries[path], json.dumps(notebooks.get_code_cells(notebook)))

        kernels.run_jobs(
            execute_and_store, [path for path in entries if not entries[path].exists()]
        )
        for path, notebook in chapters.items():
            entries[path].touch()
            results = nbformat.from_dict(json.loads(entries[path].read_bytes()))  # type: ignore[no-untyped-call]
            for cell, result in zip(notebooks.get_code_cells(notebook), results, strict=True):
                _apply_result(cell, result)

    def _get_entry_path(self, path: Path, notebook: Notebook) -> Path:
        cells = notebooks.get_code_cells(notebook)
        code = str([(cell.source, notebooks.get_tags(cell)) for cell in cells])
        file_hashes = {
            name: file_hash
            for name, file_hash in self._file_hashes.items()
            if not name.endswith(DOCUMENT_SUFFIXES) or Path(name).name in code
        }
        reads_data = notebooks.needs_data(notebook) or "datasets" in code
        has_data = reads_data and self._has_data(notebooks.get_dataset_name(notebook))
        inputs = [self._software_digest, path.parent.as_posix(), code, file_hashes, has_data]
        return self.directory / f"{compute_digest(json.dumps(inputs).encode())}.json"


def _fetch_data(dataset: str | None) -> bool:
    """Return whether the named dataset, or else the default ones, could be found or downloaded."""
    try:
        return datasets.available(dataset=dataset)
    except datasets.BadDataFile as error:
        raise BookError(str(error)) from None


def compute_software_digest(*subpackages: str) -> str:
    """Hash the library, its checks, these subpackages of rsa_book, and every installed version."""
    # A distribution's directory name has its version, and is faster to read than its metadata.
    versions = sorted({str(getattr(each, "_path", None) or each.name) for each in distributions()})
    contents = map(Path.read_bytes, list_package_files(*subpackages))
    return compute_digest(f"{sys.version}{versions}".encode(), *contents)


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _apply_result(cell: Cell, result: Cell) -> None:
    """Copy a cached result to `cell`. A cell that did not run keeps its stored, static outputs."""
    cell.metadata.rsa_exercises = result.metadata.rsa_exercises
    if notebooks.was_executed(result):
        cell.outputs = result.outputs
        return
    if SKIP_EXECUTION not in notebooks.get_tags(cell):
        cell.metadata.tags = sorted({*notebooks.get_tags(cell), NEEDS_DATA})
    if re.search(r"^check\(", cell.source, re.MULTILINE):
        cell.outputs = []  # the page cannot run this check, so its stored verdict is dropped
    cell.outputs = [
        output
        for output in cell.outputs
        if not re.search("widget-view|rsa-disconnected", str(output))
    ]
