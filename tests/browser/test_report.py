import re

import sirt_widgets as sw
from browser.pages import Tab
from fitted_models import awkward


def test_the_report_shows_offline_fits_a_narrow_screen_and_prints(browser, tmp_path):
    sw.report(awkward(), tmp_path / "report.html", progress=False)
    tab, requests = Tab(browser), []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.page.set_viewport_size({"width": 600, "height": 900})
    tab.page.goto((tmp_path / "report.html").as_uri())
    widths = tab.page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 6 and min(widths) > 0
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 600
    pages = re.findall(rb"/Type /Page\b", tab.page.pdf(format="A4"))
    assert 4 <= len(pages) <= 9
    assert all(url.startswith(("file:", "data:")) for url in requests)
    tab.page.close()
    tab.check_console()
