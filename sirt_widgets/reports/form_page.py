"""A report on a short form alone, which needs no outcome."""

from sirt_core.fairness import Dif, dif
from sirt_core.prediction import Form, Shortening
from sirt_core.storage import refuse_few
from sirt_core.survey import MISSING, ItemName, Survey
from sirt_core.words import counted, quoted
from sirt_widgets.reports.blocks import Section, abridged
from sirt_widgets.reports.fairness import analysis_of, fairness_section
from sirt_widgets.reports.methods import made_with, shortening_methods
from sirt_widgets.reports.short_form import form_parts
from sirt_widgets.reports.study import Holdout


def lone_form(source: object, shortening: object, form: object) -> Form | None:
    """The form that `report`'s arguments are about, if they ask for no model beside it."""
    given = next((x for x in (form, source, shortening) if isinstance(x, Form | Shortening)), None)
    chosen = given.form() if isinstance(given, Shortening) else given
    if isinstance(source, Form | Shortening):
        return chosen
    if chosen is None or chosen.shortening.has_outcome:
        return None
    if not isinstance(source, Survey):
        raise ValueError("This short form has no outcome. Report it by itself: sw.report(form).")
    if unknown := [item for item in chosen.items if item not in source.items]:
        raise ValueError(f"The short form is of items that the survey lacks: {quoted(unknown)}.")
    return chosen


def form_sections(
    form: Form, holdout: Holdout, fairness: Dif | ItemName | None
) -> tuple[str, list[Section]]:
    """The page's lead, and its sections."""
    found, survey = form.shortening, form.shortening.survey
    refuse_few(form.model() if found.has_outcome else found.analysis, "A report would show them.")
    # With no outcome, only the scales' questions were there to choose from.
    unscaled: set[ItemName] = set()
    if found.analysis is not None and not found.has_outcome:
        unscaled = {*survey.items} - {*found.analysis.cells.index.get_level_values(0), *form.items}
    _, sections = form_parts(form, holdout, unscaled)
    if fairness is not None:
        if found.analysis is not None and not isinstance(fairness, Dif):
            fairness = dif(form.keyed_survey(), fairness, q=form.q)
        sections.append(fairness_section(analysis_of(fairness, form.survey)))
    people = (
        f"The search rests on {counted(len(survey), 'row')}, in which "
        f"{(survey.answers == MISSING).mean():.1%} of the answers are missing."
    )
    if survey.weights is not None:
        people += f" Rows carry {survey.weight_kind} weights."
    n_questions = len(survey.items) - len(unscaled)
    lead = f"A short form of a questionnaire of {counted(n_questions, 'question')}."
    return lead, [
        *sections,
        Section("Data and exclusions", [people, abridged(survey.notes)]),
        Section("Methods", [" ".join([*shortening_methods(form), made_with()])]),
    ]
