"""Measures the latency of page load, Run and slider redraws, on the site and in JupyterLab.

python -m benchmarks.pages [--baseline DIRECTORY] [--pages PREFIX ...] [--only PART ...]
"""

import argparse
import gzip
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from rsa_book import notebooks
from tests.support import browser_helpers

MOVE_COUNT = 30
REPEAT_COUNT = 3
SLOW_CELL_MS = 2000
SLOW_CELL = f"""from time import monotonic as get_time
start_time = get_time()
while get_time() - start_time < {SLOW_CELL_MS / 1000}: pass"""
PYTHON_FILES = ("pyodide", ".zip", "libraries.bin", "index.json", "worker.js")
PAGES_WITH_EXPLORERS = [
    name
    for name in browser_helpers.NOTEBOOKS
    if "explore(" in (browser_helpers.ROOT / "book" / f"{name}.ipynb").read_text(encoding="utf-8")
]
# Times from the next event `name` to the end of the frame that shows the redraw.
START_REDRAW_TIMER = """(root, name) => {
    const next = (name) => new Promise((resolve, reject) => {
        root.addEventListener(name, resolve, { capture: true, once: true });
        setTimeout(() => reject(new Error(`No ${name} event within 10 s`)), 10_000);
    });
    let isFirstFrame = true;
    const moved = next(name);
    moved.then(() => requestAnimationFrame(() => (isFirstFrame = false)));
    window.redrawn = Promise.all([moved, next("rsa-drawn")]).then(async ([{ timeStamp }]) => {
        const isInFirstFrame = isFirstFrame;
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        return [performance.now() - timeStamp, isInFirstFrame];
    });
}"""
# The position of a slider or a menu in its range, from 0 to 1.
GET_POSITION = """(c) => {
    if (c.options) return c.selectedIndex / (c.options.length - 1);
    const [min, max] = [c.min ?? c.ariaValueMin, c.max ?? c.ariaValueMax];
    return ((c.value ?? c.ariaValueNow) - min) / (max - min);
}"""
SET_POSITION = """(slider, position) => {
    slider.value = +slider.min + position * (slider.max - slider.min);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
}"""
RECORD_LOAD_TIMES = """
new PerformanceObserver((list) => { window.painted ??= list.getEntries().at(-1).startTime; })
    .observe({ type: "paint", buffered: true });
addEventListener("DOMContentLoaded", () => { window.parsed = performance.now(); });
new MutationObserver(() => {
    if (document.documentElement.dataset.python === "ready") window.live ??= performance.now();
    if ("settled" in document.documentElement.dataset) window.settled ??= performance.now();
}).observe(document, { attributeFilter: ["data-python", "data-settled"], subtree: true });
"""
# Time from a click on Run to the end of that cell's run.
TIME_RUN = """(cell) => new Promise((resolve) => {
    const start = performance.now();
    cell.querySelector("[data-action=run]").click();
    const check = () => cell.ariaBusy === "false" && resolve(performance.now() - start);
    new MutationObserver(check).observe(cell, { attributeFilter: ["aria-busy"] });
})"""


def measure_steps(container, move_count=MOVE_COUNT):
    """Step each visible control with an arrow key, towards its far end, so that values are new.

    Returns the milliseconds of each move, and whether it was drawn in the first frame.
    """
    page, samples = container.page, []
    sliders = container.locator("[type=range]:visible, [role=slider]:visible").all()
    controls = sliders or container.locator("select:visible").all()
    decrease, increase = ("ArrowLeft", "ArrowRight") if sliders else ("ArrowUp", "ArrowDown")
    for control in controls:
        control.focus()
        for move in range(move_count // len(controls)):
            position = control.evaluate(GET_POSITION)
            if move == 0 or position in (0, 1):
                key = decrease if position > 0.5 else increase
            container.evaluate(START_REDRAW_TIMER, "keydown")
            page.keyboard.press(key)
            samples.append(page.evaluate("redrawn"))
    return samples


def measure_jumps(figure, move_count=MOVE_COUNT // 2):
    """As `measure_steps`, with the first slider set to random values, which none can predict."""
    samples = []
    for slider in figure.locator("[type=range]:visible").all()[:1]:
        for position in np.random.default_rng(0).random(move_count):
            figure.evaluate(START_REDRAW_TIMER, "input")
            slider.evaluate(SET_POSITION, position)
            samples.append(figure.page.evaluate("redrawn"))
    return samples


def print_redraw_summary(label, samples):
    columns = {name: np.transpose(each) for name, each in samples.items() if each}
    medians = {name: np.median(durations) for name, (durations, _) in columns.items()}
    tails = {name: np.percentile(durations, 95) for name, (durations, _) in columns.items()}
    first_frame_rate = np.hstack([*columns.values()])[1].mean()
    slowest, worst_tail = max(medians, key=medians.get), max(tails, key=tails.get)
    print(
        f"{label}: {len(columns)} explorers, median {np.median(list(medians.values())):.0f} ms; "
        f"{first_frame_rate:.0%} of moves in the first frame; "
        f"slowest median {medians[slowest]:.0f} ms ({slowest}); "
        f"worst 95th percentile {tails[worst_tail]:.0f} ms ({worst_tail})"
    )


def compute_gzipped_megabytes(root, urls):
    paths = {root / unquote(urlsplit(url).path)[1:] for url in urls}
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths if path.is_file()) / 1e6


def open_page(context, url):
    page = context.new_page()
    page.add_init_script(RECORD_LOAD_TIMES)
    page.goto(url)
    return browser_helpers.wait_until_ready(page)


def measure_page_load(context, root, url):
    """Open `url` with an empty cache and then with a warm one. Return the page and a report."""
    urls = set()
    context.on("request", lambda request: urls.add(request.url))
    page = open_page(context, url)
    first_paint_ms, cold_ms = page.evaluate("[Math.max(painted, parsed), live]")
    python_urls = {each for each in urls if any(part in each for part in PYTHON_FILES)}
    sizes = [compute_gzipped_megabytes(root, each) for each in (urls - python_urls, python_urls)]
    warm_times = []
    for _ in range(REPEAT_COUNT):
        page.close()
        page = open_page(context, url)
        warm_times.append(page.evaluate("[live, settled]"))
    warm_ms, settled_ms = np.median(warm_times, axis=0)
    return page, (
        f"pictures {first_paint_ms:.0f} ms, {sizes[0]:.2f} MB; Python {sizes[1]:.2f} MB, cold "
        f"{cold_ms:.0f} ms, warm {warm_ms:.0f} ms, every output live {settled_ms:.0f} ms"
    )


def measure_run(cell):
    """Return the median milliseconds that Run takes on `cell`."""
    cell.locator(".cm-content").focus()
    durations = []
    for _ in range(REPEAT_COUNT):
        browser_helpers.wait_until_idle(cell.page)
        durations.append(cell.evaluate(TIME_RUN))
    return np.median(durations)


def measure_run_below_slow_cell(page):
    """Return the time of Run on the last cell, as a fraction of that of a slow cell above it."""
    cells = page.locator(".rsa-cell")
    cells.first.locator(".cm-content").focus()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text(f"\n{SLOW_CELL}")
    page.keyboard.press("Shift+Enter")
    return measure_run(cells.last) / SLOW_CELL_MS


def measure_sites(playwright, roots, page_names, parts):
    """Measure each page on each site in turn. `roots` maps labels to parents of html/."""
    redraws = defaultdict(dict)
    with ExitStack() as stack:
        addresses = {
            label: stack.enter_context(browser_helpers.serve_site(root))
            for label, root in roots.items()
        }
        for name in page_names:
            for label, root in roots.items():
                if not (root / "html" / "book" / f"{name}.html").exists():
                    continue
                with browser_helpers.launch_profile(playwright) as context:
                    context.set_default_timeout(browser_helpers.TIMEOUT_MS)
                    page, report = measure_page_load(
                        context, root, f"{addresses[label]}/{name}.html"
                    )
                    browser_helpers.expand_details(page)
                    for figure in page.locator(".rsa-explorer").all() if "sliders" in parts else []:
                        figure.scroll_into_view_if_needed()
                        key = f"{name[:2]} {figure.get_attribute('data-name')}"
                        redraws[f"{label}, steps"][key] = measure_steps(figure)
                        redraws[f"{label}, jumps"][key] = measure_jumps(figure)
                    run_ms = measure_run(page.locator(".rsa-cell").last)
                    report += f"; Run on the last cell {run_ms:.0f} ms"
                    if name == page_names[0]:
                        report += (
                            f"; below a 2 s cell {measure_run_below_slow_cell(page):.2f} of it"
                        )
                    print(f"{label}, {name}: {report}", flush=True)
        for label, samples in redraws.items():
            print_redraw_summary(label, samples)
        if "memory" in parts:
            with browser_helpers.launch_profile(playwright) as context:
                page = open_page(context, f"{addresses['Site']}/playground.html")
                figure = page.locator(".rsa-explorer").first
                print_memory("The page's heap and its whole process,", figure, "--type=renderer")


def get_resident_megabytes(argument):
    """Return the resident memory of the child processes whose command line has `argument`."""
    children = psutil.Process().children(recursive=True)
    return sum(p.memory_info().rss for p in children if argument in " ".join(p.cmdline())) / 1e6


def print_memory(label, container, process_argument):
    session, readings = container.page.context.new_cdp_session(container.page), []
    for move_count in (200, 500, 500):
        measure_steps(container, move_count)
        session.send("HeapProfiler.collectGarbage")
        heap_megabytes = session.send("Runtime.getHeapUsage")["usedSize"] / 1e6
        readings.append(f"{heap_megabytes:.1f} and {get_resident_megabytes(process_argument):.0f}")
    print(f"{label} MB, after 200, 700 and 1,200 moves: {'; '.join(readings)}")


def measure_lab(browser, get_address, page_names):
    redraws = {}
    for name in page_names:
        with browser.new_context() as context:
            context.set_default_timeout(browser_helpers.TIMEOUT_MS)
            page = context.new_page()
            browser_helpers.run_in_lab(page, get_address(name))
            notebook = notebooks.read_notebook(browser_helpers.ROOT / "book" / f"{name}.ipynb")
            for cell in notebook.cells:
                if cell.cell_type == "code" and "explore(" in cell.source:
                    output = browser_helpers.scroll_to_cell(page, cell.id).locator(".jp-OutputArea")
                    output.locator(".rsa-drawn svg").first.wait_for()
                    redraws[f"{name[:2]} {cell.id}"] = measure_steps(output)
            if name == "playground":
                cell = browser_helpers.scroll_to_cell(page, "quantifier-explorer")
                label = "JupyterLab's heap and the kernel,"
                print_memory(label, cell.locator(".jp-OutputArea"), "ipykernel")
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    print_redraw_summary("JupyterLab", redraws)


def main(hosts, baseline=None, prefixes=("",), parts=("sliders", "memory")):
    """Measure the `hosts` ("site", "lab"). `baseline` is another build's html/ to compare with."""
    page_names = [name for name in PAGES_WITH_EXPLORERS if name.startswith(tuple(prefixes))]
    roots = {"Site": browser_helpers.ROOT / "_build"}
    if baseline:
        roots["Baseline"] = Path(baseline).absolute().parent
    with sync_playwright() as playwright:
        if "site" in hosts:
            measure_sites(playwright, roots, page_names, parts)
        if "lab" in hosts:
            with (
                browser_helpers.launch_chromium(playwright) as browser,
                tempfile.TemporaryDirectory() as directory,
                browser_helpers.start_jupyterlab(Path(directory)) as get_address,
            ):
                measure_lab(browser, get_address, page_names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="DIRECTORY", help="another build's html/ directory")
    parser.add_argument("--pages", nargs="+", metavar="PREFIX", default=[""])
    parser.add_argument(
        "--only",
        nargs="*",
        choices=["sliders", "memory"],
        default=["sliders", "memory"],
        help="what to measure besides opening and Run",
    )
    options = parser.parse_args()
    main(["site"], options.baseline, options.pages, options.only)
