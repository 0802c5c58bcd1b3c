"""The two tasks with dot displays, done by a simulated participant."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from rsa_helpers import ans
from rsa_helpers.participant import EstimationTask, ProductionTask
from support import browser_helpers
from support.reader_actions import (
    CHAPTER_3,
    CHAPTER_4,
    click_button,
    find_explorer,
    load_item,
    save_item,
    wait_for_storage_sync,
)

WEBER = 0.3
TASK_KEY = "task/estimation"


def simulate_trials(length, scale=1):
    rng, ans_table = np.random.default_rng(0), ans.symmetric(WEBER)
    counts = EstimationTask().generate_counts(5)[:length]
    return [[n, round(scale * rng.choice(433, p=ans_table.given(n).probabilities))] for n in counts]


def submit_response(page, text):
    expect(page.locator(".rsa-task input")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(f"{text}\n")


def test_the_last_estimates_give_a_weber_fraction_that_stays(visit):
    save_item(visit("glossary"), TASK_KEY, {"seed": 5, "trials": simulate_trials(18)})
    page = visit(CHAPTER_3)
    other_page = page.context.new_page()
    other_page.goto(page.url)
    task = page.locator(".rsa-task")
    page.bring_to_front()
    click_button(task, "Show display 19 of 20")
    submit_response(page, 500)
    assert task.locator(".rsa-dots").count() == 0
    expect(task.get_by_role("alert")).to_contain_text("from 0 to 432")
    submit_response(page, simulate_trials(19)[-1][1])
    expect(task).to_contain_text("Recorded: ")
    expect(other_page.locator(".rsa-task")).to_contain_text("Show display 20 of 20")
    page.keyboard.press("Enter")
    submit_response(page, simulate_trials(20)[-1][1])
    expect(task).to_contain_text("Your Weber fraction")
    browser_helpers.wait_until_idle(page)  # until its charts are drawn, the task ignores clicks
    page.keyboard.press("Enter")  # a repeated Enter must not restart the task
    page.once("dialog", lambda dialog: dialog.dismiss())
    click_button(task, "Do it again")
    assert load_item(page, TASK_KEY)["trials"] == simulate_trials(20)
    weber, low, high = map(float, re.findall(r"\d\.\d\d", task.locator(".rsa-note").inner_text()))
    assert low < WEBER < high < 2 * WEBER

    figure = find_explorer(visit(CHAPTER_4), "two_speakers")
    click_button(figure, "Use my Weber fraction")
    expect(figure).to_contain_text(f"w = {weber:g}")

    wait_for_storage_sync(page, other_page)
    other_page.once("dialog", lambda dialog: dialog.accept())
    click_button(other_page.locator(".rsa-task"), "Do it again")
    expect(other_page.locator(".rsa-task")).to_contain_text("Display 1 of 20")
    assert load_item(other_page, "result/weber") is None


def test_the_production_task_is_done_from_the_keyboard(visit):
    page = visit("08-how-people-use-quantifiers")
    task = page.locator(".rsa-task")
    task.get_by_role("button", name="Start the task").focus()
    for _ in range(10):
        expect(task.locator("[data-action=next]")).to_be_focused()
        page.keyboard.press("Enter")
        expect(task.locator(".rsa-dots")).to_be_visible()
        submit_response(page, "<b>most")
    expect(task.get_by_role("cell", name="<b>most")).to_have_count(10)

    page.add_init_script("window.Worker = class { postMessage() {} }")  # Python never starts
    page.reload()
    expect(task.get_by_role("button")).to_have_text("Loading your answers…")


@pytest.mark.parametrize("typed", ["108", "25%", "0.25", "1/4", "about 108 circles"])
def test_an_estimate_is_a_count_or_a_share(typed):
    assert EstimationTask().parse_answer(typed) == (108, "108 circles, or 25% of them.")


@pytest.mark.parametrize("typed", ["", "many", "433", "-1", "101%"])
def test_a_refusal_suggests_only_what_the_task_accepts(typed):
    error = EstimationTask().respond({"seed": 0, "trials": [], "typed": typed})["error"]
    assert [
        EstimationTask().parse_answer(n)[0] for n in re.findall(r"such as ([\d%]+)", error)
    ] == [
        150,
        151,
    ]


def test_percentages_without_their_sign_are_read_as_percentages():
    from_counts, from_percentages = (
        EstimationTask().build_result(simulate_trials(20, scale)) for scale in (1, 100 / 432)
    )
    assert from_percentages["results"] == pytest.approx(from_counts["results"], abs=0.03)
    assert "look like percentages" in str(from_percentages["view"])
    assert "look like percentages" not in str(from_counts["view"])


def test_the_production_task_takes_words_and_no_numbers():
    task = ProductionTask()
    for typed in ["", "40%", "about 200", "?"]:
        assert "error" in task.respond({"seed": 0, "trials": [], "typed": typed})
    step = {"trials": []}
    for _ in range(10):
        step = task.respond({"seed": 0, "trials": step["trials"], "typed": " A  few"})
    assert step["trials"] == [[count, "A few"] for count in task.generate_counts(0)]
    assert "view" in step
