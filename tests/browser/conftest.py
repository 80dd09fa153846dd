import pytest

from browser.lab import jupyterlab
from browser.pages import ExportedPage, chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def running_lab(browser, tmp_path_factory):
    with jupyterlab(browser, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(running_lab):
    """JupyterLab with `sw` imported. Any console error fails the test."""
    yield running_lab
    running_lab.reset()
    running_lab.check_console()


@pytest.fixture
def exported(browser, tmp_path):
    """`exported(widget, width=, dark=, include_people=)` opens its page with no network."""
    tabs = []

    def open_page(widget, **options):
        tabs.append(ExportedPage(browser, widget, tmp_path / f"{len(tabs)}.html", **options))
        return tabs[-1]

    yield open_page
    for tab in tabs:
        tab.page.close()
    for tab in tabs:
        tab.check_console()
