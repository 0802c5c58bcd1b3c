"""The same explorers, questions and task in a real JupyterLab."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from support import browser_helpers
from support.browser_helpers import execute_command
from support.custom_explorers import CUSTOM_EXPLORERS
from support.explorer_assertions import download_chart
from support.reader_actions import CHAPTER_2, clear_work, export_work, import_work, submit_answer

SAVED_WORK_SOURCE = "from rsa_helpers.live.work import SavedWork\nSavedWork()"
EXPORT_V1 = Path(__file__).with_name("saved-work-v1.json").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(profiles, directory):
    with browser_helpers.start_jupyterlab(directory) as address:
        yield address


@pytest.fixture(scope="module")
def chapter(profiles, lab):
    """Chapter 2, run with anywidget's 2 s timeout expired.

    The CPU is throttled four times until the first explorer has loaded its scripts.
    """
    with profiles.open_page() as page:
        page.add_init_script(
            """const timeout = AbortSignal.timeout.bind(AbortSignal);
            AbortSignal.timeout = (ms) => timeout(ms === 2000 ? 0 : ms);"""
        )
        page.frame_sizes = []
        page.on(
            "websocket",
            lambda socket: socket.on(
                "framereceived", lambda frame: page.frame_sizes.append(len(frame))
            ),
        )
        page.goto(lab(CHAPTER_2))
        browser_helpers.wait_for_kernel(page)
        chromium = page.context.new_cdp_session(page)
        browser_helpers.scroll_to_cell(page, "speaker-ridges")  # the cell after the first explorer
        chromium.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        execute_command(page, "notebook:run-all-above")
        browser_helpers.scroll_to_cell(page, "speaker-explorer").locator(".rsa-drawn").wait_for()
        chromium.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        browser_helpers.scroll_to_cell(page, "speaker-ridges")
        execute_command(page, "notebook:run-all-below")
        yield page
        assert [error for error in page.errors if "Failed to initialize model" not in error] == []


def write_notebook(path, sources):
    cells = [new_code_cell(source, id=f"own-{i}") for i, source in enumerate(sources)]
    kernel = {"name": "python3", "display_name": "Python 3"}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def set_slider(cell, label, text):
    readout = cell.locator(".widget-slider:visible", has_text=label).locator(".widget-readout")
    readout.fill(text)
    readout.press("Enter")


def test_an_explorer_works_on_a_slow_computer_and_after_a_rerun(chapter):
    cell = browser_helpers.scroll_to_cell(chapter, "speaker-explorer")
    for _ in range(2):
        expect(cell.locator(".rsa-chart svg")).to_contain_text("0.62")
        cell.get_by_role("slider").first.press("ArrowRight")
        expect(cell).to_contain_text("321 of 432")
        set_slider(cell, "red circles", "216")
        expect(cell.locator(".rsa-chart svg")).to_contain_text("0.76")
        _, csv = download_chart(cell.locator(".rsa-panel").last, "CSV")
        assert round(float(re.search(rb"\nhalf,(.*)", csv)[1]), 2) == 0.76
        execute_command(chapter, "notebook:run-cell")
    assert sum(size > 500_000 for size in chapter.frame_sizes) == 1  # Vega


def test_bounds_links_and_keys_reach_the_controls(chapter):
    cell = browser_helpers.scroll_to_cell(chapter, "listener-explorer")
    chart = cell.locator(".rsa-chart")
    set_slider(cell, "few", "0-80")
    cell.get_by_label("bounds of").select_option("many")
    set_slider(cell, "many", "150-432")
    expect(cell.get_by_role("img", name="at 81 to 119")).to_be_visible()
    cell.get_by_role("button", name="Reset").click()
    expect(cell.get_by_role("img", name="at 51 to 99")).to_be_visible()
    expect(cell.get_by_label("bounds of")).to_have_value("few")
    expect(cell.locator(".widget-slider:visible", has_text="few")).to_be_visible()

    cell.get_by_role("button", name="Settings").click()
    link = cell.locator(".rsa-link input")
    expect(link).to_have_value("?explorer=what_he_infers")
    link.fill("?explorer=what_he_infers&word=half&alpha=99")
    link.press("Enter")
    expect(cell.get_by_role("alert")).to_contain_text("alpha must be")
    link.fill("?explorer=what_he_infers&word=half")
    link.press("Enter")
    expect(cell.get_by_label("utterance heard")).to_have_value("half")
    expect(chart).to_be_visible()
    cell.get_by_role("button", name="Show numbers").click()
    expect(cell.get_by_role("table")).to_contain_text("half, literal")

    word = cell.get_by_label("utterance heard")
    word.select_option("few")
    word.press("ArrowDown")
    expect(word).to_have_value("several")
    word.press("a")  # JupyterLab's shortcut for a new cell
    expect(word).to_have_value("about half")
    cell.get_by_role("button", name="Show numbers").press("Enter")
    expect(cell.get_by_role("table")).to_have_count(0)
    cell.get_by_role("button", name="Show numbers").press("Enter")
    expect(cell.get_by_role("table")).to_contain_text("about half, literal")
    word.press("Shift+Enter")
    expect(cell.get_by_label("utterance heard")).to_have_count(0)  # the next cell is active


def test_a_readers_own_outputs_work_and_then_ask_to_be_run_after_a_restart(tab, lab, directory):
    sources = [
        CUSTOM_EXPLORERS,
        'charts.to_altair({"some": 1, "all": 3})',
        'from rsa_helpers.exercises import ask\nask("perception.narrowing")',
        'explore(lambda a, b: f"{a} and {b}", a=w.IntText(1), b=w.IntText(2), '
        'presets={"A": {"a": 5}})',
        "from rsa_helpers.participant import EstimationTask\nEstimationTask()",
        'from rsa_helpers.live.widget import LiveWidget\nLiveWidget(["div", {}], print)',
    ]
    write_notebook(directory / "book" / "own.ipynb", sources)
    address = lab("own")
    browser_helpers.run_in_lab(tab, address)

    cell = browser_helpers.scroll_to_cell(tab, "own-0")
    expect(cell).to_contain_text("10 b 1.5 False")
    for slider in cell.get_by_role("slider").all():
        slider.press("ArrowRight")
    cell.get_by_label("shift", exact=True).last.fill("-2.25")
    tab.keyboard.press("Enter")
    cell.get_by_role("checkbox").check()
    expect(cell).to_contain_text("100 c -2.25 True")
    expect(cell.locator(".rsa-chart").first).to_contain_text("group")
    expect(cell.get_by_role("img", name="highest at x -2.25")).to_be_visible()
    cell.get_by_role("button", name="Reset").first.click()
    expect(cell.get_by_role("img", name="highest at x 1.5")).to_be_visible()
    expect(cell.get_by_text("run the cells").first).to_be_hidden()
    expect(
        browser_helpers.scroll_to_cell(tab, "own-1").get_by_role("img", name="Bar chart")
    ).to_be_visible()

    cell = browser_helpers.scroll_to_cell(tab, "own-3")
    cell.get_by_label("b", exact=True).fill("7")
    tab.keyboard.press("Enter")
    cell.get_by_role("button", name="A", exact=True).click()
    expect(cell).to_contain_text("5 and 7")
    expect(cell.locator("[aria-pressed=true]")).to_have_text("A")

    question = browser_helpers.scroll_to_cell(tab, "own-2").locator(".jp-OutputArea")
    expect(submit_answer(question, "86")).to_contain_text("This observer has two")
    expect(submit_answer(question, "61")).to_have_text("Correct.")
    execute_command(tab, "notebook:run-cell")
    expect(question.locator(".rsa-question input")).to_have_value("61")

    task = browser_helpers.scroll_to_cell(tab, "own-4")
    task.get_by_role("button", name="Start the task").click()
    expect(task.locator(".rsa-dots")).to_be_visible()
    task.locator("[name=estimate]").fill("40%")
    tab.keyboard.press("Enter")
    expect(task).to_contain_text("display 2 of 20")

    panel = browser_helpers.scroll_to_cell(tab, "own-1").locator(".rsa-panel")
    assert download_chart(panel, "CSV")[1].endswith(b"some,1\nall,3\n")
    assert download_chart(panel, "PNG")[1].startswith(b"\x89PNG")
    expect(browser_helpers.scroll_to_cell(tab, "own-5")).to_contain_text(
        "This output failed to start"
    )

    execute_command(tab, "docmanager:save")
    tab.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    for reopened in (False, True):
        if reopened:
            tab.goto(address)
            tab.locator(".jp-Cell").first.wait_for()
        for cell_id in ("own-2", "own-3"):
            outputs = browser_helpers.scroll_to_cell(tab, cell_id).locator(".jp-OutputArea")
            expect(outputs).to_have_text(
                re.compile(r"^\s*To see this, run [^.]*\.\s*$"), use_inner_text=True
            )
    browser_helpers.wait_for_kernel(tab)
    execute_command(tab, "notebook:run-all-cells")
    expect(browser_helpers.scroll_to_cell(tab, "own-3")).to_contain_text("1 and 2")
    tab.errors[:] = [error for error in tab.errors if "model not found" not in error]


def test_courses_have_separate_work_and_an_import_says_what_it_left_out(tab, lab, directory):
    def run_and_save():
        browser_helpers.wait_for_kernel(tab)
        execute_command(tab, "notebook:run-all-cells")
        expect(tab.locator(".rsa-work")).to_be_visible()
        execute_command(tab, "docmanager:save")
        return tab

    def switch_notebook(path):
        execute_command(tab, "application:close-all")
        execute_command(tab, "docmanager:open", {"path": path})
        return run_and_save()

    paths = [f"{name}/work.ipynb" for name in ("2026/book", "2027/book", "2026/book/extra")]
    for path in paths:
        write_notebook(directory / path, [SAVED_WORK_SOURCE])
    tab.goto(lab("../2026/book/work"))
    expect(import_work(run_and_save(), EXPORT_V1)).to_contain_text(
        "Imported work.json: 2 answers, 1 task, 1 task result. "
        "Kept for Export, but not put into any notebook: 1 edited cell"
    )
    assert export_work(switch_notebook(paths[1]))["items"] == {}
    clear_work(tab)
    assert len(export_work(switch_notebook(paths[2]))["items"]) == 5
