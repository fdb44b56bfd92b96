"""Replaces a campaign's codebook in one call, for a program that sends its rows."""

from crowdsift.app.errors import InvalidValues
from crowdsift.app.files.problems import counted, quoted
from crowdsift.app.files.tables.sent_rows import SentRows
from crowdsift.app.instance import Instance
from crowdsift.app.services.codebooks import changes, merging
from crowdsift.app.services.importing.uploaded_codebooks import read_noting


def replace_codebook(
    instance: Instance,
    campaign_id: int,
    rows: SentRows,
    confirm: bool,
    reopen: bool | None,
    note: str,
) -> list[str]:
    """Stores the rows' questions, and retires the others. Returns what it did, in sentences."""
    uploaded, notes = read_noting(rows.table("codebook.json"))
    change = changes.plan(instance, campaign_id, lambda stored: merging.merged(stored, uploaded))
    effects = _effects(change)
    if change.reopening and (reopen is None or not confirm):
        finished = counted(len(change.reopening.tasks), "finished task")
        answers = counted(change.reopening.answers, "answer")
        raise _unconfirmed(
            effects,
            f"To go on, set “confirm” to true, and “reopen” to whether {finished} should be asked "
            f"the new questions too, which takes about {answers}.",
        )
    if change.needs_consent and not confirm:
        raise _unconfirmed(effects, "To go on, set “confirm” to true.")
    changes.apply(instance, change, reopen=reopen, note=note)
    return effects + notes


def _unconfirmed(effects: list[str], way_out: str) -> InvalidValues:
    lines = ["Nothing was changed yet. This edit would:", *effects, way_out]
    return InvalidValues({"confirm": "\n".join(lines)})


def _effects(change: changes.Change) -> list[str]:
    lines = [
        " ".join(
            filter(None, [f"{one.action} {quoted(one.question.name)}.", *one.details, one.warning])
        )
        for one in change.differences
    ]
    if change.reordered:
        lines.append("Put the questions in another order.")
    if change.converted and lines:
        lines.append(
            f"Make the campaign’s choices the question {quoted(change.converted.name)}. "
            "Exports then have columns for each question."
        )
    return lines
