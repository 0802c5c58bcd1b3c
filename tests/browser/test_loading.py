"""A page before Python has loaded, and where it never does."""

import pytest
from playwright.sync_api import expect

from support import browser_helpers
from support.reader_actions import (
    CHAPTER_2,
    find_cell,
    find_explorer,
    reload_page,
    run_source,
)


@pytest.fixture
def site(build_directory):
    """A new origin, for which the browser has no cached files and no snapshot."""
    with browser_helpers.serve_site(build_directory) as url:
        yield url


def test_a_slider_moved_while_python_loads_is_honoured(tab, site):
    pending_routes = []
    tab.context.route("**/numpy.zip", lambda route: pending_routes.append(route))
    tab.goto(f"{site}/{CHAPTER_2}.html")
    figure = find_explorer(tab, "what_she_says")
    expect(tab.locator(".rsa-status-indicator")).to_contain_text("Starting Python")
    expect(figure.locator(".rsa-chart svg")).to_be_visible()
    figure.get_by_role("slider", name="red circles").fill("17")
    expect(figure).to_have_attribute("aria-busy", "true")
    while not pending_routes:
        tab.wait_for_timeout(50)
    pending_routes[0].continue_()
    expect(figure).to_contain_text("17 of 432")
    expect(tab.locator(".rsa-status-indicator span")).to_be_empty()


@pytest.mark.parametrize(
    "missing_file",
    [
        "numpy.zip",
        "libraries.bin",
        "pyodide.asm.wasm",
        "pyodide.js",
        "python_stdlib.zip",
        "pyodide-lock.json",
        "worker.js",
    ],
)
def test_a_missing_runtime_is_reported(tab, site, missing_file):
    tab.context.route(f"**/{missing_file}", lambda route: route.fulfill(status=404))
    tab.goto(f"{site}/welcome.html")
    expect(tab.locator(".rsa-status-indicator")).to_contain_text("Python could not load")
    expect(find_explorer(tab, "how_many").locator(".rsa-chart svg:visible")).to_be_visible()
    browser_helpers.wait_until_idle(tab)
    tab.errors[:] = [error for error in tab.errors if error.startswith("outside")]


def test_a_second_visit_starts_from_the_snapshot_and_a_new_one_replaces_it(visit):
    page = visit("welcome")
    # A snapshot keeps Python's hash seed, which every cold start draws afresh.
    source = "hash('some')"
    first_hash = run_source(page, "first-cell", source).inner_text()
    output = find_cell(page, "first-cell").locator(".cell_output")
    reload_page(page)
    expect(output).to_have_text(first_hash)
    page.evaluate(
        """async () => {
            const cache = await caches.open((await caches.keys())[0]);
            await cache.delete((await cache.keys())[0]);
            await cache.put("earlier-edition", new Response(""));
        }"""
    )
    reload_page(page)
    expect(output).not_to_have_text(first_hash)
    assert page.evaluate("caches.match('earlier-edition')") is None


def test_a_corrupt_snapshot_falls_back_to_a_cold_start(visit):
    page = visit("welcome")
    page.evaluate(
        """async () => {
            const cache = await caches.open((await caches.keys())[0]);
            await cache.put((await cache.keys())[0], new Response("corrupt!"));
        }"""
    )
    expect(run_source(reload_page(page), "first-cell", "6 * 7")).to_have_text("42")


def test_a_request_to_another_host_fails_and_is_reported(tab, site):
    """The other tests rely on this to find such requests. "localhost" is this test's own server."""
    tab.goto(f"{site}/glossary.html")
    url = tab.url.replace("127.0.0.1", "localhost")
    assert not tab.evaluate("(url) => fetch(url, { mode: 'no-cors' }).catch(() => false)", url)
    assert f"outside request: {url}" in tab.errors
    tab.errors[:] = [e for e in tab.errors if url not in e and "ERR_NAME_NOT_RESOLVED" not in e]


def test_a_page_opened_as_a_file_says_how_to_serve_it(tab, site):
    tab.goto((browser_helpers.ROOT / "_build" / "html" / "book" / f"{CHAPTER_2}.html").as_uri())
    expect(tab.locator(".rsa-status-indicator")).to_contain_text("python run.py")
    expect(find_explorer(tab, "what_she_says").locator(".rsa-chart svg")).to_be_visible()


def test_pictures_and_maths_need_no_javascript(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}/01-speakers-and-listeners.html")
        expect(find_explorer(page, "implicature").locator(".rsa-chart svg").first).to_be_visible()
        expect(page.locator(".katex").first).to_be_visible()


def test_a_page_without_code_loads_no_python(tab, visit):
    requested = []
    tab.context.on("request", lambda request: requested.append(request.url))
    visit("glossary").wait_for_load_state("networkidle")
    assert requested
    assert not [url for url in requested if "pyodide" in url or "vega" in url]
