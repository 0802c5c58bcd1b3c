"""The notebooks as committed: their prose agrees with their numbers, and nbval guards those."""

import os
import shutil
import statistics
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from rsa_book import notebooks
from support import browser_helpers, prose_numbers

PAGES_WITHOUT_NUMBERS = ("welcome", "playground")  # their prose quotes none


def load_notebook(name):
    return notebooks.read_notebook(browser_helpers.ROOT / "book" / f"{name}.ipynb")


@pytest.mark.parametrize("name", browser_helpers.NOTEBOOKS)
def test_numbers_in_the_prose_come_from_the_cells_near_them(name):
    assert prose_numbers.find_unsupported_numbers(load_notebook(name).cells) == []


@pytest.mark.parametrize(
    "name", [n for n in browser_helpers.NOTEBOOKS if n not in PAGES_WITHOUT_NUMBERS]
)
def test_a_made_up_number_would_seldom_pass(name):
    counts = prose_numbers.count_chance_matches(load_notebook(name).cells)
    assert statistics.median(counts) <= 20


@pytest.mark.parametrize(
    "text, unsupported",
    [
        ("0.22, 33% and 0.4, as in exercise 1.5", []),
        ("0.11 and 0.55", ["0.11", "0.55"]),
        ("0.23, 3.3 and 34%", ["0.23", "3.3", "34%"]),
        ("0.11 <!-- numbers from: c1 -->", []),
        ("0.7 and 0.8 <!-- not computed: 0.7 -->", ["0.8"]),
    ],
)
def test_a_number_is_held_to_its_neighbours(text, unsupported):
    cells = [new_code_cell(f"x = {n / 9}", id=f"c{n}") for n in range(1, 6)]
    cells.insert(3, new_markdown_cell(text))
    assert [number for _, number in prose_numbers.find_unsupported_numbers(cells)] == unsupported


@pytest.mark.parametrize("name", browser_helpers.NOTEBOOKS)
def test_every_cell_has_run_and_only_data_chapters_keep_pictures(name):
    notebook = load_notebook(name)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    advice = f"Run: python run.py refresh book/{name}.ipynb"
    assert all(cell.execution_count for cell in cells), advice  # nbval skips the others
    kinds = {kind for cell in cells for output in cell.outputs for kind in output.get("data", {})}
    chart_kinds = {"text/html"} if notebooks.needs_data(notebook) else set()
    assert kinds - {"text/plain"} == chart_kinds, advice
    # That attribute would hold values kept from the human data.
    assert "data-json" not in notebooks.serialize_notebook(notebook), advice


@pytest.mark.slow
def test_a_wrong_number_in_a_model_fails_nbval(tmp_path):
    for name in ["rsa_helpers", "tests/support"]:
        shutil.copytree(browser_helpers.ROOT / name, tmp_path / name)
    for name in ["conftest.py", "book/welcome.ipynb"]:
        shutil.copy(browser_helpers.ROOT / name, tmp_path)
    model = tmp_path / "rsa_helpers" / "quantifiers" / "lexicon.py"
    model.write_bytes(model.read_bytes().replace(b'"few": ((0, 50)', b'"few": ((0, 51)'))
    nbval = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "welcome.ipynb"],
        cwd=tmp_path,
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(tmp_path), str(browser_helpers.ROOT)]),
        },
        capture_output=True,
    )
    assert b"mismatch 'text/plain'" in nbval.stdout
    assert b"2 failed, 2 passed" in nbval.stdout
