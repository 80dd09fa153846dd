"""The editor's Q as a script for R."""

from itertools import compress

from sirt_core.bq.syntax import lavaan_syntax, mirt_syntax
from sirt_widgets.q_editor.review import Review


def r_syntax(program: str, reviewed: Review, model_only: bool) -> str:
    """For "lavaan" or "mirt". With a fit, items keep its models, and set-aside ones stay out."""
    estimate = reviewed.model.estimate_ if reviewed.model else None
    q = estimate.q if estimate else reviewed.design.q
    ordered = set(compress(q.items, ~estimate.scales.is_normal)) if estimate else set()
    questions = estimate.scales.questions if estimate else ()
    codes = {code for each in questions if each for code in each.codes} if all(questions) else set()
    remarks = []
    if any(finding["level"] == "problem" for finding in reviewed.drawn["findings"]):
        remarks.append("The editor reports a problem with this Q, on which R may fail.")
    if estimate and any(note.startswith("The weights") for note in estimate.notes):
        remarks.append("The editor's fit is weighted. Add the weights to this call.")
    if program == "lavaan":
        text = lavaan_syntax(q, ordered, model_only, codes)
        if ordered:
            remarks.append("lavaan fits ordered items by least squares, so its figures differ.")
    else:
        text = mirt_syntax(q, model_only, codes)
        if estimate and len(ordered) < len(q.items):
            remarks.append("The editor treats items as continuous, which mirt cannot do.")
    return text if model_only else text + "".join(f"# {remark}\n" for remark in remarks)
