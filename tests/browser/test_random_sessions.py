"""Random edits, runs, resets, reloads, tabs and imports lose no text and show no wrong output."""

import random

import pytest

from support import browser_helpers
from support.reader_actions import (
    click_button,
    find_cell,
    import_work,
    reload_page,
    replace_source,
    wait_for_storage_sync,
)

CELL_IDS = ["top", "middle", "bottom"]
SOURCE_TEMPLATES = [
    "x = [{}]; x",
    "x = [{}]; x",
    "x.append({}); x",
    "sum(x) / {}",
    "x.pop(); {} / 0",
]
ACTION_WEIGHTS = {"edit": 6, "run": 7, "reset": 2, "undo": 2, "reload": 1, "switch": 3, "import": 1}
STEP_COUNT = 40
READ_CELLS = """(ids) => ids.map((id) => {
    const cell = document.getElementById(`cell-${id}`);
    return {
        source: cell.querySelector(".cm-content").cmTile.view.state.doc.toString(),
        output: cell.querySelector(".cell_output").innerText.trim(),
        staleCount: cell.querySelectorAll(".rsa-stale").length,
    };
})"""


def compute_expected_outputs(sources):
    """Return each cell's value or error name after a fresh run in CPython."""
    namespace, results = {}, {}
    for cell_id, source in sources.items():
        *statements, last = source.split("; ")
        try:
            exec("\n".join(statements), namespace)
            results[cell_id] = repr(eval(last, namespace))
        except Exception as error:
            results[cell_id] = type(error).__name__
    return results


class SessionModel:
    """Two tabs on one page, and the expected state of their cells."""

    def __init__(self, page, generator):
        self.tabs, self.generator = [page, page.context.new_page()], generator
        self.tabs[1].goto(page.url)
        browser_helpers.wait_until_ready(self.tabs[1])
        self.book_cells = dict(zip(CELL_IDS, page.evaluate(READ_CELLS, CELL_IDS), strict=True))
        self.edits, self.pending_ids = {}, set()
        self.undo_stacks = {each: [] for each in CELL_IDS}

    def apply_action(self, action, cell_id, step):
        page = self.tabs[0]
        cell, source = (
            find_cell(page, cell_id),
            self.generator.choice(SOURCE_TEMPLATES).format(step + 1),
        )
        if action == "edit":
            replace_source(page, cell_id, source)
            self.edits[cell_id] = source
            self.pending_ids.add(cell_id)
        elif action == "run":
            click_button(cell, "Run")
            self.pending_ids.discard(cell_id)
        elif action == "reset" and cell_id in self.edits:
            click_button(cell, "Reset code")
            self.undo_stacks[cell_id].append((self.edits.pop(cell_id), cell_id in self.pending_ids))
            self.pending_ids.discard(cell_id)
        elif action == "undo" and self.undo_stacks[cell_id] and cell_id not in self.edits:
            click_button(cell, "Undo reset")
            self.edits[cell_id], was_pending = self.undo_stacks[cell_id].pop()
            self.pending_ids |= {cell_id} if was_pending else set()
        elif action == "reload":
            reload_page(page)
        elif action == "switch":
            self.tabs.reverse()
            self.tabs[0].bring_to_front()
        elif action == "import" and self.edits:
            items = {f"cell/third/{cell_id}": {"source": source}}
            import_work(page, items, f"{step}.json", "Merge")
            self.edits[cell_id] = source
            self.pending_ids.add(cell_id)

    def assert_consistent(self, page):
        results = compute_expected_outputs(
            {each: self.edits[each] for each in CELL_IDS if each in self.edits}
        )
        browser_helpers.wait_until_idle(page)
        for index, cell in enumerate(page.evaluate(READ_CELLS, CELL_IDS)):
            cell_id = CELL_IDS[index]
            is_stale = bool(self.pending_ids & {*CELL_IDS[: index + 1]})
            assert cell["staleCount"] == is_stale
            assert cell["source"] == self.edits.get(cell_id, self.book_cells[cell_id]["source"])
            if not is_stale:
                actual = cell["output"]
                expected = results.get(cell_id, self.book_cells[cell_id]["output"])
                assert expected in actual if expected.endswith("Error") else actual == expected


@pytest.mark.parametrize("seed", [1, 2])
def test_no_text_is_lost_and_no_output_disagrees_with_a_fresh_run(tab, sample_site, seed):
    generator = random.Random(seed)
    tab.goto(f"{sample_site}/third.html")
    model = SessionModel(browser_helpers.wait_until_ready(tab), generator)
    actions = [action for action, weight in ACTION_WEIGHTS.items() for _ in range(weight)]
    for step, action in enumerate(generator.sample(actions * 2, STEP_COUNT)):
        # Prefer to run a pending cell, or nearly every output would be out of date.
        pending_ids = [each for each in CELL_IDS if each in model.pending_ids and action == "run"]
        cell_id = generator.choice(pending_ids or CELL_IDS)
        print(step, action, cell_id)
        model.apply_action(action, cell_id, step)
        wait_for_storage_sync(*model.tabs)
        for page in model.tabs:
            model.assert_consistent(page)
