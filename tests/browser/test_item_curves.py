import pytest

import sirt_widgets as sw
from browser.pages import expect
from fitted_models import AWKWARD, awkward, long_worded, phq9


def slider(tab, name):
    return tab.page.get_by_role("slider", name=name, exact=True)


def test_drags_reach_python_and_both_views_follow(lab):
    page = lab.run("widget = sw.ItemCurves(); widget", "widget")
    expect(page.locator(".sirt")).to_have_count(2)
    lab.drag(slider(lab, "Difficulty").first, right=60)
    lab.wait_for("widget.items[0]['difficulty'][0] > 1")
    lab.drag(slider(lab, "Discrimination, on the curve").first, down=-40)
    lab.wait_for("widget.items[0]['discrimination'] > 2")
    difficulty = lab.evaluate("widget.items[0]['difficulty'][0]")
    expect(slider(lab, "Difficulty").last).to_have_attribute("aria-valuetext", f"{difficulty:.2f}")

    lab.execute("widget.items = [{'guessing': 0.25}]")
    expect(slider(lab, "Guessing").first).to_have_value("0.25")
    lab.execute("widget.close()")
    expect(page.locator(".sirt")).to_have_count(0)


def test_keys_move_a_handle_and_are_not_jupyterlabs_shortcuts(lab):
    page = lab.run("widget = sw.ItemCurves(); widget", "1")
    slider(lab, "Difficulty, on the curve").click()
    for key in ["d", "d", "a", "ArrowUp", "Shift+ArrowRight"]:
        page.keyboard.press(key)
    lab.wait_for("widget.items[0]['difficulty']", [0.55])
    expect(page.locator(".jp-Cell")).to_have_count(2)
    lab.set_dark(True)
    expect(lab.widget).to_have_attribute("data-theme", "dark")
    lab.check_accessibility()


def test_the_toy_works_with_no_kernel(exported):
    tab = exported(sw.ItemCurves(), width=600)
    expect(tab.widget).to_contain_text("is right 50% of the time; at 1.00 it is 82%")
    tab.page.get_by_role("button", name="Add an item").click()
    tab.page.get_by_role("radio", name="2PL").press("ArrowRight")
    expect(tab.page.locator(".sirt-equation")).to_have_text(
        "P =0.20 +1 − 0.201 + exp(−1.50(θ − 1.50))"
    )
    tab.page.get_by_role("radio", name="Graded").click()
    tab.page.get_by_role("combobox", name="Answers").select_option("5")
    expect(tab.page.locator(".sirt-handle")).to_have_count(5)
    tab.check_accessibility()
    tab.page.get_by_role("button", name="Remove").click()
    expect(tab.widget).not_to_contain_text("Item 2")


def test_a_moved_curve_fits_worse_until_it_is_reset(exported):
    tab = exported(sw.ItemCurves(phq9()), dark=True)
    tab.page.get_by_role("button", name="Next question").click()
    expect(tab.page.locator(".sirt-title")).to_have_text(phq9().questions_[1].text)
    assert tab.page.locator(".sirt-main circle").count() > 20
    tab.drag(tab.page.get_by_role("slider", name="Threshold 1"), right=-80)
    expect(tab.widget).to_contain_text("fits the answers much worse")
    tab.check_accessibility()
    tab.page.get_by_role("button", name="Reset", exact=True).click()
    expect(tab.widget).to_contain_text("tells most about people near")


@pytest.mark.parametrize("n_items", [2, 430])
def test_any_number_of_long_questions_fits_a_narrow_page(exported, n_items):
    tab = exported(sw.ItemCurves(long_worded(n_items)), width=600)
    if n_items > 2:
        tab.page.get_by_role("searchbox").fill("statement 430")
    else:
        tab.page.get_by_role("button", name="Previous question").click()
    expect(tab.page.locator(".sirt-title")).to_contain_text(f"Statement {n_items}:")
    tab.check_width()


def test_wording_is_text_and_a_set_aside_item_is_explained(exported):
    tab = exported(sw.ItemCurves(awkward()))
    expect(tab.page.locator(".sirt-title")).to_have_text(AWKWARD)
    tab.page.get_by_role("combobox", name="Question").select_option("constant")
    expect(tab.widget).to_contain_text("has no curve")
