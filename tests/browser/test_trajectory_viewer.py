import sirt_widgets as sw
from browser.pages import expect
from growth_models import known_model


def test_choices_flow_both_ways(lab):
    page = lab.run(
        """
        model = sw.GrowthModel.from_parameters(
            [[1.0], [0.8]], 0.5, 0.8, 0.0, 0.2, action_effects={"tutor": 0.5}
        )
        panel = sw.simulate_panel(model, 20, 4).panel
        viewer = sw.TrajectoryViewer(model, panel)
        viewer
        """
    )
    widget = page.locator(".sirt-trajectory-viewer")
    page.get_by_role("button", name="Next person").click()
    lab.wait_for("viewer.person", 2)
    widget.get_by_label("Forecast under").select_option("tutor")
    lab.wait_for("viewer.forecast_action", "tutor")
    expected = lab.evaluate("float(model.forecast(panel, 2, 'tutor', 3)['mean'].iloc[-1])")
    expect(widget).to_contain_text(f"expected to be {expected:.2f}".replace("-", "−"))
    lab.execute("viewer.person = 7")
    expect(widget).to_contain_text("Person 7:")
    widget.get_by_label("Person", exact=True).fill("99")
    page.keyboard.press("Enter")
    expect(widget).to_contain_text("There is no person '99'")


def test_a_page_stays_live_with_a_made_up_person(exported):
    model = known_model()
    panel = sw.simulate_panel(model, 12, 4, seed=5).panel
    tab = exported(sw.TrajectoryViewer(model, panel), width=600, dark=True)
    expect(tab.widget).to_contain_text("This person is made up")
    tab.widget.get_by_label("Forecast under").select_option("drill")
    # 0.3 (1 + 0.75 + 0.75 ** 2)
    expect(tab.widget).to_contain_text("+0.69 against “none”")
    tab.widget.locator(".sirt-plot > svg").click(position={"x": 70, "y": 100})
    expect(tab.widget).to_contain_text("At wave 0, algebra")
    tab.check_accessibility()
