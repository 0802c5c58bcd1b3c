"""Saved work is never lost or leaked. The JSON fixtures are released formats: never edit them."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import browser_helpers
from support.reader_actions import (
    CHAPTER_1,
    clear_work,
    click_button,
    export_work,
    find_cell,
    get_source,
    get_storage_key,
    import_work,
    reload_page,
    replace_source,
    run_source,
    save_item,
    submit_answer,
    wait_for_storage_sync,
)
from support.sample_course import PRODUCT_SOURCE

FIXTURES = Path(__file__).parent
EXPORT_V1 = (FIXTURES / "saved-work-v1.json").read_text(encoding="utf-8")
LOCAL_STORAGE_V1 = json.loads((FIXTURES / "local-storage-v1.json").read_text(encoding="utf-8"))
QUESTION = '[data-name="speakers.four_exams"]'
ANSWER_KEY, EDIT_KEY = "answer/speakers.four_exams", "cell/first/product"


@pytest.fixture
def open_page(tab, sample_site):
    def open_sample_page(name="first", course="html"):
        tab.goto(f"{sample_site.replace('/html/', f'/{course}/')}/{name}.html")
        return browser_helpers.wait_until_ready(tab)

    return open_sample_page


def write_local_storage(page, site, entries):
    """Write raw entries from a page of the site's origin that has no scripts."""
    page.route("**/blank", lambda route: route.fulfill(content_type="text/html", body=""))
    page.goto(f"{site}/blank")
    page.evaluate("(entries) => { Object.assign(localStorage, entries) }", entries)


def get_output(page, cell_id):
    return find_cell(page, cell_id).locator(".cell_output")


def test_work_survives_a_reload_and_can_be_exported_and_cleared(tab, open_page):
    tab.add_init_script("navigator.storage.persist = async () => (window.persisted = true)")
    page = open_page()
    requests = []
    page.context.on("request", lambda request: requests.append(request))
    cell = replace_source(page, "product", "# née 日本")
    submit_answer(page.locator(QUESTION), "1/16")
    assert page.evaluate("persisted")
    reload_page(page)
    assert get_source(cell) == "# née 日本"
    expect(page.locator(QUESTION)).to_contain_text("Correct.")
    edit = {"source": "# née 日本", "base": PRODUCT_SOURCE}
    assert export_work(page)["items"] == {ANSWER_KEY: "1/16", EDIT_KEY: edit}
    assert {request.method for request in requests} == {"GET"}
    assert page.context.cookies() == []

    page.evaluate("localStorage.setItem('another-site', 'kept')")
    page.once("dialog", lambda dialog: dialog.dismiss())
    click_button(page.locator(".rsa-work"), "Clear")
    assert len(export_work(page)["items"]) == 2
    clear_work(page)
    assert export_work(page)["items"] == {}
    expect(page.locator(QUESTION).get_by_role("textbox")).to_be_empty()
    assert page.evaluate("localStorage.getItem('another-site')") == "kept"


def test_two_courses_on_one_host_have_separate_work(open_page):
    page = open_page(course="2026")
    run_source(page, "product", "factor = 2026")
    submit_answer(page.locator(QUESTION), "1/16")
    expected = export_work(page)["items"]

    open_page(course="2027")
    expect(get_output(page, "last").locator("pre")).to_have_text("102")
    assert export_work(page)["items"] == {}
    click_button(page.locator(".rsa-work"), "Copy it here")  # as if the course had moved
    assert get_source(find_cell(page, "product")) == "factor = 2026"
    expect(get_output(page, "last").locator("pre")).to_have_text("102")
    clear_work(page)

    open_page(course="2026")
    expect(get_output(page, "last")).to_have_text("2126")
    assert export_work(page)["items"] == expected


def test_version_1_storage_migrates_whole_and_its_code_waits_for_run(tab, sample_site, open_page):
    write_local_storage(tab, sample_site, LOCAL_STORAGE_V1)
    expected = {
        key.removeprefix("rsa-book:1:"): json.loads(value)
        for key, value in LOCAL_STORAGE_V1.items()
        if ":undo/" not in key
    }
    for key in (EDIT_KEY, "cell/first/moved"):
        expected[key]["untrusted"] = True

    # The first course to open may not be the one that the work is for.
    page = open_page(course="2027")
    expect(page.locator(".rsa-work-notices")).to_contain_text("is now in this course")
    expect(page.locator(QUESTION)).to_contain_text("Correct.")
    assert export_work(page)["items"] == expected
    cell = find_cell(page, "product")
    assert get_source(cell) == "6 * 7 # née"
    click_button(cell, "Swap with earlier edit")
    assert get_source(cell) == "'reset'"
    click_button(page.locator("article"), "Undo remove")
    assert get_source(find_cell(page, "product+myoeofm6")) == "'removed'"
    expect(get_output(page, "product+myoeofm6")).to_be_empty()
    expect(get_output(page, "last").locator("pre")).to_have_text("102")
    clear_work(page)
    assert export_work(reload_page(page))["items"] == {}

    open_page(course="2026")
    assert export_work(page)["items"] == {}
    page.get_by_role("link", name="Copy it here, or delete it").click()
    click_button(page.locator(".rsa-work"), "Copy it here")
    assert export_work(page)["items"] == expected
    expect(cell.locator(".rsa-stale")).to_contain_text("not been run")
    click_button(cell, "Run")
    expect(get_output(page, "product")).to_have_text("42")
    assert LOCAL_STORAGE_V1.items() <= page.evaluate("({ ...localStorage })").items()
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page.locator(".rsa-work"), "Delete it")
    assert not LOCAL_STORAGE_V1.keys() & set(page.evaluate("Object.keys(localStorage)"))
    assert export_work(page)["items"].keys() == expected.keys()


def test_version_1_work_opens_whole_in_the_book(tab, site, visit):
    items = json.loads(EXPORT_V1)["items"]
    entries = {f"rsa-book:1:{key}": json.dumps(value) for key, value in items.items()}
    write_local_storage(tab, site, entries)
    page = visit(CHAPTER_1)
    cell = find_cell(page, "literal-lookup")
    assert get_source(cell) == "6 * 7 # mine"
    expect(cell.locator(".rsa-stale")).to_contain_text("not been run")
    expect(page.get_by_label("3 passed", exact=True)).to_be_checked()
    items[f"cell/{CHAPTER_1}/literal-lookup"]["untrusted"] = True
    assert export_work(page) == {"format": "rsa-book", "version": 2, "items": items}

    clear_work(page)
    panel = import_work(page, EXPORT_V1, "student-1.json")
    expect(panel).to_contain_text(f"student-1.json: 1 edited cell (in {CHAPTER_1}), 2 answers")
    expect(page.locator(QUESTION)).to_contain_text("Correct.")
    items[f"cell/{CHAPTER_1}/literal-lookup"] = {"source": "6 * 7 # mine"}
    assert export_work(page)["items"] == items
    assert get_output(page, "literal-lookup").inner_text() == ""
    click_button(cell, "Run")
    expect(get_output(page, "literal-lookup")).to_have_text("42")


def test_a_reader_is_told_when_the_book_changes_an_edited_cell(open_page):
    page = open_page()
    cell, notices = find_cell(page, "product"), page.locator(".rsa-work-notices")
    run_source(page, "product", "factor = 5")
    expect(cell.locator(".rsa-base-notice")).to_have_count(0)

    def republish(route):
        html = route.fetch().text().replace("factor * 3", "factor * 4")
        route.fulfill(content_type="text/html", body=html)

    page.route("**/first.html", republish)
    expect(reload_page(page).locator(".rsa-base-notice pre")).to_have_text("factor = 2 factor * 4")
    expect(notices).to_contain_text("The book has changed a cell that you edited")
    assert get_source(cell) == "factor = 5"
    run_source(page, "product", "factor = 6")  # editing is no acknowledgement
    click_button(cell, "Use the book's code")
    assert get_source(cell) == "factor = 2\nfactor * 4"
    expect(notices).to_be_empty()
    click_button(cell, "Undo reset")
    click_button(cell, "Keep my edit")
    assert get_source(cell) == "factor = 6"
    expect(cell.locator(".rsa-base-notice")).to_have_count(0)
    expect(notices).to_be_empty()


def test_edits_of_moved_and_deleted_cells_are_found(tab, sample_site, open_page):
    page = open_page()
    for cell_id in ("moved", "deleted", "number", "setup"):  # "number" has no editor
        save_item(page, f"cell/first/{cell_id}", {"source": f"'{cell_id} edit'"})
    save_item(page, "text/first/moved+a", "A note")
    page.evaluate("dispatchEvent(new Event('storage'))")
    orphans = page.locator(".rsa-added-cell")
    assert [get_source(cell) for cell in orphans.all()] == ["'deleted edit'", "'number edit'"]
    page.get_by_role("link", name="Find it at the end of the page").click()
    expect(find_cell(page, "deleted")).to_be_in_viewport()

    page.get_by_role("link", name="Go to it").click()
    page.wait_for_url("**/second.html#cell-moved")
    browser_helpers.wait_until_ready(page)
    assert get_source(find_cell(page, "moved")) == "'moved edit'"
    assert get_source(find_cell(page, "setup")) == "'second setup'"
    expect(page.locator("#cell-moved + .rsa-text-cell .rsa-text-view")).to_have_text("A note")


def test_every_reset_can_be_undone_after_a_reload(open_page):
    page = open_page()
    for text in ("# first", "# second"):
        cell = replace_source(page, "product", text)
        click_button(cell, "Reset code")
    assert export_work(reload_page(page))["items"] == {}
    click_button(cell, "Undo reset")
    assert get_source(cell) == "# second"
    for text in ("# first", "# second"):
        click_button(cell, "Swap with earlier edit")
        assert get_source(cell) == text


def test_an_import_is_validated_asks_before_mixing_and_can_be_undone(open_page):
    page = open_page()
    expect(import_work(page, "not json")).to_contain_text("Nothing was imported")
    for key in ("file/first/numpy.py", "file/first/../a.csv"):
        expect(import_work(page, {key: {"base64": ""}})).to_contain_text(f"{key} is damaged")
    future = json.dumps({"format": "rsa-book", "version": 3, "items": {}})
    expect(import_work(page, future)).to_contain_text("newer edition")
    unversioned = json.dumps({"format": "rsa-book", "items": {}})
    expect(import_work(page, unversioned)).to_contain_text("made by the Export button")

    panel = import_work(page, {ANSWER_KEY: "1/16", EDIT_KEY: {"source": "1", "accepted": "1"}})
    expect(find_cell(page, "product").locator(".rsa-stale")).to_contain_text("not been run")
    first, second = export_work(page)["items"], {ANSWER_KEY: "0.5"}
    expect(import_work(page, second, "student-2.json")).to_contain_text("holds 1 answer.")
    click_button(panel, "Cancel")
    assert export_work(page)["items"] == first
    import_work(page, second, choice="Replace")
    assert export_work(page)["items"] == second
    expect(page.locator(QUESTION)).to_contain_text("Not yet")
    click_button(reload_page(page).locator(".rsa-work"), "Undo the import")
    assert export_work(page)["items"] == first
    import_work(page, second, choice="Merge")
    assert export_work(page)["items"] == first | second


def test_two_tabs_show_and_keep_the_same_work(open_page):
    first = open_page()
    second = first.context.new_page()
    second.goto(first.url)
    cell = find_cell(browser_helpers.wait_until_ready(second), "product")
    replace_source(first, "product", "6 * 7")
    submit_answer(first.locator(QUESTION), "1/16")
    wait_for_storage_sync(first, second)
    click_button(cell, "Run")
    for page in (first, second):
        expect(get_output(page, "product")).to_have_text("42")
        expect(page.locator(QUESTION)).to_contain_text("Correct.")
    import_work(second, {EDIT_KEY: {"source": "# theirs"}}, choice="Replace")
    wait_for_storage_sync(second, first)
    expect(first.locator(QUESTION).get_by_role("textbox")).to_be_empty()
    find_cell(first, "product").locator(".cm-content").press("ControlOrMeta+z")
    assert export_work(first)["items"] == {EDIT_KEY: {"source": "# theirs"}}


def test_back_shows_the_work_that_is_saved_now(history_tab, sample_site):
    page = history_tab
    page.goto(f"{sample_site}/first.html")
    storage_key = get_storage_key(browser_helpers.wait_until_ready(page), EDIT_KEY)
    run_source(page, "product", "check('speakers.four_exams', 1/16)")
    expect(submit_answer(page.locator(QUESTION), "1/16")).to_have_text("Correct.")
    page.get_by_label("3 passed", exact=True).check()
    page.evaluate("window.restored = true")
    page.locator(".right-next").click()
    page.wait_for_url("**/second.html")
    items = {EDIT_KEY: {"source": "2"}, ANSWER_KEY: "0.5"}
    import_work(browser_helpers.wait_until_ready(page), items, choice="Replace")

    back = browser_helpers.BackNavigation(page)
    back.wait_for("Boolean(document.querySelector('[data-settled]'))")
    assert back.evaluate("Boolean(window.restored)") == page.is_cached
    cell = "document.querySelector('#cell-product')"
    back.wait_for(f"{cell}.querySelector('.cm-content').innerText.trim() === '2'")
    back.wait_for(f"!{cell}.innerText.includes('Correct.')")
    back.wait_for(f"document.querySelector('{QUESTION}').innerText.includes('Not yet')")
    back.wait_for("!document.querySelector('.rsa-question :checked')")
    back.evaluate(f"{cell}.querySelector('[data-action=run]').click()")
    back.wait_for(f"{cell}.querySelector('.cell_output').innerText.trim() === '2'")
    assert back.evaluate(f"JSON.parse(localStorage['{storage_key}']).source") == "2"


@pytest.mark.parametrize(
    "init_script",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }",
        """Object.defineProperty(window, 'localStorage', {
            get() { throw new DOMException('', 'SecurityError'); } })""",
    ],
    ids=["full", "blocked"],
)
def test_without_storage_the_page_works_and_says_so(tab, open_page, init_script):
    tab.add_init_script(init_script)
    page = open_page()
    expect(run_source(page, "product", "6 * 7")).to_have_text("42")
    expect(find_cell(page, "product")).to_contain_text("cannot save")
    expect(submit_answer(page.locator(QUESTION), ".06")).to_have_text("Correct.")
    expect(page.locator(QUESTION)).to_contain_text("cannot save")
    assert len(export_work(page)["items"]) == 2


def test_a_frame_that_forbids_downloads_shows_the_export_as_text(tab, sample_site):
    write_local_storage(tab, sample_site, {})
    sandbox = "allow-scripts allow-same-origin allow-forms"
    tab.set_content(f'<iframe src="first.html" sandbox="{sandbox}" width=900 height=700></iframe>')
    frame = tab.frame_locator("iframe")
    expect(frame.locator(".rsa-work-notices")).to_contain_text("This page is in a frame")
    frame.locator(QUESTION).get_by_role("textbox").fill("1/16")
    frame.get_by_role("button", name="Export", exact=True).click()
    exported = frame.get_by_role("dialog").get_by_role("textbox").input_value()
    assert json.loads(exported)["items"] == {ANSWER_KEY: "1/16"}
    tab.errors[:] = [error for error in tab.errors if "allow-downloads" not in error]


@pytest.mark.parametrize("missing", ["rsa-*/**", "rsa-*/added-cells.js", "rsa-*/editor.js"])
def test_a_page_whose_assets_are_gone_says_to_reload(tab, sample_site, missing):
    tab.route(f"**/_static/{missing}", lambda route: route.fulfill(status=404))
    tab.goto(f"{sample_site}/first.html")
    expect(tab.get_by_role("alert").filter(has_text="has just been updated")).to_be_in_viewport()
    tab.unroute_all()
    with tab.expect_navigation():
        tab.get_by_role("button", name="Reload the page").click()
    tab.errors.clear()
    expect(find_cell(tab, "product").locator(".cm-content")).to_be_visible()
    expect(tab.locator(".rsa-reload-notice")).to_have_count(0)
