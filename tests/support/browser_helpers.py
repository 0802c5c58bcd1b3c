"""Drives the built site and JupyterLab in Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from rsa_book.commands.serve import create_server

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path.stem for path in (ROOT / "book").glob("*.ipynb"))
PAGES = NOTEBOOKS + sorted(path.stem for path in (ROOT / "book").glob("*.md"))
TIMEOUT_MS = 90_000
POLLING_MS = 40  # by default Playwright polls in each frame, which makes the browser render them
VIEWPORT = {"width": 1280, "height": 900}
# Blocking with a route would turn off the HTTP cache.
LOOPBACK_ONLY = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server")
# Chromium otherwise renders two hidden address-bar pages for each context, at 1.5 s of CPU.
# This option replaces Playwright's own list of features, so the rest repeats that list.
DISABLED_FEATURES = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,AimEnabled,"
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning"
)


def get_launch_options(playwright, *arguments, preferred_names=()):
    """Options for the Chromium on PATH, or else Playwright's own, which is fetched if missing."""
    names = (*preferred_names, "chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if not executable and not Path(playwright.chromium.executable_path).exists():
        install = [sys.executable, "-m", "playwright", "install", "chromium"]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(install, capture_output=True, timeout=180)
    defaults = [DISABLED_FEATURES, *LOOPBACK_ONLY, "--disable-smooth-scrolling"]
    return {"executable_path": executable, "args": [*defaults, *arguments]}


def launch_chromium(playwright, back_forward_cache=False):
    # Readers have that cache on, and Playwright turns it off.
    ignored = ["--disable-back-forward-cache"] if back_forward_cache else []
    return playwright.chromium.launch(**get_launch_options(playwright), ignore_default_args=ignored)


def launch_profile(playwright, *arguments, preferred_names=()):
    """Return a context with a new profile on disk, as a reader has.

    An ordinary context is incognito, and its HTTP cache is too small for Pyodide's WebAssembly.
    """
    options = get_launch_options(playwright, *arguments, preferred_names=preferred_names)
    return playwright.chromium.launch_persistent_context("", **options, viewport=VIEWPORT)


@contextmanager
def serve_site(build_directory=ROOT / "_build"):
    """Serve `build_directory` on a free port, and yield the URL of the chapters.

    The site is under /html/, so it must work from a sub-path.
    """
    with create_server(build_directory, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html/book"
        server.shutdown()


def collect_errors(context):
    """Return a list that collects console errors, and requests to other hosts."""
    errors = []

    def record_request(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            errors.append(f"outside request: {request.url}")

    context.on("request", record_request)
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.set_default_timeout(TIMEOUT_MS)
    return errors


def wait_until_ready(page):
    """Wait until Python is up, if the page has any, and every explorer has drawn."""
    page.wait_for_function(
        "() => 'settled' in document.documentElement.dataset"
        " || (document.readyState === 'complete' && !document.getElementById('rsa-page'))",
        polling=POLLING_MS,
    )
    wait_until_idle(page)
    return page


def wait_until_idle(page, timeout_ms=TIMEOUT_MS):
    condition = "() => !document.querySelector('[aria-busy=true]')"
    page.wait_for_function(condition, timeout=timeout_ms, polling=POLLING_MS)


class BackNavigation:
    """Presses Back, and reads the page that it leads to.

    Playwright does not track a page restored from the back-forward cache, so this uses CDP.
    """

    def __init__(self, page):
        self._chromium = page.context.new_cdp_session(page)
        self._chromium.send("Page.enable")
        navigations = []
        self._chromium.on("Page.frameNavigated", lambda event: navigations.append(event))
        history = self._chromium.send("Page.getNavigationHistory")
        previous = history["entries"][history["currentIndex"] - 1]
        self._chromium.send("Page.navigateToHistoryEntry", {"entryId": previous["id"]})
        # Runtime.evaluate fails during a navigation, so wait for Page.frameNavigated.
        # Playwright dispatches events only during a call, so each poll sends one.
        assert wait_until(lambda: self._chromium.send("Browser.getVersion") and navigations)

    def evaluate(self, expression):
        request = {"expression": expression, "returnByValue": True}
        reply = self._chromium.send("Runtime.evaluate", request)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, expression):
        result = wait_until(lambda: self.evaluate(expression))
        assert result, expression
        return result


def wait_until(get_value):
    """The first true value that `get_value` gives, or its last when the timeout expires."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not (value := get_value()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return value


def expand_details(page):
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")


@contextmanager
def start_jupyterlab(directory):
    """Run `rsa-book lab` on a copy of the book.

    Yields a function from a notebook's name to its URL.
    """
    command = [sys.executable, "-m", "rsa_book.cli"]
    subprocess.run([*command, "new", directory], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--expose-app-in-browser", f"--port={port}"]
    directories = {
        name: str(directory / f".{name}") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")
    }
    # Answer JupyterLab's question about news, whose pop-up would cover the controls.
    settings = directory / ".JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    token = os.urandom(12).hex()
    lab = subprocess.Popen(
        [*command, "lab", *options, "--ip=127.0.0.1", "--ServerApp.port_retries=0"],
        cwd=directory,
        env={**os.environ, **directories, "JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    )
    try:
        for _ in range(300):
            with (
                suppress(OSError),
                build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api"),
            ):
                break
            time.sleep(0.2)
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/book/{name}.ipynb?reset&token={token}"
    finally:
        lab.terminate()
        lab.wait(30)


def wait_for_kernel(page):
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext
            ?.session?.kernel?.status === "idle" """,
        polling=POLLING_MS,
    )


def execute_command(page, name, arguments=None):
    """Execute one of JupyterLab's commands, and wait for it to finish."""
    script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)"
    page.evaluate(script, [name, arguments or {}])


def run_in_lab(page, url):
    """Open a notebook and run all of it."""
    page.goto(url)
    wait_for_kernel(page)
    execute_command(page, "notebook:run-all-cells")


def scroll_to_cell(page, cell_id):
    """Select a cell in JupyterLab and bring it into view."""
    page.evaluate(
        """async (id) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex((cell) => cell.model.id === id);
            await notebook.scrollToItem(notebook.activeCellIndex, "start");
        }""",
        cell_id,
    )
    return page.locator(".jp-Cell.jp-mod-active")
