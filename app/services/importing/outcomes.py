"""What an import did, in words and as the same few counts whatever it brought."""

from collections.abc import Sequence

from crowdsift.app.files.problems import listed
from crowdsift.app.services.common.jobs import JobResult
from crowdsift.app.services.importing.answers.answer_changes import AnswerChanges
from crowdsift.app.services.importing.answers.recode_imports import RecodeChanges
from crowdsift.app.services.importing.changes import Changes
from crowdsift.app.services.importing.gold_tables import GoldChanges
from crowdsift.app.services.importing.prediction_changes import PredictionChanges


def outcome(
    campaign_id: int,
    changes: Changes | AnswerChanges | PredictionChanges | GoldChanges,
    earlier_notes: Sequence[str] = (),
) -> JobResult:
    notes, message = [*earlier_notes], str(changes)
    if isinstance(changes, Changes):
        added, updated, unchanged = len(changes.new), len(changes.updates), changes.unchanged
        if changes.columns:
            notes.append(f"Took {changes.columns}.")
        else:
            message = "The campaign has no tasks yet."
        if changes.hidden:
            notes.append(f"Annotators will not see {listed(changes.hidden)}.")
    elif isinstance(changes, RecodeChanges):
        added, updated, unchanged = len(changes.rows), 0, 0 if changes.rows else changes.unchanged
    elif isinstance(changes, AnswerChanges):
        added, updated, unchanged = changes.added, changes.completed, changes.unchanged
    else:
        added, updated, unchanged = (
            changes.counts[kind] for kind in ("added", "replaced", "already there")
        )
    counts = {"added": added, "updated": updated, "unchanged": unchanged}
    return JobResult(campaign_id, message, counts | {"notes": notes + changes.notes})
