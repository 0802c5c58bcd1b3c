"""Assertions on a chapter's cells and exercises, in the page."""

import ast
import re
import runpy
from functools import cache

from playwright.sync_api import expect

from rsa_book import notebooks
from rsa_helpers.exercises import Choice, Written
from rsa_helpers.exercises.registry import find_exercise
from support import browser_helpers
from support.reader_actions import (
    CHAPTER_1,
    click_button,
    find_cell,
    get_source,
    insert_code,
    reload_page,
    replace_source,
    submit_answer,
    type_code,
)

WRITTEN_ANSWER = "It costs <b>more</b>."


@cache
def _load_attempts(topic):
    return runpy.run_path(browser_helpers.ROOT / "tests" / "book" / "answers" / f"{topic}.py")


def get_attempts(name, section, default=None):
    """Return the entry for the exercise `name` in a dict of its file in tests/book/answers."""
    topic, variable = name.split(".")
    return _load_attempts(topic).get(section, {}).get(variable, default)


def _find_checked_names(node):
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return {
        call.args[0].value
        for call in calls
        if getattr(call.func, "id", "") == "check" and isinstance(call.args[0], ast.Constant)
    }


def _build_solution_source(stub, solution_cells, name):
    """Return what a reader would type: the stub's set-up, then the solution down to its check."""
    statements = [
        *(each for each in notebooks.parse_cell(stub).body if "my_" not in ast.unparse(each)),
        *(each for cell in solution_cells for each in notebooks.parse_cell(cell).body),
    ]
    end = next(
        i for i, statement in enumerate(statements) if name in _find_checked_names(statement)
    )
    definitions = [each for each in statements[:end] if not isinstance(each, ast.Expr | ast.For)]
    source = "\n".join(map(ast.unparse, [*definitions, statements[end]]))
    return re.sub(r"\n+", "\n", source).replace("solved_", "my_")


def _list_stubs(notebook):
    """Yield each stub's cell, and the source that solves it."""
    solution_ids, exercises = notebooks.get_solution_ids(notebook), []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            exercises += [([], []) for _ in re.findall(r"(?m)^#+ Exercise \S+", cell.source)]
        elif exercises:
            exercises[-1][cell.id in solution_ids].append(cell)
    for problem_cells, solution_cells in exercises:
        for stub in problem_cells:
            for name in _find_checked_names(notebooks.parse_cell(stub)):
                yield stub, _build_solution_source(stub, solution_cells, name)


def _answer_question(form, name):
    """Give the answer that the tests state. TYPED has those that depend on a chapter's data."""
    answer = get_attempts(name, "TYPED") or get_attempts(name, "CORRECT")[0]
    if isinstance(find_exercise(name), Choice):
        form.get_by_label(answer, exact=True).press("Space")
        form.get_by_role("button", name="Check").press("Enter")
    else:
        submit_answer(form, answer)


def assert_cells_rerun(page):
    """Running the whole page gives no error, and the verdicts and charts that the build gave."""
    verdicts = page.locator(".rsa-verdict").all_inner_texts()
    chart_count = page.locator(".rsa-chart").count()
    for first_cell in page.locator(".rsa-cell").all()[:1]:
        click_button(first_cell, "Run")  # and so every cell below
    assert page.locator(".rsa-error, .rsa-error-message:not(:empty)").all_inner_texts() == []
    assert page.locator(".rsa-verdict").all_inner_texts() == verdicts
    assert page.locator(".rsa-chart").count() == chart_count
    expect(page.locator(".rsa-cell .rsa-chart:not(:has(.rsa-drawn svg))")).to_have_count(0)


def assert_solutions_are_accepted(page, page_name):
    """Every solution is accepted, and is there after a reload. Chapter 1's are typed in full."""
    enter_text = type_code if page_name == CHAPTER_1 else insert_code
    notebook = notebooks.read_notebook(browser_helpers.ROOT / "book" / f"{page_name}.ipynb")
    judged, written, sources = [], [], {}
    for stub, source in _list_stubs(notebook):
        if find_cell(page, stub.id).locator(".rsa-lab-note").count():
            assert page.locator(".rsa-needs-data").count(), f"The page cannot run {stub.id}."
            continue
        judged.append(replace_source(page, stub.id, source, enter_text))
        sources[stub.id] = get_source(judged[-1])
        page.keyboard.press("Shift+Enter")
    for name in page.locator(".rsa-question").evaluate_all(
        "(all) => all.map((q) => q.dataset.name)"
    ):
        form = page.locator(f'.rsa-question[data-name="{name}"]')
        if isinstance(find_exercise(name), Written):
            written.append(form.get_by_role("textbox"))
            written[-1].press_sequentially(WRITTEN_ANSWER)
        else:
            judged.append(form)
            _answer_question(form, name)
    if not page.locator(".rsa-needs-data").count():
        assert len(judged) + len(written) >= page.locator(".rsa-exercise").count()

    for wait in (browser_helpers.wait_until_idle, reload_page) if judged else ():
        wait(page)
        for element in judged:
            verdict = element.locator(".rsa-verdict").last
            expect(verdict).to_contain_text("Correct.", use_inner_text=True)
        assert [box.input_value() for box in written] == [WRITTEN_ANSWER] * len(written)
        assert page.locator(".rsa-cell .rsa-stale, .rsa-error").all_inner_texts() == []
        assert {cell_id: get_source(find_cell(page, cell_id)) for cell_id in sources} == sources
