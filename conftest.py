"""Settings shared by the unit tests, the doctests and nbval."""

import os
from functools import cache
from unittest.mock import patch

import pytest
from hypothesis import settings

from rsa_book import notebooks
from rsa_helpers import datasets

NBVAL_STARTUP_SCRIPT = "tests/support/nbval_kernel_start.py"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ["TQDM_DISABLE"] = "1"  # so that anything a notebook writes to stderr is a failure
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# These run only inside Pyodide, where the browser tests cover them.
collect_ignore = ["rsa_book/browser/python", "rsa_book/browser/runtime"]
collect_ignore += ["tests/commands/released"]  # test_released_courses.py runs these notebooks
collect_ignore += [NBVAL_STARTUP_SCRIPT]  # importing it for doctests would run it


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """nbval starts a notebook's kernel as it sets up the first cell."""
    if item.path.suffix != ".ipynb":
        return (yield)
    with patch.dict(os.environ, PYTHONSTARTUP=str(item.config.rootpath / NBVAL_STARTUP_SCRIPT)):
        return (yield)


def pytest_collectstart(collector):
    # A figure's text alternative summarises its numbers, and nbval compares that, not the drawing.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


@cache
def is_data_missing(path):
    notebook = notebooks.read_notebook(path)
    dataset = notebooks.get_dataset_name(notebook)
    return notebooks.needs_data(notebook) and not datasets.available(
        download=False, dataset=dataset
    )


@pytest.hookimpl(tryfirst=True)  # before -m deselects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name != "test_pages.py":  # which is half of the run, and shares nothing
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        if item.path.parent.match("tests/browser"):
            item.add_marker(pytest.mark.browser)
        if item.path.suffix == ".ipynb":
            item.add_marker(pytest.mark.notebook)
            if is_data_missing(item.path):
                item.add_marker(pytest.mark.skip(reason="needs the human data: see docs/data.md"))
