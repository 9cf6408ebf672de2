"""The site in a real browser, from files and with the network off."""

import shutil
from pathlib import Path

import pytest
from made_traces import CYCLES, id_of, tecpatl, write_hostile_traces, write_run

pytestmark = pytest.mark.browser

PHONE, DESKTOP = 360, 1280


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs Chromium: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # No name resolves, so the browser's own background requests go nowhere either.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def page(browser):
    """Fails its test on any complaint in the console, dialog, or request that is not for a file."""
    trouble = []
    with browser.new_context(offline=True, viewport={"width": PHONE, "height": 740}) as context:
        page = context.new_page()
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, trouble.append)
        page.on("request", lambda r: r.url.startswith("file:") or trouble.append(r.url))
        yield page
    assert trouble == []


def visit(page, name):
    page.goto(Path("_site", name).resolve().as_uri())


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_no_page_is_wider_than_the_screen_or_runs_what_a_model_wrote(traces, page, width):
    write_hostile_traces(traces)
    tecpatl("report")
    page.set_viewport_size({"width": width, "height": 740})
    for name in (path.relative_to("_site") for path in Path("_site").rglob("*.html")):
        visit(page, name)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert page.title().endswith(" · Tecpatl")


def test_a_reader_gets_from_the_grid_to_the_failing_cycle_on_a_phone(traces, page):
    rows = [CYCLES["rows"][0] | {"cycle": n} for n in range(7)] + [CYCLES["rows"][1]]
    test = {"name": "holds", "passed": False, "table": CYCLES | {"rows": rows}}
    write_run(
        traces, "sim pass", each={"gates": ({"name": "sim", "status": "fail", "tests": [test]},)}
    )
    tecpatl("report")
    visit(page, "index.html")
    page.click("#grid td a")
    page.click(".runs a")
    screen, fault = (page.locator(part).first.bounding_box() for part in (".screen", ".fault"))
    assert page.locator(".screen svg").first.bounding_box()["width"] > screen["width"]
    assert screen["x"] <= fault["x"] <= screen["x"] + screen["width"] - fault["width"] + 1
    name, lane = (page.locator(part).first.bounding_box() for part in ("li.wrong", "g.wrong"))
    assert name["y"] < lane["y"] + lane["height"] / 2 < name["y"] + name["height"]
    assert page.locator("#attempt-2 .line.added").is_visible()


def test_the_colours_follow_the_readers_scheme(traces, page):
    path = write_run(traces, "pass")
    tecpatl("report")
    visit(page, f"runs/{id_of(path)}.html")
    for scheme, paper in [("light", "rgb(247, 245, 240)"), ("dark", "rgb(17, 21, 23)")]:
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper


def test_a_reader_finds_one_model_s_failures_of_a_class_among_several_models(traces, page):
    for model in ("small", "medium", "large"):
        write_run(traces, "sim sim pass", model=model)
    tecpatl("report")
    visit(page, "index.html")
    assert page.locator(".leaders a").bounding_box()["y"] < 740
    page.click("#repairs a")
    page.fill(".search input", "MEDIUM repaired")
    assert page.locator(".search output").inner_text() == "1 of 6"
    page.click(".runs li:visible a")
    assert page.url.endswith("#attempt-2") and "medium" in page.title()
