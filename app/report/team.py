"""The report of a team's study: a methods paragraph, the tables behind it, and the codebook."""

from crowdsift.app.report import reliability, team_wording, wording
from crowdsift.app.report.model_source import NO_MODELS, ModelSource
from crowdsift.app.report.page import render
from crowdsift.app.report.screening import flow_of
from crowdsift.app.report.team_source import Ending, TeamSource


def render_team_report(
    source: TeamSource, models: ModelSource = NO_MODELS, *, save_as: str | None = None
) -> str:
    """One HTML file, as `render_report` makes for a crowd."""
    codebook = source.appendix.codebook
    tables = [source.first, *(recoding.responses for recoding in source.recodings)]
    used = {question.id for table in tables for question in table.in_use(codebook)}
    by_question = (
        [reliability.reported(question, table) for table in tables]
        for question in codebook.questions
        if question.id in used
    )
    measured = [each for each in by_question if each[0]]
    rounds = [[each[at] for each in measured] for at in range(len(tables))]
    rows = [[row for own in round for row in own] for round in rounds]
    shown = [row for round in rows for row in round if row.tasks]
    flow = source.screening and flow_of(source.screening, codebook)
    paragraph = team_wording.paragraph(source, rounds, flow.sentences if flow else [])
    if source.simulated:
        paragraph = f"{wording.SIMULATED} {paragraph}"
    about_alpha = f"{reliability.ALPHA} is 1 for full agreement and 0 for that of chance."
    notes = [about_alpha, *reliability.on_intervals(shown), *reliability.table_notes(shown)]
    note = " ".join(notes) if shown else ""
    content = {
        "source": source,
        "appendix": source.appendix,
        "paragraph": paragraph,
        "to_check": list(team_wording.to_check(source)),
        "rounds": rows,
        "note": note,
        "endings": [ending for ending in Ending if source.conflicts.in_all[ending]],
        "flow": flow,
        "cited": f"{paragraph} {note}",
    }
    return render("review/report_team.html", content, models, save_as)
