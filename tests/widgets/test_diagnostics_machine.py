import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule

from list_machine import ListMachine, listed
from small_models import fitted
from widget_machine import assert_same

KINDS = ["default", "without people", "1pl", "weighted", "unsupervised", "mixed groups"]


class DiagnosticsMachine(ListMachine):
    choices = {"sort": ["difficulty", "misfit", "questionnaire"]}  # noqa: RUF012

    @initialize(kind=st.sampled_from(KINDS))
    def start(self, kind):
        self.open("widget = sw.Diagnostics(model)", model=fitted(kind))

    def numbers(self, widget):
        return [widget.table(), repr(widget.findings())]

    def check_exports(self):
        screen, table = self.screen()["root"], self.widget.table()
        fit, items = screen["_fit"], screen["_map"]["items"]
        rows = [
            item
            | {column: values[place] for column, values in fit.items()}
            | {"thresholds": item["fitted"].get("difficulty", [])}
            | {"discrimination": item["fitted"].get("discrimination")}
            for place, item in enumerate(items)
        ]
        order = {
            "difficulty": lambda row: np.mean(row["thresholds"] or np.inf),
            "misfit": lambda row: 1 if row["rmsea"] is None else -row["rmsea"],
            "questionnaire": lambda row: 0,
        }
        rows = sorted(listed(rows, screen["search"]), key=order[screen["sort"]])
        assert table.index.tolist() == [row["name"] for row in rows]
        for column in ("text", "thresholds", "discrimination", *fit):
            assert_same(table[column].tolist(), [row[column] for row in rows], column)
        assert table["weak"].tolist() == [row["name"] in (screen["_weak"] or ()) for row in rows]
        for topic, finding in self.widget.findings().items():
            assert "{headline} {text}".format(**screen["_findings"][topic]) == repr(finding)
        texts = self.widget.figure().axes[2].texts
        labels = [text for text in texts if text.get_horizontalalignment() == "right"]
        chosen = [row["name"] in screen["selection"] for row in rows]
        assert [label.get_weight() == "bold" for label in labels] == chosen

    @precondition(lambda self: self.widget._pairs)
    @rule()
    def click_a_pair(self):
        pair = self.screen()["root"]["_pairs"]["worst"][0]["items"]
        assert self.set(selection=pair)
        assert tuple(self.widget.selection) == self.widget.findings()["dependence"].table.index[0]


def test_any_sequence_of_clicks():
    DiagnosticsMachine.run(examples=8, steps=12)
