"""Every browser test fails on a console error or a request to another host."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from rsa_book.browser.runtime import compute_digest, install_npm_packages
from support import browser_helpers
from support.profiles import ProfilePool
from support.sample_course import serve_sample_course

expect.set_options(timeout=browser_helpers.TIMEOUT_MS)


def skip_or_fail(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="session")
def browser(playwright):
    try:
        return browser_helpers.launch_chromium(playwright)
    except Error as error:
        skip_or_fail(f"No Chromium could be found or installed: {error.message[:200]}")


@pytest.fixture
def firefox():
    """The program's path."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    return path or skip_or_fail("Firefox is not installed.")


@pytest.fixture(scope="session")
def build_directory():
    directory = browser_helpers.ROOT / "_build"
    if not (directory / "html" / "index.html").exists():
        skip_or_fail("The site is not built. Run `python run.py build` first.")
    return directory


@pytest.fixture(scope="session")
def site(build_directory):
    with browser_helpers.serve_site(build_directory) as url:
        yield url


@pytest.fixture(scope="session")
def sample_site(tmp_path_factory):
    with serve_sample_course(tmp_path_factory) as url:
        yield url


@pytest.fixture(scope="session")
def node_modules():
    """axe-core and Biome."""
    directory = Path(__file__).parent
    installation = (
        directory / "node_modules" / compute_digest((directory / "package-lock.json").read_bytes())
    )
    if not installation.is_dir():
        installation.parent.mkdir(exist_ok=True)
        # It gets its name only when whole, since two test processes may be here at once.
        with tempfile.TemporaryDirectory(dir=installation.parent) as scratch:
            staging = Path(scratch, "staging")
            staging.mkdir()
            for name in ("package.json", "package-lock.json"):
                shutil.copyfile(directory / name, staging / name)
            try:
                install_npm_packages(staging)
                staging.rename(installation)
            except OSError as error:
                if not installation.is_dir():
                    skip_or_fail(str(error))
    return installation / "node_modules"


@pytest.fixture(scope="session")
def profiles(playwright, browser, build_directory):  # `browser` skips if there is no Chromium
    with browser_helpers.serve_site(build_directory) as url:
        yield ProfilePool(playwright, f"{url}/welcome.html")


@pytest.fixture
def tab(profiles):
    """A page with no saved work. A test that expects errors takes them out of `tab.errors`."""
    with profiles.open_page() as page:
        yield page
        assert page.errors == []


@pytest.fixture(params=[False, True], ids=["reloaded", "from the back-forward cache"])
def history_tab(request, playwright, profiles):
    """A page in a browser whose back-forward cache is on if `history_tab.is_cached`."""
    with ExitStack() as stack:
        if request.param:
            chromium = browser_helpers.launch_chromium(playwright, back_forward_cache=True)
            page = stack.enter_context(chromium).new_page()
            page.set_default_timeout(browser_helpers.TIMEOUT_MS)
        else:
            page = stack.enter_context(profiles.open_page())
        page.is_cached = request.param
        yield page


@pytest.fixture(scope="module")
def open_chapter_1(profiles, site):
    with profiles.open_page() as page:
        page.goto(f"{site}/{browser_helpers.NOTEBOOKS[0]}.html")
        yield browser_helpers.wait_until_ready(page)


@pytest.fixture
def chapter_1(open_chapter_1):
    """A page that a file's tests share, to spare starting Python. Each finds no saved work."""
    page = open_chapter_1
    page.errors.clear()
    page.evaluate("localStorage.clear(), dispatchEvent(new Event('storage'))")
    browser_helpers.wait_until_idle(page)
    existing_pages = set(page.context.pages)
    yield page
    for other in set(page.context.pages) - existing_pages:
        other.close()
    assert page.errors == []


@pytest.fixture
def visit(tab, site):
    def open_page(name, query=""):
        tab.goto(f"{site}/{name}.html{query}")
        return browser_helpers.wait_until_ready(tab)

    return open_page
