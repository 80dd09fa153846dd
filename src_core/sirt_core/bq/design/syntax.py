"""A Q-matrix as CSV, and as R scripts for lavaan and mirt. Names never become code or formulas."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from sirt_core.arrays import Mask
from sirt_core.bq.design.factors import Factors, Pair, checked_pairs
from sirt_core.bq.design.q_matrix import QLike, QMatrix, as_q_matrix
from sirt_core.spreadsheet import csv_text
from sirt_core.survey.question import ItemName
from sirt_core.survey.survey import WeightKind

_R_WORDS = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA"
_R_CONSTANTS = "NA_integer_ NA_real_ NA_character_ NA_complex_"
_MIRT_WORDS = "COV MEAN CONSTRAIN CONSTRAINB PRIOR LBOUND UBOUND START FIXED FREE NEXPLORE"
_RESERVED = f"{_R_WORDS} {_R_CONSTANTS} {_MIRT_WORDS} case_weight".split()
# Without an item type, mirt fits the 2PL and the graded model.
_MIRT_TYPES = {"gpcm": "gpcm", "rasch": "Rasch", "nominal": "nominal"}
# With more skills than this, the grid of mirt's EM is too coarse and too slow.
_MOST_SKILLS_FOR_EM = 3
# A normal prior with this SD pulls on a loading of 2 as Student's t of `SLOPE` does.
_MIRT_PRIOR_SD = 2.4
# Of a line of R, so that the editor shows it without scrolling.
_WIDTH = 88


class Weights(NamedTuple):
    """The column of `responses` that holds the weights, and what they mean."""

    column: str
    kind: WeightKind


def q_csv(q: QLike) -> str:
    """Items by skills. A name that a spreadsheet would run as a formula gets an apostrophe."""
    q = as_q_matrix(q)
    rows = zip(q.items, q.cells.astype(int).tolist(), strict=True)
    return csv_text([["item", *q.skills], *([item, *row] for item, row in rows)])


def lavaan_syntax(
    q: QLike,
    ordered: Collection[ItemName] = (),
    model_only: bool = False,
    codes: Collection[float] = (),
    weights: Weights | None = None,
    *,
    general: bool = False,
    shared_residuals: Iterable[Pair] = (),
) -> str:
    """An R script that fits Q to a data frame `responses`, or else to answers.csv.

    Args:
        ordered: The binary and graded items, which lavaan fits by weighted least squares.
        model_only: Give just the model's lines. They use stand-ins for names that R can't take.
        codes: If given, the script stops at any other answer.
        general, shared_residuals: As for `QMatrixModel`.
    """
    factors = Factors.of(as_q_matrix(q), general, checked_pairs(shared_residuals))
    original = factors.common
    safe, remarks = for_r(original)
    lines: list[str] = []
    for skill, members in zip(safe.skills, safe.cells.T, strict=True):
        terms = [str(item) for item in compress(safe.items, members)]
        if not lines:
            # An item of no skill stays in the model, as it does here.
            terms += [f"0*{item}" for item in compress(safe.items, safe.cells.sum(axis=1) == 0)]
        lines.append(wrapped(f"{skill} =~ " + "\0+ ".join(terms)))
    for place, skill in enumerate(safe.skills[:-1] if general else ()):
        lines.append(
            wrapped(
                f"{skill} ~~ " + "\0+ ".join(f"0*{other}" for other in safe.skills[place + 1 :])
            )
        )
    lines += [f"{safe.items[first]} ~~ {safe.items[second]}" for first, second, _ in factors.pairs]
    if model_only:
        return "\n".join(lines) + "\n"
    discrete = [
        f'"{name}"' for name in compress(safe.items, map(ordered.__contains__, original.items))
    ]
    options = 'missing = "ml"'
    if discrete:
        which = "TRUE" if len(discrete) == len(safe.items) else f"c({', '.join(discrete)})"
        options = f'ordered = {which}, missing = "pairwise"'
    body = ["model <- '", *_indented(lines), "'"]
    if weights and weights.kind == "sampling":
        body.append("answers$case_weight <- weights")
        options += ', sampling.weights\0=\0"case_weight"'
    elif weights:
        body.append("stopifnot(weights %% 1 == 0)")
        body.append("answers <- answers[rep(seq_along(weights), weights), ]")
    body.append(wrapped(f"fit <- cfa(model, answers, std.lv = TRUE, {options})"))
    body.append("summary(fit, fit.measures = TRUE, standardized = TRUE)")
    return r_script("lavaan", original, safe, weights, answer_guard(codes) + remarks + body)


def mirt_syntax(
    q: QLike,
    model_only: bool = False,
    codes: Collection[float] = (),
    weights: Weights | None = None,
    item_model: str = "auto",
    *,
    general: bool = False,
    shared_residuals: Iterable[Pair] = (),
    opposed: Collection[Pair] = (),
    priors: bool = False,
    nominal: Collection[ItemName] = (),
) -> str:
    """The same for mirt, which fits discrete items.

    Args:
        model_only: Give just the model's lines, which number the items in Q's order.
        codes: If given, the script stops at any other answer.
        general, shared_residuals: As for `QMatrixModel`.
        opposed: The shared residuals that correlate below 0, which mirt has to be told.
        priors: Give the loadings a normal prior that is close to ours. mirt has no Student's t.
        nominal: The items whose answers have no order, among others that have one.
    """
    factors = Factors.of(as_q_matrix(q), general, checked_pairs(shared_residuals))
    safe, remarks = for_r(factors)
    lines = [
        f"{skill} = {_ranges(members)}"
        for skill, members in zip(safe.skills, safe.cells.T, strict=True)
    ]
    n_skills, is_rasch = int(factors.q.cells.any(axis=0).sum()), item_model == "rasch"
    if n_skills > 1 and not general:
        lines.append("COV = " + "*".join(map(str, safe.skills[:n_skills])))
    equal, opposite = [], []
    for first, second, column in () if is_rasch else factors.pairs:
        slope = f"a{column - factors.n_skills + n_skills + 1}"
        if {factors.items[first], factors.items[second]} in [set(pair) for pair in opposed]:
            opposite.append(f'number(c("{safe.items[first]}", "{safe.items[second]}"), "{slope}")')
        else:
            equal.append(f"({first + 1}, {second + 1}, {slope})")
    lines += ["CONSTRAIN = " + ", ".join(equal)] if equal else []
    if model_only:
        return "\n".join(lines + _mirt_priors(safe.cells, priors and not is_rasch)) + "\n"

    options = f', itemtype = "{_MIRT_TYPES[item_model]}"' if item_model in _MIRT_TYPES else ""
    if nominal and not options:
        types = ['"nominal"' if item in nominal else '"graded"' for item in factors.items]
        options = f", itemtype = c({', '.join(types)})"
    if weights:
        options += ", survey.weights = weights" + " / mean(weights)" * (weights.kind == "sampling")
    cells, call = safe.cells, ["fit <- mirt(answers, model"]
    if factors.is_bifactor and n_skills and not is_rasch:
        # bfactor integrates over two dimensions at a time, and takes the general factor first.
        cells, lines = np.roll(cells, 1, axis=1), lines[-1:]
        numbers = [str(row.argmax() + 1) if row.any() else "NA" for row in cells[:, 1:]]
        call = [
            wrapped(f"skills <- c({', '.join(numbers)})"),
            "fit <- bfactor(answers, skills, model",
        ]
    elif len(safe.skills) > _MOST_SKILLS_FOR_EM:
        # MH-RM is the quicker, but takes neither weights nor opposite slopes.
        options += ', method = "QMCEM"' if weights or opposite else ', method = "MHRM"'
    elif len(safe.skills) == _MOST_SKILLS_FOR_EM:
        # mirt's own 15 points a side can miss the log-likelihood by 20.
        options += ", quadpts = 21"
    if opposite:
        call[:0] = [
            'values <- mirt(answers, model, pars = "values")',
            "number <- function(pair, slope) with(values, parnum[item %in% pair & name == slope])",
        ]
        options += f", technical = list(nconstrain = list({', '.join(opposite)}))"
    body = [
        "# mirt cuts codes down to whole numbers, so each answer becomes its rank.",
        "answers[] <- lapply(answers, function(given) match(given, sort(unique(given))))",
        "model <- mirt.model('",
        *_indented(lines + _mirt_priors(cells, priors and not is_rasch)),
        "')",
        *call[:-1],
        wrapped(f"{call[-1]}{options})"),
        "coef(fit, simplify = TRUE)",
    ]
    return r_script("mirt", factors, safe, weights, answer_guard(codes) + remarks + body)


def _mirt_priors(cells: Mask, wanted: bool) -> list[str]:
    """mirt would start each slope at its prior's mean of 0, a saddle that it never leaves."""
    if not wanted:
        return []
    slopes = [f"{_ranges(members)}, a{column + 1}" for column, members in enumerate(cells.T)]
    return [
        f"{keyword} = " + ",\n  ".join(f"({each}, {values})" for each in slopes)
        for keyword, values in (("PRIOR", f"norm, 0, {_MIRT_PRIOR_SD}"), ("START", "0.85"))
    ]


def for_r(q: QMatrix) -> tuple[QMatrix, list[str]]:
    """Q with names that both programs accept and with no empty skill, and comments that say so."""
    used = q.cells.sum(axis=0) > 0
    if not used.any():
        raise ValueError("Q has no 1, so there is no model to write.")
    taken = set(_RESERVED)
    items = _identifiers(q.items, "item", taken)
    skills = _identifiers(compress(q.skills, used), "skill", taken)
    remarks = [
        f"# The skill {_quoted(skill)} is called {name}."
        for skill, name in zip(compress(q.skills, used), skills, strict=True)
        if name != skill
    ]
    remarks += [
        f"# The skill {_quoted(skill)} has no item and is left out."
        for skill in compress(q.skills, ~used)
    ]
    return QMatrix(items, skills, q.cells[:, used]), remarks


def answer_guard(codes: Collection[float]) -> list[str]:
    if not codes:
        return []
    allowed = ", ".join(str(float(code)).removesuffix(".0") for code in sorted(codes))
    return [
        "# R takes 99 for an answer and reads no labels. editor.responses is clean.",
        wrapped(f"stopifnot(unlist(answers) %in% c({allowed}, NA))"),
    ]


def _identifiers(names: Iterable[object], kind: str, taken: set[str]) -> tuple[str, ...]:
    """Names that are fine already come first, so that no stand-in takes another's name."""
    texts = [str(name) for name in names]
    fine = {text for text in texts if re.fullmatch(r"[A-Za-z][\w.]*", text, re.ASCII)} - taken
    taken |= fine
    found = []
    for text in texts:
        name = text
        if text not in fine:
            letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall(r"[A-Za-z0-9]+", letters))[:24].rstrip("_")
            if not stem[:1].isalpha() or stem in taken:
                stem = f"{kind}_{stem}".rstrip("_")
            name, number = stem, 1
            while name in taken:
                number += 1
                name = f"{stem}_{number}"
            taken.add(name)
        found.append(name)
    return tuple(found)


def _quoted(name: object) -> str:
    """An R string of printable ASCII, which reads the same in every locale."""
    text = re.sub(r'[\\"]', r"\\\g<0>", str(name))
    return '"' + re.sub(r"[^ -~]", lambda found: f"\\U{{{ord(found[0]):x}}}", text) + '"'


def r_script(
    package: str, q: QMatrix, safe: QMatrix, weights: Weights | None, body: list[str]
) -> str:
    if safe.items == q.items:
        columns = [wrapped(f"answers <- responses[c({', '.join(map(_quoted, q.items))})]")]
    else:
        pairs = [f"  {new} = {_quoted(old)}" for new, old in zip(safe.items, q.items, strict=True)]
        columns = ["items <- c(", ",\n".join(pairs), ")"]
        columns.append("answers <- setNames(responses[items], names(items))")
    reading = [
        '# In Python: editor.responses.to_csv("answers.csv", index=False)',
        'if (!exists("responses"))',
        '  responses <- read.csv("answers.csv", check.names = FALSE, encoding = "UTF-8")',
    ]
    columns.append("answered <- rowSums(!is.na(answers)) > 0")
    columns.append("answers <- answers[answered, , drop = FALSE]")
    if weights:
        columns.append(f"weights <- responses[answered, {_quoted(weights.column)}]")
    return "\n".join([f"library({package})", *reading, *columns, *body]) + "\n"


def wrapped(line: str) -> str:
    """Broken at spaces, but not at a NUL, which stands for a space that must hold."""
    parts = textwrap.wrap(line, _WIDTH, subsequent_indent="  ", break_long_words=False)
    return "\n".join(parts).replace("\0", " ")


def _indented(lines: list[str]) -> list[str]:
    return [textwrap.indent(line, "  ") for line in lines]


def _ranges(members: Mask) -> str:
    """The first, second, third and seventh as "1-3, 7"."""
    numbers = np.flatnonzero(members) + 1
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
