from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.drivers import launch_chromium
from tests.browser.painted import paint_study
from tests.browser.participant import LAPTOP, Participant
from tests.server.serving import served_here

PATIENCE_MS = 60_000  # Only a failing test waits this long.
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """served(settings, cards=3): a real server of a painted study, shared by all who ask for the same."""
    servers = {}
    with ExitStack() as running:

        def serve(settings="", **options):
            key = repr((settings, options))
            if key not in servers:
                folder = paint_study(tmp_path_factory.mktemp("study"), settings, **options)
                servers[key] = running.enter_context(served_here(folder))
            return servers[key]

        yield serve


@pytest.fixture
def visit(browser):
    """visit(url, device): someone in a browser of their own. No script may fail or be blocked meanwhile."""
    visitors = []

    def open_page(url, device=LAPTOP):
        page = browser.new_context(**device).new_page()
        page.context.set_default_timeout(PATIENCE_MS)
        visitors.append(Participant(page))
        page.goto(url)
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [complaint for visitor in visitors for complaint in visitor.complaints] == []
