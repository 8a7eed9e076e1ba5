import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from okstra_core import report

NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not program:
        pytest.fail("Install Chromium, or set CHROMIUM to its path.", pytrace=False)
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=offline)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a record or a file. The test fails on any console message or other request."""
    contexts, complaints = [], []

    def opened(source, fragment="", width=1280, **options):
        path = source
        if isinstance(source, dict):
            path = tmp_path / f"report-{len(contexts)}.html"
            path.write_text(report.render_html(source), encoding="utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda asked: complaints.extend({asked.url} - {path.as_uri()}))
        page.goto(path.as_uri() + fragment)
        return page

    opened.complaints = complaints
    yield opened
    for context in contexts:
        context.close()
    assert complaints == []
