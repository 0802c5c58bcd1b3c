"""Keyboard use, small screens, loading, print and links. test_pages.py checks each page."""

from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from playwright.sync_api import expect

from support import browser_helpers
from support.accessibility_assertions import (
    ARE_TRANSITIONS_FINISHED,
    PHONE_VIEWPORT,
    find_wcag_violations,
)
from support.reader_actions import (
    CHAPTER_1,
    click_button,
    find_explorer,
    replace_source,
    run_source,
    submit_answer,
)


def test_errors_verdicts_and_tables_meet_wcag(visit, node_modules):
    page = visit(CHAPTER_1)
    run_source(page, "literal-lookup", "print('x' * 500); 1 / 0")
    expect(submit_answer(page.locator(".rsa-question").first, "0.25")).to_be_visible()
    for label in ["Show numbers", "Link"]:
        click_button(find_explorer(page, "salience_or_cost"), label)
    replace_source(page, "ex-speaker-stub", "# so that the outputs below are out of date")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)
        page.wait_for_function(ARE_TRANSITIONS_FINISHED)
        assert find_wcag_violations(page, node_modules) == []


def test_the_keyboard_alone_runs_code_and_moves_a_slider(chapter_1):
    page = chapter_1
    figure = find_explorer(page, "implicature")
    page.locator("#cell-alpha-explorer .cm-content").focus()
    for key in ["Escape", "Tab", "Enter"]:  # out of the editor, to Run
        page.keyboard.press(key)
    browser_helpers.wait_until_idle(page)
    for key in ["Tab", "End"]:
        page.keyboard.press(key)
    expect(figure.get_by_role("spinbutton")).to_have_value("5")
    for _ in range(5):  # past the number box, two Save buttons and Reset
        page.keyboard.press("Tab")
    expect(figure.get_by_role("button", name="Show numbers")).to_be_focused()
    page.keyboard.press("Space")
    expect(figure.get_by_role("table").first).to_contain_text("0.9959")


def test_the_sidebars_open_on_a_phone_and_return_the_focus(tab, visit):
    tab.set_viewport_size(PHONE_VIEWPORT)
    page = visit("glossary")
    page.keyboard.press("Tab")
    for side in ("primary", "secondary"):
        toggle, dialog = page.locator(f".{side}-toggle"), page.locator(f"#pst-{side}-sidebar-modal")
        toggle.focus()
        expect(toggle).to_have_css("outline-style", "solid")
        page.keyboard.press("Enter")
        expect(dialog.get_by_role("link").first).to_be_in_viewport()
        page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
        expect(toggle).to_be_focused()
    page.evaluate("document.querySelector('#pst-back-to-top').style.display = 'inline-block'")
    expect(page.locator("#pst-back-to-top")).to_be_hidden()


def test_search_and_the_api_contents_are_visible_on_a_laptop(tab, visit):
    tab.set_viewport_size({"width": 1280, "height": 800})
    page = visit("api")
    page.add_style_tag(content=".bd-toc ul { display: block !important }")
    assert page.locator(".bd-toc").evaluate("(toc) => toc.scrollWidth <= toc.clientWidth")
    page.locator("#pst-primary-sidebar").evaluate("(sidebar) => sidebar.scrollTo(0, 1e4)")
    search_button = page.locator("#pst-primary-sidebar .search-button-field")
    expect(search_button).to_be_in_viewport(ratio=1)
    search_button.click()
    icon, text_input = (
        page.locator(f"#pst-search-dialog {tag}").bounding_box() for tag in ("i", "input")
    )
    assert icon["x"] + icon["width"] <= text_input["x"]


def test_a_page_says_that_it_is_loading_until_its_scripts_arrive(tab, site):
    pending_routes = []
    tab.route("**/page.js", lambda route: pending_routes.append(route))
    with tab.expect_request("**/page.js"):
        tab.goto(f"{site}/playground.html", wait_until="commit")
    get_label = "(indicator) => getComputedStyle(indicator, '::before').content"
    expect(tab.locator(".rsa-status-indicator")).to_be_in_viewport()
    assert tab.locator(".rsa-status-indicator").evaluate(get_label) == '"Loading…"'
    pending_routes[0].continue_()
    expect(tab.locator("html[data-python]")).to_be_attached()
    assert tab.locator(".rsa-status-indicator").evaluate(get_label) == "none"


def test_print_keeps_the_pictures_and_drops_the_buttons(chapter_1, request):
    page = chapter_1
    request.addfinalizer(lambda: page.emulate_media(media="screen"))
    page.emulate_media(media="print")
    expect(find_explorer(page, "implicature").locator(".rsa-chart svg").first).to_be_visible()
    assert page.locator("article button:visible").count() == 0


class LinkParser(HTMLParser):
    """The `ids` and the `urls` in the page at `path`."""

    def __init__(self, path):
        super().__init__()
        self.ids, self.urls = set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.ids |= {value for name, value in attrs if name == "id"}
        self.urls += [value or "" for name, value in attrs if name in ("href", "src")]


def test_internal_links_resolve(site):
    site_directory = browser_helpers.ROOT / "_build" / "html"
    paths = [*site_directory.glob("*.html"), *site_directory.glob("book/*.html")]
    pages = {path: LinkParser(path) for path in paths}
    anchors = {path: page.ids for path, page in pages.items()}
    broken_links = []
    for path, page in pages.items():
        for link in map(urlsplit, page.urls):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            is_missing = link.fragment and unquote(link.fragment) not in anchors.get(target, ())
            if not link.scheme and (is_missing or not target.exists()):
                broken_links.append((path.name, link.geturl()))
    assert len(pages) > len(browser_helpers.PAGES)
    assert broken_links == []
