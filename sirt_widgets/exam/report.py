"""The review as a page to print or to file, with no student in it."""

from collections.abc import Sequence

from sirt_core.exams import Review
from sirt_core.storage import refuse_few
from sirt_core.survey import names_other_columns
from sirt_core.words import counted
from sirt_widgets.exam import drawn, words
from sirt_widgets.exam.figure import review_chart
from sirt_widgets.findings import Finding
from sirt_widgets.reports.blocks import Block, Notes, Picture, Section, shown, table
from sirt_widgets.reports.page import rendered

_MOST_PICTURED = 6
_METHOD = (
    "A grade is the sum of a student's marks, as a share of what the questions that count and that "
    "the student was given are worth. Alpha is Cronbach's, with Feldt's interval. A student is too "
    "close to call within one standard error of measurement of the pass mark. The item-rest "
    "correlation is that of a question with the sum of the others, by which the groups of ability "
    "are formed too. A flag is a reason to read the question again, and no proof of a fault."
)


def exam_report(review: Review, pass_mark: float, changes: Sequence[str], title: str) -> str:
    """`changes` says what was rekeyed or dropped, and to what effect."""
    refuse_few(review.analysis, "A report would show them.")
    items = drawn.items(review)
    flags, grades = drawn.flags(review, items), drawn.grades(review, pass_mark)
    by_name = {item["name"]: item for item in items}
    findings: list[Block] = [
        Finding(
            "fact" if flag["kind"] == "unpicked" else "caution",
            f"{by_name[flag['item']]['text']}: {flag['headline']}",
            flag["text"],
        )
        for flag in flags
    ]
    faulty = [by_name[flag["item"]] for flag in flags if flag["kind"] != "unpicked"]
    if faulty:
        chart = review_chart("Who chose each option", faulty[:_MOST_PICTURED], None, pass_mark)
        findings.append(Picture(chart, "The options of the first questions above, by ability."))
    spread = Picture(review_chart("", [], grades, pass_mark), "How many students got each grade.")
    notes = [note for note in review.survey.notes if not names_other_columns(note)]
    sections = [
        Section("Grades", [f"{grades['passes']} {grades['reliability']}", spread]),
        Section("Changes to the marking", [Notes(changes) if changes else "None."]),
        Section("What needs attention", [words.verdict(review), *findings]),
        Section("Questions", [_questions(items)]),
        Section("Method", [_METHOD, Notes(notes)]),
    ]
    students = counted(review.grades.count(review.grades.sat), "student")
    return rendered(title, f"{counted(int(review.kept.sum()), 'question')}, {students}.", sections)


def _questions(items: Sequence[drawn.Shown]) -> Block:
    def chosen(item: drawn.Shown) -> str:
        return ", ".join(f"{each['label']}: {each['count']:,.0f}" for each in item["options"])

    columns = {
        "Question": [item["text"] + " (dropped)" * item["dropped"] for item in items],
        "Key": [words.either(item["right"]) for item in items],
        "Students by answer": [chosen(item) if item["n"] else "" for item in items],
        "Right": shown((item["difficulty"] for item in items), ".1%"),
        "Item-rest": shown(item["item_rest"] for item in items),
        "Alpha without": shown(item["alpha_without"] for item in items),
    }
    return table("Each question, by the present key.", columns, n_worded=3)
