import pytest
import traitlets

import sirt_widgets as sw
from growth_models import known_model


def test_people_leave_only_when_asked():
    model = known_model()
    panel = sw.simulate_panel(model, 3, 4, seed=5).panel
    panel = panel.assign(person="pupil-" + panel["person"].astype(str))
    panel.loc[3, "q0"] = 7.654
    viewer = sw.TrajectoryViewer(model, panel, person="pupil-1")
    group_mean = str(viewer._group["mean"][0][1])
    for secret in ("pupil-1", "7.654", group_mean):
        assert secret not in viewer.to_html()
        assert secret in viewer.to_html(include_people=True)
    assert viewer.figure().axes[0].get_title("left").startswith("A made-up person")
    assert "pupil-1" in viewer.figure(include_people=True).axes[0].get_title("left")


def test_an_unknown_skill_is_refused_with_the_known_ones():
    model = known_model()
    viewer = sw.TrajectoryViewer(model, sw.simulate_panel(model, 1, 3).panel)
    with pytest.raises(traitlets.TraitError, match="algebra and geometry"):
        viewer.skill = "music"


def test_an_items_answers_have_the_same_decimals_and_a_true_minus():
    model = known_model()
    panel = sw.simulate_panel(model, 1, 3).panel.assign(q0=[-1.5, 0.25, 2.0])
    answers = sw.TrajectoryViewer(model, panel).wait()._path["answers"]
    assert [wave[0] for wave in answers] == ["−1.50", "0.25", "2.00"]
