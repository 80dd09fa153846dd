import pytest
import traitlets

import sirt_widgets as sw
from browser.pages import expect
from growth_models import known_model


def private_viewer(people=12, **settings):
    model = known_model()
    panel = sw.simulate_panel(model, people, 4, seed=5).panel
    panel = panel.assign(person="pupil-" + panel["person"].astype(str))
    panel.loc[3, "q0"] = 7.654
    return sw.TrajectoryViewer(model, panel, person="pupil-1", **settings)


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
    tab = exported(private_viewer(), width=600, dark=True)
    expect(tab.widget).to_contain_text("This person is made up")
    tab.widget.get_by_label("Forecast under").select_option("drill")
    # 0.3 (1 + 0.75 + 0.75 ** 2)
    expect(tab.widget).to_contain_text("+0.69 against “none”")
    tab.widget.locator(".sirt-plot > svg").click(position={"x": 70, "y": 100})
    expect(tab.widget).to_contain_text("At wave 0, algebra")
    tab.check_accessibility()


def test_people_leave_only_when_asked():
    viewer = private_viewer(people=3)
    group_mean = str(viewer._group["mean"][0][1])
    for secret in ("pupil-1", "7.654", group_mean):
        assert secret not in viewer.to_html()
        assert secret in viewer.to_html(include_people=True)
    assert viewer.figure().axes[0].get_title("left").startswith("A made-up person")
    assert "pupil-1" in viewer.figure(include_people=True).axes[0].get_title("left")
    with pytest.raises(traitlets.TraitError, match="algebra and geometry"):
        viewer.skill = "music"


def test_an_items_answers_have_the_same_decimals_and_a_true_minus():
    model = known_model()
    panel = sw.simulate_panel(model, 1, 3).panel.assign(q0=[-1.5, 0.25, 2.0])
    answers = sw.TrajectoryViewer(model, panel).wait()._path["answers"]
    assert [wave[0] for wave in answers] == ["−1.50", "0.25", "2.00"]
