"""The HTML report, in a real browser."""

from pathlib import Path

import pytest
from support import EXAMPLES, RIGHT, cli, need, write

SEED = "918273645"
MARKUP = "<img src=x onerror=alert(1)>"
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # here, so that only one xdist worker pays for the import

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        page, troubles = context.new_page(), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.endswith(".html") or troubles.append(request.url))
        yield page
    assert not troubles


def grade(problem, group):
    write("lab.toml", f"problem = '{problem}'\nseed = {SEED}\n[[group]]\nname = '{MARKUP}'\npoints = 10\n{group}")
    cli("grade", "lab.toml", "class", "--out=out", "--no-sandbox", status=0)
    return Path("out/index.html").absolute().as_uri()


def test_the_class_page_sorts_plots_and_links_to_private_pages(page):
    write("class/zed #1.py", RIGHT.read_text())
    write("class/wins.py", (EXAMPLES / "wrong/sort_by_wins.py").read_text())
    write(f"class/{MARKUP}.py", f"import sys; print('{MARKUP}\\x1b[2J', file=sys.stderr); print('{MARKUP}')")
    page.goto(grade("tournament", "family = 'regular'\nn = [3, 5, 50]"))

    def order():
        return page.locator("#students tbody td:first-child").all_inner_texts()

    assert order() == [MARKUP, "wins", "zed #1"]
    page.get_by_role("button", name="Score").dblclick()
    assert order()[0] == "zed #1"
    assert page.locator("polyline.reference, polyline.lower").count() == 4  # two lines and their legend
    assert page.locator("circle.dot title", has_text="zed #1").count() == 3

    for student, shown in [(MARKUP, f"{MARKUP}\\x1b[2J"), ("wins", "just before"), ("zed #1", "10 of 10 points")]:
        page.get_by_role("link", name=student).click()
        assert shown in page.inner_text("body")
        assert page.locator("img, a").count() == 0
        assert not any(secret in page.content() for secret in {SEED, "wins", "zed #1", str(Path.cwd())} - {student})
        if student == "wins":
            assert page.locator("details[open] line.arrow.wrong").count() > 0
        page.go_back()


def test_a_matrix_is_pictured_with_the_better_choice(page):
    write("class/greedy.py", (EXAMPLES / "wrong/greedy_ornaments.py").read_text())
    page.goto(grade("ornaments", "family = 'trap'\nn = 2\ncases = 8\nbatch = true\ntime_limit = 5"))
    page.get_by_role("link", name="greedy").click()
    assert [page.locator(f"details[open] td.{mark}").count() for mark in ("given", "better")] == [2, 2]
