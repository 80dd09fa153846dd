import re

import sirt_widgets as sw
from browser.pages import Tab
from fitted_models import awkward


def test_the_report_shows_offline_fits_a_narrow_screen_and_prints(browser, tmp_path):
    sw.report(awkward(), tmp_path / "report.html", progress=False)
    tab, requests = Tab(browser), []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.page.goto((tmp_path / "report.html").as_uri())
    assert tab.page.get_by_role("img").and_(tab.page.locator(".chart")).count() == 6
    for width in (1000, 600, 375):
        tab.page.set_viewport_size({"width": width, "height": 900})
        boxes = [plot.bounding_box() for plot in tab.page.locator(".plot").all()]
        assert min(min(box["width"], box["height"]) for box in boxes) > 50
        assert tab.page.evaluate("document.documentElement.scrollWidth") == width
    pages = re.findall(rb"/Type /Page\b", tab.page.pdf(format="A4"))
    assert 4 <= len(pages) <= 9
    assert all(url.startswith(("file:", "data:")) for url in requests)
    tab.page.close()
    tab.check_console()
