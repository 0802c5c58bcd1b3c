"""Browser profiles that tests reuse, so that Python starts from its snapshot, already compiled.

V8 shares compiled WebAssembly within a process, for as long as one page holds it. So a profile has
one renderer process, and a background page that keeps Python loaded.
"""

from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

from support import browser_helpers

CHROMIUM_ARGUMENTS = (
    *("--process-per-site", "--renderer-process-limit=1"),
    # A test's page is too short-lived to repay optimising its JavaScript, or frequent collections.
    "--js-flags=--no-turbofan --min-semi-space-size=64 --max-semi-space-size=128",
)
HEADLESS_SHELL_NAME = "chromium-headless-shell"  # it draws no tabs or toolbars, so is faster


class Profile:
    """A browser context, and the `errors` that its pages have reported."""

    def __init__(self, playwright, background_url):
        self.context = browser_helpers.launch_profile(
            playwright, *CHROMIUM_ARGUMENTS, preferred_names=[HEADLESS_SHELL_NAME]
        )
        self.errors = browser_helpers.collect_errors(self.context)
        self._background_page = self.context.pages[0]
        self._background_page.goto(background_url)
        browser_helpers.wait_until_ready(self._background_page)
        self._origins = set()
        self.context.on("request", self._record_origin)

    def _record_origin(self, request):
        url = urlsplit(request.url)
        if url.scheme == "http":
            self._origins.add(f"http://{url.netloc}")

    def close_pages(self):
        for page in self.context.pages:
            if page != self._background_page:
                page.close()
        self.context.unroute_all(behavior="ignoreErrors")

    def clear(self):
        """Delete all that the pages stored, except their caches."""
        session = self.context.new_cdp_session(self._background_page)
        while self._origins:
            types = "local_storage,indexeddb,cookies"
            request = {"origin": self._origins.pop(), "storageTypes": types}
            session.send("Storage.clearDataForOrigin", request)
        session.detach()
        self.errors.clear()


class ProfilePool:
    """A pool of profiles, each used by one fixture at a time.

    `background_url` is a page with code, on an origin that no test uses.
    """

    def __init__(self, playwright, background_url):
        self._create_profile = partial(Profile, playwright, background_url)
        self._free_profiles = []

    @contextmanager
    def open_page(self):
        """Yield a page with no saved work, whose `errors` are those of its whole context."""
        if not self._free_profiles:
            self._free_profiles.append(self._create_profile())
        profile = self._free_profiles.pop()
        profile.clear()
        page = profile.context.new_page()
        page.errors = profile.errors
        try:
            yield page
        finally:
            profile.close_pages()
            self._free_profiles.append(profile)
