"""Editing and running code in the page."""

import json
import re
from contextlib import chdir
from html import escape, unescape

import nbformat
from playwright.sync_api import expect

from support import browser_helpers
from support.reader_actions import (
    CHAPTER_1,
    CHAPTER_2,
    append_source,
    click_button,
    find_cell,
    find_explorer,
    get_chart_marks,
    get_source,
    reload_page,
    replace_source,
    run_focused_cell,
    run_source,
    set_control,
    submit_answer,
    type_code,
)

LAST_CELL = "ex-phrase-start"  # few cells lie below it, so a run there is quick


def test_every_key_reaches_the_editor_and_escape_then_tab_leaves(chapter_1):
    page = chapter_1
    printable = "".join(map(chr, range(33, 127)))
    cell = replace_source(page, LAST_CELL, f"# {printable}\n", type_code)
    expect(cell.get_by_text("Escape, then Tab")).to_be_visible()
    for key in ["ArrowLeft", "ArrowRight", "Tab", "Tab", "Tab", "Shift+Tab"]:
        page.keyboard.press(key)
    page.keyboard.type("for u in")
    assert get_source(cell) == f"# {printable}\n        for u in"
    for key in ["ControlOrMeta+a", "Escape", "Tab"]:
        page.keyboard.press(key)
    expect(cell.get_by_role("button", name="Run", exact=True)).to_be_focused()


def test_tab_completes_after_a_name_and_a_call_shows_its_signature(chapter_1):
    page = chapter_1
    cell = replace_source(page, LAST_CELL, "L0.giv", type_code)
    options = cell.get_by_role("option")
    page.keyboard.press("Tab")
    expect(options.first).to_have_text("given")
    page.keyboard.press("Tab")
    page.keyboard.type('("so')
    expect(cell.get_by_role("tooltip")).to_contain_text("given(")
    page.keyboard.press("Control+Space")
    expect(options.first).to_have_text("some")
    page.keyboard.press("Enter")
    page.keyboard.type('")')
    expect(cell.get_by_role("tooltip")).to_have_count(0)
    assert get_source(cell) == 'L0.given("some")'

    page.keyboard.type("; local_name = 1; local_n")
    page.keyboard.press("Tab")
    expect(options.first).to_have_text("local_name")
    for key in ["Escape", "Tab"]:
        page.keyboard.press(key)
    expect(cell.get_by_role("button", name="Run", exact=True)).to_be_focused()


def test_a_cell_cannot_see_a_name_from_below(chapter_1):
    output = run_source(chapter_1, LAST_CELL, "solved_speaker, cafe")
    expect(output).to_contain_text("NameError: name 'cafe'")


def test_an_error_points_to_the_cell_that_reassigned_a_name(chapter_1):
    page = chapter_1
    run_source(page, "literal-lookup", "speaker = 3")
    note = find_cell(page, "alpha-explorer").locator(".rsa-reassigned")
    run_source(page, "alpha-explorer", "speaker(L0)")
    expect(note).to_contain_text("speaker was reassigned in a cell under")
    click_button(note, "Show that cell")
    expect(find_cell(page, "literal-lookup")).to_be_in_viewport()

    source = """def f(alpha):
    return str(alpha > 2 and speaker(L0))
explore(f, alpha=controls.alpha())"""
    run_source(page, "alpha-explorer", source)
    expect(note).to_have_count(0)
    set_control(find_explorer(page, "f"), "alpha", 3)
    expect(note).to_contain_text("speaker was reassigned")


def test_altair_comes_from_our_host_when_a_cell_imports_it(tab, visit):
    requested = []
    tab.context.on("request", lambda request: requested.append(request.url))
    page = visit("welcome")
    assert not [url for url in requested if url.endswith(("altair.zip", "extras.zip"))]
    reload_page(page)  # from the snapshot, to which Altair's shared library must link
    source = "import altair as alt\ncharts.to_altair({'passed': 1}).mark_point()"
    tab.context.route("**/altair.zip", lambda route: route.fulfill(body=b"", status=204))
    expect(run_source(page, "first-cell", source)).to_contain_text("altair could not be downloaded")
    tab.context.unroute("**/altair.zip")
    expect(
        run_focused_cell(find_cell(page, "first-cell")).locator(".rsa-drawn svg")
    ).to_contain_text("passed")


def test_outputs_follow_the_cells_above_or_say_that_they_do_not(chapter_1):
    page = chapter_1
    figure, table = find_explorer(page, "implicature"), find_cell(page, "literal-table")
    set_control(figure, "alpha", 2)
    setup = append_source(page, "setup", 'meanings["most"] = lambda n: n >= 2')
    for below in (table, find_cell(page, "listener-bars"), find_cell(page, "alpha-explorer")):
        expect(below.locator(".rsa-stale")).to_contain_text("an edit above has not been run")
    click_button(table, "Run the edits")
    for below in (table, find_cell(page, "speaker-table"), figure):
        expect(below.locator(".cell_output, .rsa-view")).to_contain_text("most")
    assert page.locator(".rsa-stale").count() == 0

    run_source(page, "setup", "1 +")
    expect(table).to_contain_text("A cell above ends in an error")
    click_button(setup, "Reset code")
    expect(figure).not_to_contain_text("most")
    expect(figure.locator("[name=alpha]").first).to_have_value("2")


def test_a_change_to_an_earlier_cells_object_goes_with_its_line(chapter_1):
    page = chapter_1
    figure = find_explorer(page, "implicature")
    imports = "from rsa_helpers.controls import CATEGORIES as C\n"
    changes = "meanings['most'] = bool\nC['x'] = {}\nnp.set_printoptions(1)\n"
    report = "print(len(meanings), 'x' in C, np.array([0.125]))"
    expect(run_source(page, LAST_CELL, imports + changes + report)).to_have_text("4 True [0.1]")
    set_control(figure, "alpha", 2)
    expect(figure).not_to_contain_text("most")
    expect(run_source(page, LAST_CELL, imports + report)).to_have_text("3 False [0.125]")


def test_a_cell_uses_the_random_numbers_that_the_cell_above_shows(chapter_1):
    page = chapter_1
    draws = "import random\nx = random.random(), np.random.rand(), np.random.default_rng().random()"
    first = run_source(page, "ex-listener-stub", f"{draws}\nx").inner_text()
    set_control(find_explorer(page, "implicature"), "alpha", 2)  # Python restores an earlier state
    expect(run_source(page, LAST_CELL, "x")).to_have_text(first)
    click_button(find_cell(page, "ex-listener-stub"), "Run")
    second = find_cell(page, LAST_CELL).locator(".cell_output").inner_text()
    assert not set(eval(first)) & set(eval(second))
    expect(find_cell(page, "ex-listener-stub").locator(".cell_output")).to_have_text(second)


def test_a_verdict_belongs_to_its_code_and_to_the_cells_above(chapter_1):
    page = chapter_1
    run_source(page, "ex-listener-stub", "from rsa_helpers.exercises import Number\nn = 1")
    question = run_source(page, LAST_CELL, "ask('mine.n', Number('n?', lambda: n))")
    expect(submit_answer(question, "1")).to_have_text("Correct.")
    run_focused_cell(append_source(page, "ex-listener-stub", "n = 2"))
    expect(question.locator(".rsa-verdict")).to_contain_text("Not yet")

    output = run_source(page, LAST_CELL, "check('speakers.four_exams', 1/16)")
    expect(output.get_by_text("Correct.")).to_be_visible()
    cell = append_source(page, LAST_CELL, "oops")
    expect(output.get_by_text("Correct.")).to_be_hidden()
    run_focused_cell(cell)
    reload_page(page)
    expect(output).to_contain_text("NameError")
    expect(output).not_to_contain_text("Correct.")


def test_an_endless_loop_streams_its_output_until_stop_and_does_not_rerun_on_reload(chapter_1):
    page = chapter_1
    run_source(page, "literal-lookup", "mine = 41")
    endless = "print('first')\nprint(end='1%\\r2%')\nwhile True: pass"
    cell = replace_source(page, "listener-bars", endless)
    page.keyboard.press("Shift+Enter")
    expect(cell.locator(".cell_output")).to_have_text("first 2%")
    expect(page.locator("html")).to_have_attribute("data-python", "busy")
    click_button(cell, "Stop")
    expect(cell).to_contain_text("Stopped")
    expect(run_source(page, LAST_CELL, "mine + 1")).to_have_text("42")
    expect(cell.locator(".cell_output")).to_have_text("first 2%")
    reload_page(page)
    assert get_source(cell) == endless
    expect(find_cell(page, LAST_CELL).locator(".cell_output")).to_have_text("42")


def test_an_endless_meaning_is_disabled_after_a_reload(chapter_1):
    page = chapter_1
    setup = append_source(page, "setup", "def f(n):\n    while True: pass\nmeanings['some'] = f")
    page.keyboard.press("Shift+Enter")
    expect(setup).to_have_attribute("aria-busy", "false")
    reload_page(page)
    expect(setup).to_contain_text("Look for an endless loop")
    figure = find_explorer(page, "implicature")
    before = get_chart_marks(figure)
    set_control(figure, "alpha", 3)
    assert get_chart_marks(figure) != before
    click_button(find_cell(page, "alpha-explorer"), "Show it")
    expect(setup).to_be_in_viewport()


def test_a_link_shows_its_controls_or_says_that_it_has_no_explorer(tab, visit):
    tab.set_viewport_size({"width": 375, "height": 600})
    page = visit(CHAPTER_1, "?explorer=implicature&alpha=3&utm_source=x#cell-alpha-explorer")
    slider = find_explorer(page, "implicature").get_by_role("slider")
    expect(slider).to_have_value("3")
    expect(slider).to_be_in_viewport(ratio=1)
    notice = visit(CHAPTER_1, "?explorer=<b>gone").locator(".rsa-notice")
    expect(notice).to_contain_text("“<b>gone”, and this page has none")
    expect(notice).to_be_in_viewport()
    page.evaluate("location.hash = 'cell-ex-speaker-code'")
    expect(find_cell(page, "ex-speaker-code").locator(".cm-content")).to_be_in_viewport()


def test_an_edited_explorer_gets_its_new_controls(chapter_1):
    page = chapter_1
    source = """import ipywidgets as w
def mine(n, loud, pair):
    return charts.bars({"n": n / 10}), f"{n} {loud} {pair}"
explore(mine, n=w.IntSlider(2, min=0, max=9), loud=w.Checkbox(), pair=w.IntRangeSlider())"""
    run_source(page, "alpha-explorer", source)
    figure = find_explorer(page, "mine")
    before = get_chart_marks(figure)
    set_control(figure, "n", 7)
    figure.get_by_role("checkbox").check()
    expect(figure).to_contain_text("7 True (25, 75)")
    assert get_chart_marks(figure) != before


def test_an_endless_explorer_can_be_stopped(chapter_1):
    page = chapter_1
    source = """def f(alpha):
    while alpha > 4: pass
    return str(alpha)
explore(f, alpha=controls.alpha())"""
    run_source(page, "alpha-explorer", source)
    find_explorer(page, "f").get_by_role("slider").fill("5")
    page.locator(".rsa-status-indicator").get_by_role("button", name="Stop").click()
    set_control(find_explorer(page, "f"), "alpha", 2.5)
    expect(find_explorer(page, "f").locator(".rsa-view")).to_have_text("2.5")


def test_output_is_text_never_markup(chapter_1):
    source = """tag = "<img src=x>"
print(tag)
display(table([tag], [[tag]]), charts.bars({tag: 1}, tag), charts.row(tag))
raise ValueError(tag)"""
    output = run_source(chapter_1, LAST_CELL, source)
    assert output.inner_text().count("<img src=x>") == 7
    assert output.locator("img").count() == 0


def test_answers_check_themselves(visit):
    page = visit(CHAPTER_2)
    question = page.locator('[data-name="ranges.even_salience"]')
    for typed in ["0,21", ".21", "21%"]:
        expect(submit_answer(question, typed)).to_have_text("Correct.")
    expect(submit_answer(question, "0.62")).to_contain_text("utterance prior from the experiment")
    expect(submit_answer(question, "<b>")).to_contain_text("Type one number")
    choice = page.locator('[data-name="ranges.on_the_plateau"]')
    choice.get_by_label("They are equally likely").check()
    click_button(choice, "Check")
    expect(choice).to_contain_text("Correct.")
    exclusive = "check('ranges.write_meaning', lambda a, b, t: [a <= n < b for n in range(t + 1)])"
    expect(run_source(page, "ex-meaning-stub", exclusive)).to_contain_text("top of the range")


def test_a_chapter_downloads_as_a_notebook(chapter_1):
    page = chapter_1
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this page as a notebook").click()
    original = nbformat.read(browser_helpers.ROOT / "book" / f"{CHAPTER_1}.ipynb", 4)
    assert nbformat.read(download.value.path(), 4).cells == original.cells


def test_text_tables_and_plots_appear(chapter_1):
    source = 'print("first")\ndisplay(table(["a", "b"], [(1, 0.5)]), L0)\ncharts.bars(prior)'
    output = run_source(chapter_1, LAST_CELL, source)
    expect(output).to_contain_text("first")
    expect(output.locator("td")).to_have_text("0.500")
    expect(output).to_contain_text("0.333")
    expect(output.locator(".rsa-chart svg")).to_be_visible()


def test_declared_files_are_read_and_downloaded_and_a_removed_output_is_hidden(
    tab, visit, tmp_path
):
    def add_declared_files(route):
        """Give the page the settings that the build writes for such a notebook."""
        html = route.fetch().text()
        encoded = re.search(r'id="rsa-page"[^>]*data-json="([^"]*)"', html)[1]
        settings = json.loads(unescape(encoded))
        settings["files"] = [{"name": "data/n.csv", "url": "n.csv"}]
        next(c for c in settings["cells"] if c["id"] == "ex-phrase-code")["hide_output"] = True
        html = html.replace(encoded, escape(json.dumps(settings)))
        route.fulfill(body=html, content_type="text/html")

    tab.context.route(f"**/{CHAPTER_1}.html", add_declared_files)
    tab.context.route("**/n.csv", lambda route: route.fulfill(body="41"))
    page = visit(CHAPTER_1)
    expect(run_source(page, LAST_CELL, "int(open('data/n.csv').read()) + 1")).to_have_text("42")
    expect(find_cell(page, "ex-phrase-code").locator(".cell_output")).to_be_empty()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this page as a notebook").click()
    cells = nbformat.read(download.value.path(), 4).cells
    with chdir(tmp_path):
        exec(next(cell.source for cell in cells if cell.cell_type == "code"), {})
    assert (tmp_path / "data" / "n.csv").read_text() == "41"
