"""A project in the page: added cells, text cells, attached files, the download and printing."""

import json
from base64 import b64decode
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from support.accessibility_assertions import assert_page_is_accessible
from support.reader_actions import (
    attach_file,
    clear_work,
    click_button,
    export_work,
    find_cell,
    get_source,
    import_work,
    reload_page,
    run_focused_cell,
    run_source,
    type_code,
)

EXPORT_V2 = Path(__file__).with_name("saved-work-v2.json").read_text(encoding="utf-8")
CSV_BYTES = b"\xef\xbb\xbfa,b\r\n\xff\x00"  # a BOM, CRLF and invalid UTF-8
MAX_FILE_SIZE = 2**20


@pytest.fixture
def site(sample_site):
    return sample_site


def test_added_cells_are_saved_in_order_and_removal_can_be_undone(visit):
    page = visit("first")
    toolbar, code_cells = page.locator(".rsa-add").last, page.locator(".rsa-cell.rsa-added-cell")
    text_cell = page.locator(".rsa-text-cell")
    click_button(toolbar, "Add a cell")
    type_code(page, "x = 6")
    run_focused_cell(code_cells.last)
    click_button(toolbar, "Add text")
    page.keyboard.type("**Bold** $x^2$ / <img src=x onerror=alert(1)>")
    page.keyboard.press("Shift+Enter")
    expect(text_cell.get_by_role("button", name="Edit text")).to_be_focused()
    click_button(toolbar, "Add a cell")
    type_code(page, "x * 7")
    expect(run_focused_cell(code_cells.last)).to_have_text("42")
    click_button(text_cell, "Remove cell")
    click_button(code_cells.first, "Remove cell")
    expect(code_cells).to_contain_text(["NameError"])

    reload_page(page)
    for _ in range(2):
        click_button(toolbar, "Undo remove")
    expect(code_cells.last.locator(".cell_output")).to_have_text("42")
    items = export_work(page)["items"]
    clear_work(page)
    expect(page.locator(".rsa-added-cell")).to_have_count(0)
    import_work(page, items)
    assert [get_source(cell) for cell in code_cells.all()] == ["x = 6", "x * 7"]
    view = page.locator(".rsa-added-cell + .rsa-text-cell:has(+ .rsa-added-cell) .rsa-text-view")
    expect(view.locator("strong")).to_have_text("Bold")
    expect(view.locator(".katex")).to_be_visible()
    expect(view).to_contain_text("/ <img src=x onerror=alert(1)>")
    expect(view.locator("img")).to_have_count(0)


def test_an_attached_file_keeps_its_bytes_and_stays_in_the_browser(visit):
    page = visit("first")
    methods = set()
    page.context.on("request", lambda request: methods.add(request.method))
    output = run_source(page, "last", "open('née.csv', 'rb').read()")
    expect(output).to_contain_text("FileNotFoundError")
    attach_file(page, "ne\u0301e.csv", CSV_BYTES)  # decomposed, as macOS names it
    expect(output).to_have_text(repr(CSV_BYTES))
    page.once("dialog", lambda dialog: dialog.accept())
    attach_file(page, "née.csv", CSV_BYTES * 2)
    expect(output).to_have_text(repr(CSV_BYTES * 2))
    reload_page(page)
    expect(output).to_have_text(repr(CSV_BYTES * 2))
    assert b64decode(export_work(page)["items"]["file/first/née.csv"]["base64"]) == CSV_BYTES * 2
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page.locator(".rsa-attachments"), "Remove née.csv")
    expect(output).to_contain_text("FileNotFoundError")
    assert methods == {"GET"}

    expect(attach_file(page, "a.csv", bytes(MAX_FILE_SIZE + 1))).to_contain_text("limit is 1 MB")
    expect(attach_file(page, "numpy.py", b"")).to_contain_text("must end in one of .csv")
    for name in ("a.csv", "b.csv"):
        expect(attach_file(page, name, bytes(MAX_FILE_SIZE))).to_contain_text("A cell can read it")
    expect(attach_file(page, "c.csv", b"1")).to_contain_text("limit is 2 MB")
    expect(run_source(page, "last", "len(open('b.csv').read())")).to_have_text(str(MAX_FILE_SIZE))
    keys = {"cell/first/last", "file/first/a.csv", "file/first/b.csv"}
    assert export_work(page)["items"].keys() == keys


def test_version_2_work_opens_whole_and_its_notebook_runs(visit, tmp_path, node_modules):
    page = visit("first")
    import_work(page, EXPORT_V2)
    assert export_work(page) == json.loads(EXPORT_V2)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this page as a notebook").click()
    assert download.value.suggested_filename == "first.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    assert notebook.cells[-2].outputs == []  # they came from the book's code
    assert [cell.source for cell in notebook.cells if cell.cell_type == "markdown"][1:] == [
        "&lt;i>Notes&lt;/i> on `a <b` and $a <b$",
        "**Your answer**\n\n1/16",
        "**Your answer**\n\nA first paragraph.\n\nA &lt;b>second&lt;/b> one.",
        "You saved this in a cell that is not in this edition of the page.\n\n    undefined_name",
    ]
    NotebookClient(
        notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}
    ).execute()
    assert notebook.cells[5].outputs[0].text == f"{CSV_BYTES!r} 7\n"
    assert notebook.cells[-2].outputs[0].data["text/plain"] == "107"

    import_work(page, {"cell/first/last": {"source": "1", "base": "2"}}, choice="Merge")
    click_button(page.locator(".rsa-text-cell"), "Edit text")
    assert_page_is_accessible(page, node_modules)


def test_print_shows_every_line_of_a_long_edit(visit):
    page = visit("first")
    source = "\n".join(f"# line {number} {'x' * 150}" for number in range(300))
    import_work(page, {"cell/first/product": {"source": source}})
    page.emulate_media(media="print")
    cell = find_cell(page, "product")
    assert cell.locator(".cell_input").inner_text().strip() == source
    clipping_ancestors = cell.locator(".rsa-print-source pre").evaluate(
        """(pre) => [...document.querySelectorAll("article, article *")]
            .filter((node) => node.contains(pre))
            .filter((node) => getComputedStyle(node).overflowY !== "visible"
                || node.scrollWidth > node.clientWidth + 1)
            .map((node) => node.className)"""
    )
    assert clipping_ancestors == []
