import sirt_widgets as sw
from browser.pages import expect
from fitted_models import AWKWARD, awkward, long_worded, without_people


def test_clicks_and_keys_change_the_prediction_in_python_and_on_the_page(lab):
    page = lab.run("""
        model = sw.SupervisedIRT().fit(sw.datasets.load("phq9"))
        inspector = sw.NeighborInspector(model)
        inspector
    """)
    page.get_by_label("Person", exact=True).fill("11")
    page.keyboard.press("Enter")
    expect(lab.widget).to_contain_text("12 of 5,055")
    page.get_by_role("button", name="Next person").click()
    lab.wait_for("inspector.row", 12)

    page.get_by_role("button", name="New questionnaire").click()
    expect(lab.widget).to_contain_text("No answers yet")
    page.get_by_role("radio", name="Nearly every day").nth(1).click()
    for key in ["ArrowDown", "ArrowRight"]:
        page.keyboard.press(key)
    first, second = lab.evaluate("[question.name for question in model.questions_[1:3]]")
    answers = {first: "Nearly every day", second: "Several days"}
    lab.wait_for("[inspector.answers, inspector.selection]", [answers, [second]])
    chance = lab.evaluate("inspector.prediction()['probability']")
    expect(lab.widget).to_contain_text(f"{chance:.0%} chance of “Takes medication”")
    page.keyboard.press("Delete")
    lab.wait_for("list(inspector.answers)", [first])

    page.get_by_role("slider", name="Neighbors").fill("20")
    page.get_by_role("radio", name="Divergence").click()
    lab.wait_for("[len(inspector.neighbors()), inspector.metric]", [20, "kl"])
    tied = lab.evaluate("inspector.neighbors()['tied'].iloc[-1]")
    expect(lab.widget).to_contain_text(f"{tied:,} people tie")
    page.get_by_role("button", name="Farther").click()
    page.get_by_role("button", name="Neighbor 10:").click()
    label = lab.evaluate("inspector.neighbors()['neighbor'][10]")
    expect(lab.widget).to_contain_text(f"Neighbor 10 is person {label}:")
    lab.check_accessibility()


def test_430_questions_scroll_to_the_selection_and_are_searched(exported):
    model = long_worded(430)
    tab = exported(sw.NeighborInspector(model, selection=model.questions_[400].name), width=600)
    expect(tab.widget).to_contain_text("A made-up example")
    tab.check_width()
    table = tab.page.locator(".sirt-questionnaire")
    table.scroll_into_view_if_needed()
    expect(table.locator("[aria-current=true]")).to_be_in_viewport()
    tab.page.get_by_role("searchbox").fill("statement 429")
    expect(table.locator("tbody tr:visible")).to_have_count(1)


def test_wording_is_text_and_a_lack_of_people_is_explained(exported):
    tab = exported(sw.NeighborInspector(awkward()), dark=True)
    expect(tab.page.locator(".sirt-questionnaire .sirt-two-lines").first).to_have_text(AWKWARD)
    tab.check_accessibility()
    tab = exported(
        sw.NeighborInspector(without_people(), answers={"sleep": 2}), include_people=True
    )
    expect(tab.widget).to_contain_text("saved without people’s answers")
    expect(tab.widget).to_contain_text("Rule: Scorecard")
