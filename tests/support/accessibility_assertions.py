"""Assertions that a loaded page meets WCAG 2.1 AA and fits a phone."""

from playwright.sync_api import expect

from support import browser_helpers

WCAG_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
PHONE_VIEWPORT = {"width": 375, "height": 700}

# The contrast rule takes most of axe's time, and its result depends only on an element's text style
# and on what its ancestors paint. So it is given three elements of each such combination.
# The print view's code is never on screen, but is a quarter of the elements, so it is detached.
RUN_AXE = """async (tags) => {
    const printViews = [...document.querySelectorAll(".rsa-print-source")]
        .filter((view) => !view.checkVisibility())
        .map((view) => [view, [...view.childNodes]]);
    for (const [view] of printViews) view.replaceChildren();
    const counts = new Map();
    const markSamples = (element, backdrop) => {
        const style = getComputedStyle(element);
        if (style.display === "none") return;
        const paint = [style.backgroundColor, style.backgroundImage, style.opacity].join();
        if (paint !== "rgba(0, 0, 0, 0),none,1") backdrop += paint;
        const hasText = [...element.childNodes].some((node) => /\\w\\w/.test(node.data ?? ""));
        const hasShortText = !element.children.length && /^\\W*\\w\\W*$/.test(element.textContent);
        let isSample = element.matches("input, select, textarea");
        if ((hasText || hasShortText) && element.checkVisibility({ visibilityProperty: true })) {
            const { color, fill, fontSize, fontWeight } = style;
            const key = [element.localName, hasText, color, fill, fontSize, fontWeight, backdrop];
            counts.set(key.join(), (counts.get(key.join()) ?? 0) + 1);
            isSample ||= counts.get(key.join()) <= 3;
        }
        element.toggleAttribute("data-contrast-sample", isSample);
        for (const child of element.children) markSamples(child, backdrop);
    };
    markSamples(document.documentElement, "");
    axe.configure({ rules: [{ id: "color-contrast", selector: "[data-contrast-sample]" }] });
    const { violations } = await axe.run({ runOnly: tags, resultTypes: ["violations"] });
    for (const [view, children] of printViews) view.replaceChildren(...children);
    return violations.flatMap(({ id, nodes }) => nodes.slice(0, 3).map(
        (node) => [id, node.html.slice(0, 150), node.failureSummary.slice(0, 250)]));
}"""
FIND_HORIZONTAL_OVERFLOW = """() => [...document.querySelectorAll("html, main *")]
    .filter((node) => node.scrollWidth > node.clientWidth + 1 && node.clientWidth > 1)
    .filter((node) => node.localName === "html"
        || /auto|scroll/.test(getComputedStyle(node).overflowX))
    .filter((node) => !node.closest("pre, .highlight, .cm-editor, .math"))
    .map((node) => `${node.className}: ${node.textContent.slice(0, 60)}`)"""
ARE_CHARTS_NARROW = "() => !document.querySelector('.rsa-drawn:not(.rsa-small, .rsa-own-size)')"
ARE_TRANSITIONS_FINISHED = "() => !document.getAnimations().some((a) => a instanceof CSSTransition)"
# The theme makes scrollable code focusable, some time after each resize or change to the page.
ARE_TAB_STOPS_CURRENT = """() => [...document.querySelectorAll('pre[tabindex="-1"]')]
    .every((node) => node.scrollWidth <= node.clientWidth)"""
GET_MIN_CHART_FONT_SIZE = """() => Math.min(99, ...[...document.querySelectorAll(".rsa-chart text")]
    .filter((text) => text.getBoundingClientRect().width)
    .map((text) => parseFloat(getComputedStyle(text).fontSize)
        * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)))"""
FIND_UNLABELLED_FIGURES = """() => [...document.querySelectorAll(".rsa-chart, .rsa-dots")]
    .filter((figure) => (figure.ariaLabel ?? "").length <= 10)
    .map((figure) => figure.outerHTML.slice(0, 150))"""


def find_wcag_violations(page, node_modules):
    """Up to three [rule, element, summary] for each rule of axe-core that `page` violates."""
    page.wait_for_function(ARE_TAB_STOPS_CURRENT, polling=browser_helpers.POLLING_MS)
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=node_modules / "axe-core" / "axe.min.js")
    return page.evaluate(RUN_AXE, WCAG_TAGS)


def assert_page_is_accessible(page, node_modules):
    """Check a ready, wide page in light mode, then at phone width in dark mode.

    The page is left in that last state, with every <details> open.
    """
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    browser_helpers.expand_details(page)
    assert find_wcag_violations(page, node_modules) == []
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE_VIEWPORT)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.wait_for_function(ARE_CHARTS_NARROW)
    page.wait_for_function(ARE_TRANSITIONS_FINISHED)
    assert find_wcag_violations(page, node_modules) == []
    assert page.evaluate(FIND_HORIZONTAL_OVERFLOW) == []
    assert page.evaluate(GET_MIN_CHART_FONT_SIZE) >= 10
    assert page.evaluate(FIND_UNLABELLED_FIGURES) == []
