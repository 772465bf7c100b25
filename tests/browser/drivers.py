"""Chromium and Firefox behind the same few calls, on a page that is no secure context.

Playwright drives only its own build of Firefox, so the system's is driven by Selenium.
"""

import shutil
from contextlib import contextmanager

import pytest

# Each browser is told that this is 127.0.0.1, which by its own name would count as secure.
HOST = "study.test"
PATIENCE = 60  # Seconds. Only a failing test waits this long.
UNTIL = """const until = async (done) => {
  const end = performance.now() + PATIENCE_MS;
  while (!done()) {
    if (performance.now() > end) throw new Error(`never true: ${done}`);
    await new Promise(requestAnimationFrame);
  }
};""".replace("PATIENCE_MS", str(1000 * PATIENCE))


class Driver:
    """`run(body)` runs the body of an async function in the page, which may `await until(condition)`."""

    def __init__(self, goto, evaluate, click):
        self._goto, self._evaluate, self._click = goto, evaluate, click

    def open(self, port):
        self._goto(f"http://{HOST}:{port}/")

    def run(self, body):
        return self._evaluate(f"(async () => {{ {UNTIL} {body} }})()")

    def wait_for(self, selector):
        self.run(f"await until(() => document.querySelector({selector!r})?.checkVisibility());")

    def click(self, selector):
        self.wait_for(selector)
        self.run(
            f"""const element = document.querySelector({selector!r});
            element.scrollIntoView({{block: "nearest"}});
            const {{x, y, width, height}} = element.getBoundingClientRect();
            await until(() => element.contains(document.elementFromPoint(x + width / 2, y + height / 2)));"""
        )
        self._click(selector)


def launch_chromium(playwright):
    """The headless shell takes half the time. With neither on the PATH, Playwright looks for its own."""
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"),
        args=["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules=MAP {HOST} 127.0.0.1"],
    )


@contextmanager
def chromium(browser, first_script=""):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.add_init_script(first_script)
        page.set_default_timeout(1000 * PATIENCE)
        yield Driver(page.goto, page.evaluate, page.click)


@contextmanager
def firefox():
    from selenium import webdriver

    program, geckodriver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and geckodriver):
        pytest.skip("Firefox and geckodriver are not both on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    for argument in ("-headless", "--width=1366", "--height=850"):
        options.add_argument(argument)
    options.set_preference("network.dns.localDomains", HOST)
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as browser:
        browser.set_script_timeout(2 * PATIENCE)
        yield Driver(
            browser.get,
            lambda script: browser.execute_script(f"return {script}"),
            lambda selector: browser.find_element("css selector", selector).click(),
        )
