#!/usr/bin/env bash
# Install from the local git URL, which builds the wheel, with no Node on PATH, and use the result
# outside the checkout. Dependencies are borrowed from .venv.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python="$checkout/.venv/bin/python"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir bin
ln -s "$(command -v git)" bin/git

PATH="$work/bin" "$python" -m pip install -q --no-deps --target site "git+file://$checkout"
export PYTHONPATH="$work/site"
"$python" -m sirt_widgets notebooks
test -f sirt-notebooks/tour.ipynb
"$python" - <<'PYTHON'
import sirt_core
import sirt_widgets as sw

assert "/site/" in sw.__file__ and "/site/" in sirt_core.__file__
model = sw.SupervisedIRT().fit(sw.datasets.load("phq9"))
for widget in sw.InformativenessRanking(model), sw.ItemCurves(model):
    assert "hopeless" in widget.to_html()
assert "hopeless" in sw.report(model, evaluation=False, shortening=False)
PYTHON
