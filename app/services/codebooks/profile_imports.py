"""Imports what annotators said to the questionnaire somewhere else."""

from dataclasses import dataclass, field

from sqlmodel import Session, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.profiles import read_profiles
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables.table import Table
from crowdsift.app.instance import Instance
from crowdsift.app.models import Membership, Profile
from crowdsift.app.services.codebooks.changes import STALE, stored
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.workers.identities import distinct_names
from crowdsift.app.storage.responses import decoded, encoded


@dataclass
class _Tally:
    changed: int = 0
    strangers: list[str] = field(default_factory=list)
    differing: list[str] = field(default_factory=list)
    hidden: int = 0


def import_profiles(
    instance: Instance, campaign_id: int, table: Table, *, overwrite: bool
) -> list[str]:
    """Stores the members' responses, all or none, and says what came of the file.

    A blank cell erases nothing. A stored response is replaced only with `overwrite`.
    """
    with instance.db.read() as session:
        questionnaire = stored(session, campaigns.load(session, campaign_id), questionnaire=True)
    if not questionnaire.active:
        raise UserError("Build or upload the questionnaire first.")
    rows = read_profiles(table, questionnaire)
    with instance.db.write() as session:
        if campaigns.load(session, campaign_id).questionnaire_version != questionnaire.version:
            raise UserError(STALE)
        tally = _store(
            session, campaign_id, questionnaire, rows.by_name, overwrite, instance.clock()
        )
    notes = [f"Stored new responses of {counted(tally.changed, 'annotator')}."]
    if tally.differing:
        done = "Replaced" if overwrite else "Kept"
        notes.append(f"{done} earlier responses that differ, of {listed(tally.differing)}.")
    if tally.strangers:
        notes.append(
            f"Left out {listed(tally.strangers)}: nobody in this campaign has such a name. "
            "Import the file again once they have joined, or their answers are imported."
        )
    if tally.hidden:
        notes.append(f"Dropped {counted(tally.hidden, 'response')} to hidden follow-ups.")
    if rows.ignored:
        notes.append(f"Ignored the columns that are no question: {listed(rows.ignored)}.")
    return notes + ([table.encoding_note] if table.encoding_note else [])


def _store(
    session: Session,
    campaign_id: int,
    questionnaire: Codebook,
    by_name: dict[str, Responses],
    overwrite: bool,
    now: float,
) -> _Tally:
    workers = {name_key(name): worker.id for worker, name in distinct_names(session, campaign_id)}
    both = select(Membership, Profile).outerjoin(Profile)
    both = both.where(Membership.campaign_id == campaign_id)
    members = {member.worker_id: (member, profile) for member, profile in session.exec(both)}
    tally = _Tally()
    for name, given in by_name.items():
        if name_key(name) not in workers:
            tally.strangers.append(name)
            continue
        member, profile = members[workers[name_key(name)]]
        had = decoded(questionnaire, profile.responses) if profile else {}
        if any(had.get(question, value) != value for question, value in given.items()):
            tally.differing.append(name)
        joined = had | given if overwrite else given | had
        # What was stored under an earlier show_if stays, unless this row is what hides it.
        aside = {q: had[q] for q in had.keys() - questionnaire.without_hidden(had).keys()}
        responses = aside | questionnaire.without_hidden(joined)
        tally.hidden += len(joined) - len(responses)
        if responses != had:
            profile = profile or Profile(membership_id=member.id, responses={}, given_at=now)
            profile.responses = encoded(responses)
            session.add(profile)
            tally.changed += 1
    return tally
