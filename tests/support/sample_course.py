"""A small course for the tests of saved work. Its pages load much faster than a chapter."""

from contextlib import contextmanager

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from support import browser_helpers, courses

PRODUCT_SOURCE = "factor = 2\nfactor * 3"
FIRST_CELLS = {
    "setup": "from rsa_helpers.exercises import ask, check",
    "product": PRODUCT_SOURCE,
    "number": 'ask("speakers.four_exams")',
    "choice": 'ask("speakers.star_student")',
    "essay": 'ask("speakers.essay")',
    "last": "factor + 100",
}
# The cells that the random sessions edit, with a question and a figure among them.
THIRD_CELLS = {
    "top": "'top'",
    "question": 'from rsa_helpers.exercises import ask\nask("speakers.four_exams")',
    "middle": "'middle'",
    "figure": "from rsa_helpers import controls, explore\n"
    "explore.explore(lambda alpha: str(alpha), alpha=controls.alpha())",
    "bottom": "'bottom'",
}


def create_cells(sources):
    return [new_code_cell(source, id=cell_id) for cell_id, source in sources.items()]


def write_page(directory, name, cells, **metadata):
    title = new_markdown_cell(f"# {name.title()}", id="title")
    notebook = new_notebook(cells=[title, *cells], metadata=metadata)
    nbformat.write(notebook, directory / "book" / f"{name}.ipynb")


def build_sample_course(directory):
    """Build the course in `directory`, and return the directory of its site."""
    courses.create_one_page_course(directory).unlink()
    courses.write_toc(directory, "first", "second", "third")
    write_page(directory, "first", create_cells(FIRST_CELLS), rsa_book={"add_cells": True})
    moved_cell = new_code_cell("'moved'", id="moved", metadata={"tags": ["moved-from-first"]})
    write_page(directory, "second", [new_code_cell("'second setup'", id="setup"), moved_cell])
    write_page(directory, "third", create_cells(THIRD_CELLS))
    courses.build_course(directory)
    return directory / "_build" / "html"


@contextmanager
def serve_sample_course(tmp_path_factory):
    """Serve the course at /html/, /2026/ and /2027/. Yields the URL of /html/book."""
    server_root = tmp_path_factory.mktemp("server-root")
    site_directory = build_sample_course(tmp_path_factory.mktemp("sample-course"))
    for name in ("html", "2026", "2027"):
        (server_root / name).symlink_to(site_directory)
    with browser_helpers.serve_site(server_root) as url:
        yield url
