"""What became of a team's conflicts, and of the references that it screened."""

from collections import Counter, defaultdict

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.files.tables.references import TYPE_COLUMN
from crowdsift.app.models import Campaign, Owner, Task
from crowdsift.app.report.screening import Reference, Screening
from crowdsift.app.report.team_source import Conflicts, Ending
from crowdsift.app.services.tasks.team_labels import OPEN, UNSAMPLED, TeamLabels
from crowdsift.app.services.tasks.verdicts import DECIDED, Basis, Verdict, differ

Disputed = dict[tuple[int, int], list[Value]]  # The responses, by the ids of task and question.

_ENDINGS = {
    Basis.ADJUDICATED: Ending.DECIDED,
    Basis.AUDITED: Ending.AUDITED,
    Basis.GOLD: Ending.GOLD,
    Basis.VOTE: Ending.VOTE,
    Basis.MODEL: Ending.MODEL,
    Basis.HIDDEN: Ending.HIDDEN,
    Basis.CONFLICT: Ending.UNRESOLVED,
    Basis.WAITING: Ending.UNRESOLVED,
}


def disputed_in(codebook: Codebook, table: ResponseTable) -> Disputed:
    """Where these answers conflict."""
    disputed: Disputed = {}
    for question in codebook.active:
        given = table.of(question)
        said: dict[int, list[Value]] = defaultdict(list)
        for at, value in zip(table.task[given.answer].tolist(), given.values, strict=True):
            said[table.tasks[at]].append(value)
        disputed |= {
            (task, question.id): own for task, own in said.items() if differ(question, own)
        }
    return disputed


def conflicts_of(session: Session, team: TeamLabels, at_first: Disputed) -> Conflicts:
    """Follows every conflict of the first answers, and any that arose later, to its end."""
    found, tasks, deciders = Conflicts(), set(), set()
    found.endings = {q.id: Counter() for q in team.codebook.active if q.has_right_answer}
    for task, question, verdict in team.each():
        ruling, said = verdict.ruling, verdict.responses.values()
        found.outdated += bool(ruling and ruling.outdated)
        found.averaged |= verdict.basis == Basis.AGREED and len(set(said)) > 1
        if not _had_conflict(task, question, verdict, at_first):
            is_decided = verdict.basis in DECIDED
            found.overruled += is_decided and differ(question, [*said, verdict.value])
            continue
        ending = _ENDINGS.get(verdict.basis, Ending.RECODED)
        if ending == Ending.MODEL and not question.is_inferred:
            ending = Ending.MEAN
        if ending == Ending.DECIDED and ruling:
            deciders.add(ruling.by)
        found.endings[question.id][ending] += 1
        found.later += (task, question.id) not in at_first
        tasks.add(task)
    roles: dict[str | None, str] = {
        owner.name: "reviewer" if owner.reviews_campaign_id else "study lead"
        for owner in session.exec(select(Owner))
    }
    found.tasks = len(tasks)
    found.deciders = Counter(roles.get(name, "adjudicator") for name in deciders)
    return found


def screening_of(
    session: Session, campaign: Campaign, team: TeamLabels, at_first: Disputed
) -> Screening | None:
    """Where each reference stands, if the campaign's tasks are references."""
    first = select(Task.extra).where(Task.within(campaign), Task.position == 0)
    if not campaign.searches and TYPE_COLUMN not in (session.exec(first).first() or {}):
        return None
    waiting = [task for task, status in team.status.items() if status in (OPEN, UNSAMPLED)]
    partly = sum(bool(team.answers.get(task)) for task in waiting)
    return Screening(
        files=list((campaign.searches or {}).values()),
        duplicates=campaign.duplicates,
        retired=campaign.size - len(team.status),
        unscreened=len(waiting) - partly,
        partly=partly,
        screened=[_reference(team, task, at_first) for task in sorted({*team.status} - {*waiting})],
    )


def _reference(team: TeamLabels, task: int, at_first: Disputed) -> Reference:
    each = [(question, team.of(task, question)) for question in team.codebook.active]
    return Reference(
        {question.id: verdict.value for question, verdict in each},
        {
            q.id: [at_first.get((task, q.id), []), list(verdict.responses.values())]
            for q, verdict in each
            if _had_conflict(task, q, verdict, at_first)
        },
        {q.id: list(v.responses.values()) for q, v in each if v.basis == Basis.CONFLICT},
    )


def _had_conflict(task: int, question: Question, verdict: Verdict, at_first: Disputed) -> bool:
    return (task, question.id) in at_first or verdict.differ or verdict.basis == Basis.CONFLICT
