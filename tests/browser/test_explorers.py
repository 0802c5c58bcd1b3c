"""Explorers on the built site: controls, links, presets and saved charts."""

import csv
import io
import json
import struct
from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from rsa_helpers import comparison, quantifiers
from support import browser_helpers
from support.custom_explorers import CUSTOM_EXPLORERS
from support.explorer_assertions import download_chart
from support.reader_actions import (
    CHAPTER_2,
    CHAPTER_4,
    append_source,
    click_button,
    find_explorer,
    get_chart_marks,
    run_focused_cell,
    run_source,
    save_item,
    set_control,
)


@pytest.fixture(scope="module")
def open_page(profiles, site):
    """Returns a function that loads each page only once, since starting Python is slow."""
    pages = {}
    with profiles.open_page() as blank_page:

        def get_page(name):
            if name not in pages:
                pages[name] = blank_page.context.new_page()
                pages[name].goto(f"{site}/{name}.html")
            pages[name].bring_to_front()
            return browser_helpers.wait_until_ready(pages[name])

        yield get_page
        assert blank_page.errors == []


@pytest.fixture
def open_explorer(open_page):
    """Returns a function that finds an explorer on a shared page, at its default settings."""

    def get_explorer(page_name, name):
        figure = find_explorer(open_page(page_name), name)
        click_button(figure, "Reset")
        return figure

    return get_explorer


def test_updated_charts_equal_freshly_drawn_ones(open_explorer):
    figure = open_explorer(CHAPTER_4, "two_speakers")
    for count in (10, 216, 400):
        set_control(figure, "count", count)
    updated = get_chart_marks(figure)
    figure.evaluate("(root) => root.querySelector('.rsa-view').replaceChildren()")
    click_button(figure, "Link")  # redraws
    assert get_chart_marks(figure) == updated
    click_button(figure, "Link")


def test_full_precision_agrees_with_cpython(open_page):
    page = open_page("playground")
    for table in [
        "quantifiers.model(2.5, 0.37).pragmatic_listener.given('many')",
        "quantifiers.model(100, 1e-6, noise='two-stage').speaker.given(217)",
        "quantifiers.model(1, 0.2, total=2000).speaker.given(1500)",
        "comparison.model(-0.8, 0.3, 4, 0.7, listener='second-order').degree.given('negative')",
    ]:
        output = run_source(page, "free-cell", f"print({table}.probabilities.tolist())")
        expected = eval(table, {"quantifiers": quantifiers, "comparison": comparison})
        np.testing.assert_allclose(json.loads(output.inner_text()), expected, atol=1e-12, rtol=0)


def test_edits_to_several_bounds_accumulate(open_explorer):
    figure = open_explorer(CHAPTER_2, "what_he_infers")
    set_control(figure, "bounds.few.upper", 80)
    figure.locator(".rsa-group select").select_option("many")
    set_control(figure, "bounds.many.lower", 150)
    assert "at 81 to 119" in figure.get_by_role("img").first.get_attribute("aria-label")


def test_an_invalid_setting_gives_its_reason_and_recovers(open_explorer):
    figure = open_explorer(CHAPTER_2, "my_lexicon")
    set_control(figure, "bounds.the majority.upper", 100)
    expect(figure.get_by_role("alert")).to_contain_text("lower end (250) is above the upper (100)")
    set_control(figure, "bounds.the majority.lower", 50)
    expect(figure.get_by_role("alert")).to_be_empty()
    for word in ["few", "very few", "hardly any", "fewer than half"]:
        figure.locator(".rsa-group select").select_option(word)
        set_control(figure, f"bounds.{word}.lower", 4)
    expect(figure.get_by_role("alert")).to_contain_text("No word is true of 1 to 3")
    click_button(figure, "Reset")
    expect(figure.get_by_role("alert")).to_be_empty()


@contextmanager
def record_requests(page, name):
    """Yield a function that lists the values of the control `name` that Python has been sent."""
    page.evaluate(
        """() => {
            const post = (window.originalPost = Worker.prototype.postMessage);
            window.sentValues = [];
            Worker.prototype.postMessage = function (data) {
                if (data.method === "respond") sentValues.push(data.args.at(-1).values);
                post.call(this, data);
            };
        }"""
    )
    yield lambda: page.evaluate("(name) => sentValues.map((values) => values[name])", name)
    page.evaluate("() => void (Worker.prototype.postMessage = originalPost)")


def test_the_latest_move_wins(open_explorer):
    figure = open_explorer(CHAPTER_4, "two_speakers")
    with record_requests(figure.page, "count") as list_requests:
        figure.locator("[name=count]").last.evaluate(
            """(box) => {
                for (let count = 1; count <= 200; count++) {
                    box.value = count;
                    box.dispatchEvent(new Event("input", { bubbles: true }));
                }
            }"""
        )
        expect(figure).to_contain_text("200 red, counted exactly")
        assert list_requests() == [1, 200]


@pytest.fixture
def stepper(open_page):
    """An unedited explorer, on a page whose clock says that every response is fast."""
    page = open_page("playground")
    page.evaluate("() => void (performance.now = () => 0)")
    figure = find_explorer(page, "quantifier_model")
    click_button(figure, "Reset")
    yield figure
    page.evaluate("delete performance.now")


def press_slider_key(figure, name, key):
    figure.locator(f"[type=range][name={name}]").press(key)
    browser_helpers.wait_until_idle(figure.page)


def test_a_sliders_next_step_is_requested_once_and_drawn_as_a_fresh_one(stepper):
    with record_requests(stepper.page, "weber") as list_requests:
        set_control(stepper, "weber", 0.5)  # a jump, which is not repeated
        for _ in range(3):
            press_slider_key(stepper, "weber", "ArrowRight")
        assert list_requests() == [0.5, 0.51, 0.52, 0.53, 0.54]
    prefetched = get_chart_marks(stepper)
    click_button(stepper, "Show numbers")  # a request that was not prefetched
    assert get_chart_marks(stepper) == prefetched
    click_button(stepper, "Show numbers")


def test_a_prefetched_figure_is_not_used_after_an_edit_above(stepper):
    page = stepper.page
    for key in ["Home", "ArrowRight"]:
        press_slider_key(stepper, "count", key)
    setup = append_source(page, "setup", "charts.bars = lambda *_, **__: 'Edited above'")
    run_focused_cell(setup)
    with record_requests(page, "count") as list_requests:
        press_slider_key(stepper, "count", "ArrowRight")
        assert list_requests()[0] == 2
    expect(stepper).to_contain_text("Edited above")
    click_button(setup, "Reset code")


def test_a_readers_own_function_gets_only_the_values_that_they_set(stepper):
    source = "seen = []\nexplore(lambda n: str(seen.append(n) or seen[-3:]), n=controls.count(5))"
    figure = run_source(stepper.page, "free-cell", source).locator(".rsa-explorer")
    for key in ["ArrowRight", "ArrowRight", "ArrowLeft"]:
        press_slider_key(figure, "n", key)
    expect(figure.locator(".rsa-view")).to_have_text("[6, 7, 6]")


def test_a_link_carries_the_settings(visit):
    page = visit(CHAPTER_4)
    figure = find_explorer(page, "focal_range")
    start = get_visible_bounds(figure)
    set_control(figure, "word", "almost all")
    set_control(figure, "weber", 0.15)
    figure.get_by_label("bounds of").select_option("almost all")
    set_control(figure, "bounds.almost all.lower", 390)
    click_button(figure, "Link")
    link, drawn = figure.locator(".rsa-link input").input_value(), get_chart_marks(figure)
    page.goto(link.replace("#", "&utm_source=x&alpha=99#"))
    browser_helpers.wait_until_ready(page)
    expect(figure.locator("[name=weber]").first).to_have_value("0.15")
    expect(figure.get_by_role("alert")).to_contain_text("alpha=99 was not applied")
    assert get_chart_marks(figure) == drawn
    assert get_visible_bounds(figure) == ("almost all", "almost all")
    click_button(figure, "Reset")
    assert get_visible_bounds(figure) == start


def test_a_link_opens_and_names_each_setting_that_it_cannot_apply(open_explorer):
    figure = open_explorer(CHAPTER_4, "focal_range")
    click_button(figure, "Link")
    for query, reason in [
        ("weber=7", "weber=7 was not applied. Weber fraction w must be"),
        ("alpha=nan", "alpha must be"),
        ("alpha=__import__('js')", "alpha must be"),
        ("word=<img src=x>", "not '<img src=x>'"),
        ("source=print(1)", "no control called 'source'"),
    ]:
        paste_link(figure, f"?explorer=focal_range&bounds.few.upper=60&{query}")
        expect(figure.locator('[name="bounds.few.upper"]').first).to_have_value("60")
        expect(figure.get_by_role("alert")).to_contain_text(reason)
        expect(figure.locator("[name=weber]").first).to_have_value("0.4")
        assert figure.locator("img").count() == 0


def paste_link(figure, link):
    figure.locator(".rsa-link input").fill(link)
    figure.page.keyboard.press("Enter")
    browser_helpers.wait_until_idle(figure.page)


def get_visible_bounds(figure):
    """Return the quantifier in the "bounds of" menu, and the one whose sliders are visible."""
    shown = figure.locator("[data-member]:visible").get_attribute("data-member")
    return figure.get_by_label("bounds of").input_value(), shown


def test_back_keeps_the_controls_with_their_figure(history_tab, site):
    state = """(() => {
        const root = document.querySelector("[data-name=focal_range][aria-busy=false]");
        return document.querySelector("[data-settled]") && root && [
            Boolean(window.stayed),
            root.querySelector(".rsa-group select").value,
            root.querySelector("[data-member]:not([hidden])").dataset.member,
            ...[...root.querySelectorAll(".rsa-controls [name]")].map((input) => input.value),
            root.querySelector(".rsa-chart").ariaLabel,
        ];
    })()"""
    page = history_tab
    page.goto(f"{site}/{CHAPTER_4}.html?explorer=focal_range&weber=0.2")
    figure = find_explorer(browser_helpers.wait_until_ready(page), "focal_range")
    figure.get_by_label("bounds of").select_option("most")
    set_control(figure, "word", "most")
    set_control(figure, "bounds.most.lower", 300)
    _, *left = page.evaluate(f"window.stayed = true; {state}")
    assert left[:2] == ["most", "most"]
    page.goto(f"{site}/../search.html")
    assert browser_helpers.BackNavigation(page).wait_for(state) == [page.is_cached, *left]


def test_a_preset_changes_only_what_it_names_and_is_pressed_while_it_applies(open_page):
    page = open_page("playground")
    figure = find_explorer(page, "class_model")
    jockey = figure.get_by_role("button", name="jockey")
    set_control(figure, "listener", "literal")
    click_button(figure, "jockey")
    expect(figure.locator("[name=listener]")).to_have_value("literal")
    expect(figure.locator(".rsa-presets [aria-pressed=true]")).to_have_text("jockey")
    set_control(figure, "alpha", 5)
    expect(jockey).to_have_attribute("aria-pressed", "true")
    set_control(figure, "mean", 1)
    expect(jockey).to_have_attribute("aria-pressed", "false")

    figure = find_explorer(page, "quantifier_model")
    save_item(page, "result/weber", 0.153)
    set_control(figure, "count", 216)
    click_button(figure, "Use my Weber fraction")
    expect(figure.locator("[name=count]").first).to_have_value("216")
    expect(figure.locator("[name=weber]").last).to_have_value("0.153")
    expect(figure.locator("[aria-pressed=true]")).to_have_text("Use my Weber fraction")
    expect(figure.get_by_role("alert")).to_be_empty()
    save_item(page, "result/weber", 1.52)
    click_button(figure, "Use my Weber fraction")
    expect(figure.get_by_role("alert")).to_contain_text("1.52, but this control runs from 0 to 1")


def test_a_readers_own_explorers(open_page):
    page = open_page("playground")
    run_source(page, "free-cell", CUSTOM_EXPLORERS)
    first, second = find_explorer(page, "first"), find_explorer(page, "second")
    expect(first).to_contain_text("10 b 1.5 False")
    shaded = second.locator("image").evaluate("(image) => image.href.baseVal")
    for name in ["rate", "letter"]:
        first.locator(f"[name={name}]").first.press("ArrowRight")
    set_control(first, "shift", -2.25)
    first.get_by_role("checkbox").check()
    expect(first).to_contain_text("100 c -2.25 True")
    expect(first.locator(".rsa-chart")).to_contain_text("group")  # the legend's title
    browser_helpers.wait_until_idle(page)
    expect(second.locator("[name=shift]")).to_have_value("-2.25")
    expect(second.get_by_role("img", name="highest at x -2.25")).to_be_visible()
    assert second.locator("image").evaluate("(image) => image.href.baseVal") != shaded

    click_button(second, "Link")
    link = second.locator(".rsa-link input").input_value()
    click_button(second, "Reset")
    expect(first).to_contain_text("100 c 1.5 True")
    paste_link(second, "?explorer=second&shift=3")  # made with the book's own code
    expect(second.get_by_role("alert")).to_contain_text("You have edited")
    expect(first).to_contain_text("100 c 3.0 True")
    paste_link(second, link)
    expect(second.locator("[name=shift]")).to_have_value("-2.25")


def get_svg_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_an_explorers_chart_is_saved_at_its_current_settings(open_explorer):
    figure = open_explorer(CHAPTER_4, "two_speakers")
    set_control(figure, "count", 200)
    panel = figure.locator(".rsa-panel").first
    title = panel.locator(".rsa-title").inner_text()
    name, svg = download_chart(panel, "SVG")
    assert name.startswith("200-red") and name.endswith(".svg") and title in get_svg_texts(svg)
    assert b'fill="#fff"' in svg and b'color="#111"' in svg
    width = float(ElementTree.fromstring(svg).get("width"))
    assert struct.unpack(">I", download_chart(panel, "PNG")[1][16:20]) == (3 * width,)
    row_texts = get_svg_texts(download_chart(panel, "Row as SVG")[1])
    assert set(figure.locator(".rsa-title").all_inner_texts()) <= set(row_texts)
    _, *rows = csv.reader(io.StringIO(download_chart(panel, "CSV")[1].decode("utf-8-sig")))
    expected = quantifiers.model(weber=0).speaker.given(200)
    assert {word: float(p) for word, p in rows} == pytest.approx(dict(expected.items()), rel=1e-9)


def test_a_cells_charts_are_saved_with_their_legends_and_numbers(open_page):
    source = (
        "import altair as alt\n"
        "t = quantifiers.model().speaker\n"
        "own = alt.Chart(t).mark_line().encode(x='count', y='probability', color='word')\n"
        "charts.row(charts.lines([0, 1], {'=a': [0, 1], '<b>': [1, 0.5]}, 'Mine'), own)"
    )
    panels = run_source(open_page("playground"), "free-cell", source).locator(".rsa-panel")
    assert {"Mine", "=a", "<b>"} <= set(get_svg_texts(download_chart(panels.first, "SVG")[1]))
    assert download_chart(panels.first, "CSV") == (
        "mine.csv",
        "\ufeffx,'=a,<b>\n0,0,1\n1,1,0.5\n".encode(),
    )
    assert "almost all" in get_svg_texts(download_chart(panels.last, "SVG")[1])
    assert download_chart(panels.last, "CSV")[1].count(b"\n") == 1 + 433 * 16


def test_a_slider_moved_before_the_scripts_load_keeps_its_value(tab, site):
    held_routes = []
    tab.route("**/explorer.js", lambda route: held_routes.append(route))
    tab.goto(
        f"{site}/{CHAPTER_4}.html?explorer=two_speakers&count=100&weber=0.2",
        wait_until="domcontentloaded",
    )
    figure = find_explorer(tab, "two_speakers")
    figure.locator("[name=count]").first.press("Home")
    assert browser_helpers.wait_until(lambda: tab.title() and held_routes)
    held_routes[0].continue_()
    browser_helpers.wait_until_ready(tab)
    expect(figure).to_contain_text("0 red, counted exactly")
    expect(figure.locator("[name=count]").last).to_have_value("0")
    expect(figure.locator("[name=weber]").last).to_have_value("0.2")
