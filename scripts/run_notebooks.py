"""Execute notebooks in place, and leave no widget state or timing in them.

Usage: python scripts/run_notebooks.py [NOTEBOOK ...]    (all of notebooks/ by default)
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def run(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        timeout=600,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        for output in cell.get("outputs", []):
            # With its view left in, JupyterLab shows "model not found" in place of the picture.
            output.get("data", {}).pop(WIDGET_VIEW, None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    everything = sorted((Path(__file__).parents[1] / "notebooks").rglob("*.ipynb"))
    for path in [Path(name) for name in sys.argv[1:]] or everything:
        run(path)
        print(path)
