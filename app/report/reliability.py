"""How a report gives each question's reliability, in a sentence and under its table."""

from collections.abc import Iterator, Sequence

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.results.agreement import Reliability, reliability
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.files.problems import counted

MOST_QUOTED = 15  # Questions. Of more, a sentence gives the lowest and the highest.
ALPHA = "Krippendorff’s alpha (Krippendorff, 2004)"
INTERVALS = "The intervals come from a Bayesian bootstrap over tasks (Rubin, 1981)."
_KAPPAS = {"Cohen": "Cohen’s (Cohen, 1960)", "Fleiss": "Fleiss’ (Fleiss, 1971)"}


def reported(question: Question, table: ResponseTable) -> list[Reliability]:
    """The question's own row, or for a multi-select one for each choice. A text has none."""
    rows = reliability(question, table)
    return rows[1:] if question.type == "multi" else rows[:1]


def alphas_in_words(by_question: Sequence[Sequence[Reliability]], *, named: bool = True) -> str:
    """Completes “alpha was …”. It is empty if no question has an alpha."""
    measured = [kept for rows in by_question if (kept := [r for r in rows if r.alpha is not None])]
    if len(measured) <= MOST_QUOTED:
        return "; ".join(_of_question(rows, named) for rows in measured)
    lowest, *_, highest = sorted((r for rows in measured for r in rows), key=lambda r: r.alpha or 0)
    ends = f"{_of_row(lowest, named)} to {_of_row(highest, named)}"
    return f"from {ends}, over the {len(measured):,} questions of the table"


def on_intervals(rows: Sequence[Reliability]) -> list[str]:
    return [INTERVALS] if any(row.alpha_low is not None for row in rows) else []


def table_notes(rows: Sequence[Reliability]) -> Iterator[str]:
    """Names the other coefficients that these rows hold, with their sources."""
    yield "Agreement is the share of pairs of responses to a task that are the same."
    forms = {row.kappa_form or "" for row in rows if row.kappa is not None}
    kappas = [words for who, words in _KAPPAS.items() if any(who in form for form in forms)]
    if kappas:
        weighted = any("weights" in form for form in forms)
        scales = ", with quadratic weights for a scale (Cohen, 1968)" if weighted else ""
        which = " where a question had two coders, and otherwise ".join(kappas)
        yield f"Kappa is {which}{scales}."
    if any(row.ac1 is not None for row in rows):
        yield "AC1 (Gwet, 2008) is less affected than kappa by rare codes."
    if iccs := sorted({row.icc_form or "" for row in rows if row.icc is not None}):
        yield f"The intraclass correlation is {' or '.join(iccs)} (Shrout and Fleiss, 1979)."


def _of_question(rows: Sequence[Reliability], named: bool) -> str:
    if len(rows) == 1:
        return _of_row(rows[0], named)
    values, first = [row.alpha or 0.0 for row in rows], rows[0]
    spread = " to ".join(dict.fromkeys(f"{end:z.2f}" for end in (min(values), max(values))))
    return f"{spread} for {len(rows):,} choices of “{first.question.name}” ({first.level})"


def _of_row(row: Reliability, named: bool) -> str:
    choice = f"“{row.choice.text}” of " if row.choice else ""
    name = f" for {choice}“{row.question.name}”" if named else ""
    about = f"{row.level}, {counted(row.tasks, 'task')}"
    if row.alpha_low is not None:
        about += f", 95% interval {row.alpha_low:z.2f} to {row.alpha_high:z.2f}"
    return f"{row.alpha:z.2f}{name} ({about})"
