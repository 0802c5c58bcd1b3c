"""What an instructor does on the class page, and simulated students to do it with."""

import json
import re
from pathlib import Path

import numpy as np

from rsa_book import notebooks
from rsa_helpers import ans, quantifiers
from rsa_helpers.participant import EstimationTask, ProductionTask

from .browser_helpers import wait_until_idle

GRADING_TIMEOUT_MS = 1_800_000


def create_export(name, items):
    """Return an exported file, in the form that Playwright's file chooser takes."""
    text = json.dumps({"format": "rsa-book", "version": 2, "items": items})
    return {"name": f"{name}.json", "mimeType": "application/json", "buffer": text.encode()}


def click_and_wait(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    wait_until_idle(page, GRADING_TIMEOUT_MS)


def choose_files(page, site_url, files, label="Choose files"):
    page.goto(f"{site_url}/class-work.html")
    with page.expect_file_chooser() as chooser:
        click_and_wait(page, label)
    chooser.value.set_files(files)


def upload_exports(page, site_url, files):
    choose_files(page, site_url, files)
    page.locator(".rsa-marks").wait_for()
    wait_until_idle(page, GRADING_TIMEOUT_MS)


def simulate_participant(seed, weber):
    rng, perception = np.random.default_rng(seed), ans.symmetric(weber)
    speaker = quantifiers.model(weber=0.4).speaker
    estimates = [
        [n, int(rng.choice(433, p=perception.given(n).probabilities))]
        for n in EstimationTask().generate_counts(seed)
    ]
    answers = [
        [n, rng.choice(quantifiers.WORDS, p=speaker.given(n).probabilities).capitalize()]
        for n in ProductionTask().generate_counts(seed)
    ]
    return {
        "task/estimation": {"seed": seed, "trials": estimates},
        "task/production": {"seed": seed, "trials": answers},
        "result/weber": 9.99,
    }


def collect_solved_stubs():
    """Return, by exercise name, each stub's edit with its solution appended."""
    stubs, edits = {}, {}
    for path in (Path(__file__).parents[2] / "book").glob("*.ipynb"):
        for cell in notebooks.get_code_cells(notebooks.read_notebook(path)):
            for name, prefix in re.findall(r'check\(\s*"([\w.]+)",\s*(my|solved)_', cell.source):
                if prefix == "my":
                    stubs[name] = cell.source.rpartition("check(")[0]
                else:
                    edits[name] = {"source": stubs[name] + cell.source}
    return edits


def get_course_exercises(page):
    return page.evaluate(
        """import(new URL("course.js", document.querySelector("[src*=class-work]").src))
            .then(({ course }) => course.exercises)"""
    )
