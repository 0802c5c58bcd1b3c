"""A reader's actions on a page, for the browser tests and the benchmarks."""

import json
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit
from uuid import uuid4

from playwright.sync_api import expect

from support import browser_helpers

CHAPTER_1, CHAPTER_2, CHAPTER_3, CHAPTER_4 = browser_helpers.NOTEBOOKS[:4]


def find_explorer(page, name):
    return page.locator(f".rsa-explorer[data-name={name}]")


def get_chart_marks(figure):
    """The drawn marks and text, sorted, since Vega does not guarantee their order."""
    return figure.locator(".rsa-view").evaluate(
        """(view) => [...view.querySelectorAll("path, line, text, p")].map((mark) => [
            mark.textContent, ...["d", "transform", "opacity"].map((key) => mark.getAttribute(key)),
        ]).sort().join()"""
    )


def set_control(figure, name, value):
    control = figure.locator(f'[name="{name}"]').first
    if control.evaluate("(control) => control.localName") == "select":
        control.select_option(value)
    else:
        control.fill(f"{value:g}")
    browser_helpers.wait_until_idle(figure.page)


def click_button(scope, label):
    scope.get_by_role("button", name=label, exact=True).click()
    browser_helpers.wait_until_idle(scope.page)


def find_cell(page, cell_id):
    return page.locator(f'[id="cell-{cell_id}"]')


def get_source(cell):
    """The editor's text. The DOM holds only the lines near the viewport."""
    return cell.locator(".cm-content").evaluate(
        "(content) => content.cmTile.view.state.doc.toString()"
    )


def type_code(page, source):
    """Type `source` key by key, replacing the editor's automatic indentation."""
    for line_index, line in enumerate(source.split("\n")):
        if line_index:
            page.keyboard.press("Enter")
            page.keyboard.press("Shift+Home")
        page.keyboard.type(line)


def insert_code(page, source):
    """Insert `source` as text, and type its last character. Each key costs a layout and a frame."""
    page.keyboard.insert_text(source[:-1])
    page.keyboard.type(source[-1])


def replace_source(page, cell_id, source, enter_text=insert_code):
    cell = find_cell(page, cell_id)
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Backspace")
    enter_text(page, source)
    return cell


def append_source(page, cell_id, source):
    """Type more lines at the end of a cell."""
    cell = find_cell(page, cell_id)
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+End")
    insert_code(page, f"\n{source}")
    return cell


def run_focused_cell(cell):
    """Run the focused cell, wait until the page is idle, and return its output."""
    cell.page.keyboard.press("Shift+Enter")
    browser_helpers.wait_until_idle(cell.page)
    return cell.locator(".cell_output")


def run_source(page, cell_id, source):
    """Replace a cell's code, run it with the keyboard, and return its output."""
    return run_focused_cell(replace_source(page, cell_id, source))


def reload_page(page):
    page.reload()
    return browser_helpers.wait_until_ready(page)


def get_storage_key(page, key):
    """The localStorage key of an item in the course that `page`, in ROOT/book/, belongs to."""
    course_id = urlsplit(urljoin(page.url, "..")).path
    return f"rsa-book:2:{quote(course_id, safe='')}:{key}"


def save_item(page, key, value):
    """Write an item of saved work. The page reads it at its next storage event or reload."""
    entry = [get_storage_key(page, key), json.dumps(value)]
    page.evaluate("([key, json]) => localStorage.setItem(key, json)", entry)


def load_item(page, key):
    """The value of an item of saved work, or None."""
    return page.evaluate(
        "(key) => JSON.parse(localStorage.getItem(key))", get_storage_key(page, key)
    )


def wait_for_storage_sync(page, other_page):
    """Wait until `other_page` has handled the storage events for all that `page` has saved."""
    token = uuid4().hex
    other_page.evaluate(
        "addEventListener('storage', (event) => (window.lastValue = event.newValue))"
    )
    page.evaluate("(token) => (localStorage.token = token)", token)  # events are ordered
    other_page.wait_for_function("(token) => window.lastValue === token", arg=token)
    browser_helpers.wait_until_idle(other_page)


def submit_answer(question, text):
    question.get_by_role("textbox").select_text()
    question.page.keyboard.type(text)
    question.get_by_role("button", name="Check").click()
    return question.locator(".rsa-verdict")


def export_work(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export", exact=True).click()
    return json.loads(Path(download.value.path()).read_text(encoding="utf-8"))


def import_work(page, items, name="work.json", choice=None):
    """Import a file of `items` (or with that text), then press the button named `choice`."""
    file = {"format": "rsa-book", "version": 1, "items": items}
    text = items if isinstance(items, str) else json.dumps(file)
    panel = page.locator(".rsa-work")
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Import", exact=True).click()
    previous_status = panel.get_by_role("status").inner_text()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    expect(panel.get_by_role("status")).not_to_have_text(previous_status)
    if choice:
        click_button(panel, choice)
    return panel


def clear_work(page):
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page.locator(".rsa-work"), "Clear")


def attach_file(page, name, content):
    """Attach a file with these bytes. Returns the attachment panel's status line."""
    status = page.locator(".rsa-attachments").get_by_role("status")
    status.evaluate("(status) => status.replaceChildren()")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach a file").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})
    expect(status).not_to_be_empty()
    return status


def get_program(page, last_id):
    """The program that the page sends to Python for the cell `last_id`."""
    return page.locator("#rsa-page").evaluate(
        """(settings, lastId) => {
            const { cells } = JSON.parse(settings.dataset.json);
            const end = cells.findIndex(({ id }) => id === lastId) + 1;
            return cells.slice(0, end).map(({ id, source }) => source ?? {
                values: document.querySelector(`#cell-${id} .rsa-values`)?.dataset.json ?? "{}",
            });
        }""",
        last_id,
    )
