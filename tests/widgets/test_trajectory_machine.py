from functools import cache

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

import sirt_widgets as sw
from growth_models import known_model
from widget_machine import WidgetMachine, assert_same

MONTHS = [202311, 202312, 202401, 202402]


@cache
def study(kind):
    """Given parameters with no action, or a fit to months, gaps and blanks for going without."""
    if kind == "given":
        model = known_model("mixed", n_items=4, action_effects=None)
        return model, sw.simulate_panel(model, 4, 4, missed_waves=0.4).panel
    truth = known_model(n_items=6)
    panel = sw.simulate_panel(truth, 60, 4, missing=0.2, missed_waves=0.3).panel
    panel = panel.replace({"action": {"none": None}}).assign(wave=np.take(MONTHS, panel["wave"]))
    return sw.GrowthModel(truth.q).fit(panel, "action"), panel


class TrajectoryMachine(WidgetMachine):
    check_every = 3

    @initialize(kind=st.sampled_from(["fitted", "given"]))
    def start(self, kind):
        model, panel = study(kind)
        self.open("widget = sw.TrajectoryViewer(model, panel.copy())", model=model, panel=panel)

    def numbers(self, widget):
        return widget.settings()

    def check_exports(self):
        """The figure and the screen both show the model's own track and forecast."""
        widget, shown = self.widget, self.screen()["root"]
        about, path, model = shown["_about"], shown["_path"], widget.model
        person, skill = int(path["person"]), widget.skill or about["skills"][0]
        rows = widget.panel[widget.panel["person"] == person]
        track = model.track(rows, smooth=widget.smooth).mean[skill]
        table = model.forecast(widget.panel, person, widget.forecast_action, widget.horizon)
        forecast = table["mean"].xs(skill, level="skill")
        _, own, ahead = widget.figure(include_people=True).axes[0].lines
        assert_same(own.get_ydata(), track.to_numpy(), "track", 1e-3)
        assert_same(ahead.get_ydata()[1:], forecast.to_numpy(), "forecast", 1e-3)
        waves = dict(enumerate(about["waves"]))
        assert [waves[step] for step in ahead.get_xdata()[1:]] == forecast.index.tolist()

    @rule(person=st.sampled_from(["2", " 3 ", "4.5", "59"]))
    def show(self, person):
        if self.ask("show", person=person):
            assert self.widget._path["person"] == person.strip()

    @rule(by=st.sampled_from([-1, 1]))
    def step_and_step_back(self, by):
        self.ask("step", by=by)
        with self.restoring():
            self.ask("step", by=by)
            self.ask("step", by=-by)

    @rule(data=st.data(), is_undone=st.booleans())
    def change_a_setting(self, data, is_undone):
        choices = {
            "skill": self.widget._about["skills"],
            "wave": self.widget._path["waves"],
            "forecast_action": [None, *self.widget._about["actions"]],
            "horizon": range(1, 13),
            "smooth": [False, True],
        }
        name = data.draw(st.sampled_from(list(choices)))
        change = {name: data.draw(st.sampled_from(choices[name]))}
        if is_undone:
            before = {name: getattr(self.widget, name)}
            with self.restoring():
                assert self.set(**change) and self.set(**before)
        else:
            assert self.set(**change)


def test_any_sequence_of_clicks():
    TrajectoryMachine.run(examples=6, steps=12)
