"""One real JupyterLab, whose page and kernel all tests share."""

import ast
import json
import secrets
import textwrap
import time
from contextlib import contextmanager

from browser.pages import PATIENCE, Tab, expect
from browser.servers import serving

SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--expose-app-in-browser",
]
LAB_OPTIONS = [
    *SERVER_OPTIONS,
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
EMPTY_NOTEBOOK = {
    "cells": [],
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    "nbformat": 4,
    "nbformat_minor": 5,
}
# anywidget gives a widget two seconds to load, which a starved test machine can miss.
LONGER_TIMEOUTS = """
const timeout = AbortSignal.timeout.bind(AbortSignal);
AbortSignal.timeout = milliseconds => timeout(Math.max(milliseconds, 60000));
"""
READY = """() => {
    const panel = window.jupyterapp?.shell.currentWidget;
    return panel?.sessionContext?.session?.kernel?.status === "idle" && panel.context.isReady;
}"""
RUN = """async sources => {
    const notebook = jupyterapp.shell.currentWidget.model.sharedModel;
    const old = notebook.cells.length;
    const cell = source => ({cell_type: "code", source, metadata: {trusted: true}});
    notebook.insertCells(0, sources.map(cell));
    notebook.deleteCellRange(sources.length, sources.length + old);
    await jupyterapp.commands.execute("notebook:run-all-cells");
    return notebook.cells.flatMap(cell => cell.getOutputs());
}"""
EXECUTE = """async ([code, expression]) => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const request = {code, silent: true, user_expressions: {value: expression}};
    const {content} = await kernel.requestExecute(request).done;
    return content.user_expressions?.value ?? content;
}"""


class Lab(Tab):
    def __init__(self, browser, address):
        super().__init__(browser)
        self.dark = False
        self.page.add_init_script(LONGER_TIMEOUTS)
        self.page.goto(address)
        self.page.wait_for_function(READY, timeout=3000 * PATIENCE)
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        self.reset()

    def run(self, *cells):
        """Make these the notebook's cells, run them, wait for a widget, and return the page."""
        outputs = self.page.evaluate(RUN, [textwrap.dedent(cell).strip() for cell in cells])
        for output in outputs:
            assert output["output_type"] != "error", "\n".join(output["traceback"])
        self.widget.wait_for()
        self.settle()
        return self.page

    def execute(self, code, expression="None"):
        """Run statements in the kernel, and return an expression's value as plain data."""
        value = f"__import__('sirt_widgets.kit.plain').kit.plain.plain({expression})"
        source = f"__import__('json').dumps({value})"
        reply = self.page.evaluate(EXECUTE, [textwrap.dedent(code), source])
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return json.loads(ast.literal_eval(reply["data"]["text/plain"]))

    def evaluate(self, expression):
        return self.execute("", expression)

    def wait_for(self, expression, expected=True):
        """Wait until an expression has this value in the kernel. Clicks take a moment to arrive."""
        deadline = time.monotonic() + PATIENCE / 2
        while (value := self.evaluate(expression)) != expected:
            assert time.monotonic() < deadline, f"{expression} is {value!r}, not {expected!r}"
            self.page.wait_for_timeout(50)

    def set_dark(self, dark):
        theme = "JupyterLab Dark" if dark else "JupyterLab Light"
        self.page.evaluate(
            "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", theme
        )
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        self.dark = dark

    def reset(self):
        """Forget the last test's widgets and variables, but keep what the kernel has imported."""
        self.execute("""
            import ipywidgets
            ipywidgets.Widget.close_all()
            get_ipython().run_line_magic("reset", "-f")
            import sirt_widgets as sw
        """)
        expect(self.page.locator(".sirt")).to_have_count(0)
        self.set_width(1100)
        if self.dark:
            self.set_dark(False)


@contextmanager
def jupyterlab(browser, folder):
    (folder / "test.ipynb").write_text(json.dumps(EMPTY_NOTEBOOK))
    token = secrets.token_hex()
    options = [*LAB_OPTIONS, f"--IdentityProvider.token=t{token}"]
    with serving("jupyterlab", options, folder) as address:
        lab = Lab(browser, f"{address}/lab/tree/test.ipynb?token=t{token}")
        yield lab
        lab.page.close()
