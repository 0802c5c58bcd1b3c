"""“My work” and “The class's work”, on the book and on a students' edition of a small course."""

import csv
import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from rsa_helpers import fitting
from support import browser_helpers
from support.courses import build_course
from support.instructor_actions import (
    choose_files,
    click_and_wait,
    collect_solved_stubs,
    create_export,
    get_course_exercises,
    simulate_participant,
    upload_exports,
)

FIXTURES = Path(__file__).parent
RELEASED_SOLUTIONS = (FIXTURES / "solutions-0.2.json").read_bytes()
COURSE = {
    "title": "# Halves",
    "setup": "import numpy as np\nfrom rsa_helpers.exercises import *",
    "total": "total = 432",
    "one": "### Exercise 1.1: Half",
    "ask": 'ask("mine.half", Number("Half?", lambda: total / 2, {"All of them.": lambda: total}))',
    "two": "### Exercise 1.2: Double",
    "make": "doubling = Function(lambda n: 2 * n, [(1,), (5,)], {'Squared.': lambda n: n * n})",
    "stub": "def my_double(n):\n    ...\n\n\ncheck(doubling, my_double)",
    "solution": "#### Solution",
    "solved": "def solved(n):\n    return n + n  # top secret\n\n\ncheck(doubling, solved)",
    "three": "### Exercise 1.3: Vocabulary",
    "define": "words = ['some']\n\n\ndef add_word(word):\n    words.append(word)",
    "mutate": "add_word('all')",
    "count": 'question = Number("How many?", lambda: len(words))\nask("mine.count", question)',
    "four": "### Exercise 1.4: Two functions",
    "inline": "def my_f(n):\n    ...\n\n\ncheck(Function(lambda n: n + 1, [(1,)]), my_f)",
    "inline-2": "def my_g(n):\n    ...\n\n\ncheck(Function(lambda n: n + 2, [(1,)]), my_g)",
    "five": "### Exercise 1.5: An essay",
    "essay": 'ask("mine.why", Written("Why?", title="Reasons"))',
    "project": "## Your project",
    "scratch": "total",
}
CORRECT_SOURCE = "def my_double(n):\n    return np.multiply(n, 2)\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    (directory / "book").mkdir()
    shutil.copy(browser_helpers.ROOT / "_config.yml", directory)
    for name in ["my-work.md", "class-work.md", "references.bib", "favicon.svg"]:
        shutil.copy(browser_helpers.ROOT / "book" / name, directory / "book")
    new = nbformat.v4
    cells = [
        (new.new_markdown_cell if text[0] == "#" else new.new_code_cell)(text, id=name)
        for name, text in COURSE.items()
    ]
    nbformat.write(new.new_notebook(cells=cells), directory / "book" / "halves.ipynb")
    pages = "- file: book/my-work\n- file: book/class-work\n"
    (directory / "_toc.yml").write_text(f"format: jb-book\nroot: book/halves\nchapters:\n{pages}")
    build_course(directory, "--no-solutions")
    with browser_helpers.serve_site(directory / "_build") as url:
        yield url


def download_file(page, label):
    with page.expect_download() as started:
        click_and_wait(page, label)
    return started.value.path()


def download_grades(page):
    with download_file(page, "Download the grade book").open(
        encoding="utf-8-sig", newline=""
    ) as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def read_storage(page):
    return page.evaluate("Object.entries(localStorage).filter(([key]) => /^rsa/.test(key))")


def test_answers_are_judged_afresh_and_stay_text(tab, course):
    typed = {
        "a": "216 circles",
        "b": "432",
        "c": "432.0",
        "e": "432",
        "=1+1": "=A1",
        "<i>d": "<img src=x>",
    }
    files = [create_export(name, {"answer/mine.half": text}) for name, text in typed.items()]
    files.append({**create_export("cut", {}), "buffer": b'{"format": "rsa-b'})
    files.append(create_export("odd", {"task/estimation": {"seed": 1, "trials": [[9999, 1]]}}))
    upload_exports(tab, course, files)
    expect(tab.locator(".rsa-skipped li")).to_contain_text(["cut.json", "odd.json"])
    commonest = tab.get_by_role("group", name="Commonest mistakes").locator("tbody tr").first
    expect(commonest.locator("td")).to_have_text(["3", "432; 432.0", "All of them."])
    expect(tab.locator(".rsa-marks thead button")).to_have_text(["1.1"])  # nobody tried 1.2
    rows = download_grades(tab)
    assert [name for name in rows if rows[name]["1.1 verdict"] == "correct"] == ["a"]
    assert rows["'=1+1"]["1.1 answer"] == "'=A1"
    click_and_wait(tab, "<i>d")
    expect(tab.get_by_role("dialog")).to_contain_text("<img src=x>")
    assert read_storage(tab) == []
    assert "secret" not in tab.evaluate(
        """fetch(new URL("course.json", document.querySelector("[src*=class-work]").src))
            .then((response) => response.text())"""
    )


def test_each_students_code_runs_apart_and_only_on_request(tab, course):
    expected = {
        "import numpy, builtins\nnumpy.multiply = builtins.abs = None": "error",
        CORRECT_SOURCE: "correct",
        "open('marker', 'w').close()": "error",
        f"import os\nassert not os.path.exists('marker')\n{CORRECT_SOURCE}": "correct",
        "while True: pass": "error",
        "def mine(n): return [2 * n]\ncheck(doubling, mine)\nprint('done')": "correct",
        "def hand_in(f, to=doubling): check(to, f)\nhand_in(lambda n: n + n)": "correct",
        "import rsa_helpers.exercises as e\ne.check(doubling, lambda n: n)": "not yet",
        "def my_double(n): return n * n\ncheck = print\ncheck('Correct.')": "not yet",
        f"import js\n{CORRECT_SOURCE}": "error",
        "def my_double(n:": "error",
    }
    files = [
        create_export(n, {"cell/halves/stub": {"source": code}}) for n, code in enumerate(expected)
    ]
    upload_exports(tab, course, files)
    assert {row["1.2 verdict"] for row in download_grades(tab).values()} == {"not run"}
    click_and_wait(tab, "Run the students' code")
    assert [row["1.2 verdict"] for row in download_grades(tab).values()] == list(expected.values())
    expect(tab.get_by_role("group", name="Commonest mistakes")).to_contain_text("infinite loop")


def test_every_recorded_exercise_is_marked_with_the_chapters_own_cells(tab, course):
    items = {
        "answer/mine.count": "2",
        "file/halves/step.csv": {"base64": "MQ=="},
        "cell/halves/count+1": {"source": "step = int(open('step.csv').read())"},
        "cell/halves/inline": {"source": "def my_f(n): return n + step"},
        "cell/halves/inline-2": {"source": "def my_g(n): return n + step"},
        "answer/mine.why": "=Because <b>of</b>\ncost.",
        "text/halves/scratch+1": "First <img src=x>",
        "text/halves/scratch+2": "*Second*, $w^2$",
    }
    upload_exports(tab, course, [create_export("a", items)])
    click_and_wait(tab, "Run the students' code")
    row = download_grades(tab)["a"]
    verdicts = [row[f"{label} verdict"] for label in ("1.3", "1.4a", "1.4b")]
    assert verdicts == ["correct", "correct", "not yet"]
    assert row["1.5 Reasons"] == "'=Because <b>of</b>\ncost."
    assert row["Halves: Your project (text)"] == "First <img src=x>\n\n*Second*, $w^2$"
    click_and_wait(tab, "a")
    dialog = tab.get_by_role("dialog")
    expect(dialog.locator(".rsa-prose")).to_have_text("=Because <b>of</b> cost.")
    expect(dialog).to_contain_text("Halves: Your projectFirst <img src=x>")
    expect(dialog.locator(".rsa-text-view em")).to_have_text("Second")
    expect(dialog.locator(".rsa-text-view .katex-html")).to_have_text("w2")
    assert download_file(tab, "Download step.csv").read_text() == "1"


@pytest.mark.parametrize(
    ("button", "expected"),
    [
        ("Yes: merge", {"Bo": "correct"}),
        ("No: they", {"class/week1/Bo": "not yet", "class/week2/Bo": "correct"}),
    ],
)
def test_files_that_share_a_name_raise_a_question(tab, course, tmp_path, button, expected):
    for week, answer in [("week1", "1"), ("week2", "216")]:
        items = {"answer/mine.half": answer, **simulate_participant(1, 0.3)}
        (tmp_path / "class" / week).mkdir(parents=True)
        (tmp_path / "class" / week / "Bo.json").write_bytes(create_export("", items)["buffer"])
    choose_files(tab, course, tmp_path / "class", "Choose a folder")
    tab.get_by_role("button", name=button).click()
    expect(tab.locator("article")).to_contain_text("sixteen words: 10 of 10")  # pooled once
    assert {name: row["1.1 verdict"] for name, row in download_grades(tab).items()} == expected


def test_a_directory_names_its_student_and_their_python_is_isolated(tab, course, tmp_path):
    (tmp_path / "student 1").mkdir()
    work = create_export("", {"answer/mine.half": "216"})["buffer"]
    (tmp_path / "student 1" / "my-work.json").write_bytes(work)
    choose_files(tab, course, tmp_path, "Choose a folder")
    tab.locator("[data-state=correct]").wait_for()
    assert list(download_grades(tab)) == ["student 1"]
    [worker] = tab.workers
    assert worker.evaluate("typeof localStorage") == "undefined"
    reaches = "(url) => fetch(url, { mode: 'no-cors' }).then(() => true, () => false)"
    with browser_helpers.serve_site(tmp_path) as elsewhere:
        assert worker.evaluate(reaches, f"{course}/halves.html")
        assert not worker.evaluate(reaches, elsewhere)
    tab.errors[:] = [error for error in tab.errors if "Content Security Policy" not in error]


def test_my_work_links_to_each_answer_and_edit_and_follows_another_tab(tab, course):
    tab.goto(f"{course}/my-work.html")
    expect(tab.locator("article")).to_contain_text("0 of 6 tried")
    items = {
        "cell/halves/stub": {"source": CORRECT_SOURCE},
        "cell/halves/total": {"source": "total = 432  # circles"},
        "cell/halves/removed": {"source": "# its cell was cut"},
        "cell/dropped-page/any": {"source": "<b>kept</b>"},
    }
    with tab.expect_file_chooser() as chooser:
        click_and_wait(tab, "Import")
    chooser.value.set_files(create_export("me", items))
    expect(tab.locator(".rsa-classroom pre")).to_have_text("<b>kept</b>")
    chapter = tab.context.new_page()
    chapter.goto(tab.get_by_role("link", name="1.1 Half").get_attribute("href"))
    browser_helpers.wait_until_ready(chapter).locator(":target input").press_sequentially("216")
    expect(tab.locator("article")).to_contain_text("2 of 6 tried, 1 correct, 1 waiting")
    click_and_wait(tab, "Check my code")
    expect(tab.locator("article")).to_contain_text("2 of 6 tried, 2 correct")
    links = tab.get_by_role("link", name="Your edit").all()
    assert {link.get_attribute("href").split("#")[1] for link in links} == {
        "cell-total",
        "cell-removed",
    }
    assert len(json.loads(download_file(tab, "Export").read_text())["items"]) == 5


def test_the_class_is_pooled_into_files_that_the_fits_read(tab, course, tmp_path):
    upload_exports(
        tab,
        course,
        [create_export(f"student {n}", simulate_participant(n, 0.3)) for n in range(12)],
    )
    expect(tab.locator("article")).to_contain_text("sixteen words: 120 of 120")
    expect(tab.locator(".rsa-chart svg")).to_have_count(2)
    scores = tab.locator(".rsa-table td").all_inner_texts()
    assert np.argmax([float(score) for score in scores]) == 2
    webers = tab.get_by_role("group", name="Weber fractions").locator("td:nth-child(3)")
    assert np.mean([float(w) for w in webers.all_inner_texts()]) == pytest.approx(0.3, abs=0.05)
    words, estimates = (
        fitting.read_responses(shutil.copy(download_file(tab, f"Download {name}"), tmp_path / name))
        for name in ["quantifiers.csv", "estimates.csv"]
    )
    assert fitting.tallies(words).sum() == 120
    assert fitting.fit_weber(estimates).mean() == pytest.approx(0.3, abs=0.04)


@pytest.fixture(scope="module")
def book_grades(profiles, site):
    """The book's exercises, and the grades of two students, who share the chapters' runs."""
    with profiles.open_page() as page:
        upload_exports(page, site, [FIXTURES / "saved-work-v1.json"])
        assert page.locator(".rsa-marks [data-state=correct]").count() >= 1
        click_and_wait(page, "saved-work-v1")
        expect(page.get_by_role("dialog")).to_contain_text("1. Scalar implicature")
        exercises, solved = get_course_exercises(page), collect_solved_stubs()
        judged = [each for each in exercises if each["kind"] != "written"]
        items = {each["key"]: solved.get(each["name"], "-77") for each in judged}
        released = {**create_export("released", {}), "buffer": RELEASED_SOLUTIONS}
        upload_exports(page, site, [create_export("all", items), released])
        click_and_wait(page, "Run the students' code")
        grades = download_grades(page)
        assert page.errors == []
    return judged, grades


def test_every_exercise_of_the_book_gets_a_verdict(book_grades):
    exercises, grades = book_grades
    assert {each["label"]: grades["all"][f"{each['label']} verdict"] for each in exercises} == {
        each["label"]: "correct" if each["kind"] == "code" else "not yet" for each in exercises
    }


def test_answers_that_were_right_in_the_last_release_are_still_right(needs_data, book_grades):
    exercises, grades = book_grades
    keys = json.loads(RELEASED_SOLUTIONS)["items"]
    labels = {each["key"]: each["label"] for each in exercises}
    verdicts = {key: grades["released"].get(f"{labels.get(key)} verdict") for key in keys}
    assert verdicts == dict.fromkeys(keys, "correct")
