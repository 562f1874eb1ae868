"""Headless Chromium, driven by Selenium."""

import os

import pytest
from harness import PATIENCE_S, SANITIZED, need
from skips import not_applicable

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars"]


class Browser:
    def __init__(self, profile, *flags):
        webdriver = pytest.importorskip("selenium.webdriver")
        from selenium.webdriver.chrome.service import Service

        options = webdriver.ChromeOptions()
        options.binary_location = need("chromium")
        for flag in [*FLAGS, *flags, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(need("chromedriver")), options=options)
        self.driver.set_page_load_timeout(PATIENCE_S)

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def open(self, path, width=1100, scheme="light", media="screen", script=True):
        """Loads a page, which must do so without a complaint on the console."""
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=1400, deviceScaleFactor=1, mobile=False)
        self.command("Emulation.setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.command("Emulation.setScriptExecutionDisabled", value=not script)
        self.driver.get(path.as_uri())
        assert self.console() == []

    def console(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def ask(self, expression):
        """The value of a JavaScript expression, in which all(selector) gives a list of elements."""
        return self.driver.execute_script(f"const all = s => [...document.querySelectorAll(s)]; return {expression}")

    def texts(self, selector):
        return self.ask(f"all({selector!r}).map(element => element.innerText ?? element.textContent)")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def point(self, selector, share=0.5):
        """Moves the pointer to a share of an element's width."""
        box = self.ask(f"(e => (e.scrollIntoView(), e.getBoundingClientRect()))(all({selector!r})[0])")
        self.command("Input.dispatchMouseEvent", type="mouseMoved",
                     x=box["x"] + share * box["width"], y=box["y"] + box["height"] / 2)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if SANITIZED:
        not_applicable("the plain build's pages are the same")
    instance = Browser(tmp_path_factory.mktemp("chromium"))
    yield instance
    instance.driver.quit()
