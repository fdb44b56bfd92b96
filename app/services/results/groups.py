"""The ways to split a campaign's answers: by a column of its tasks, or by who gave them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import NameIndex, Question, Value, read_number
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.algorithms.results.responses import Grouping, ResponseTable
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names
from crowdsift.app.files.problems import quoted
from crowdsift.app.models import Campaign, Membership, Source, Task, Worker
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.services.results.profiles import read_profiles
from crowdsift.app.storage.fields import shown_cells

BLANK, NO_RESPONSE, NONE_TICKED = "(blank)", "(no response)", "(none)"
SOURCE_WORDS = {
    Source.IN_HOUSE: "in-house",
    Source.PROLIFIC: "Prolific",
    Source.PLATFORM: "another platform",
    Source.IMPORT: "imported",
    Source.SIMULATED: "simulated",
}


@dataclass(frozen=True)
class Split:
    """The groups that each task is in, or each worker."""

    name: str
    by_worker: bool
    groups_of: dict[int, Sequence[str]]
    order: Sequence[str] = ()  # These groups come first; then numbers, texts and the blank.

    def grouping(self, table: ResponseTable) -> Grouping:
        used = {name for groups in self.groups_of.values() for name in groups}
        names = dict.fromkeys([*self.order, *sorted(used, key=_natural)])
        return table.grouped(list(names), self.groups_of, by_worker=self.by_worker)


@dataclass(frozen=True)
class Splits:
    """The names worth offering, the split that was asked for, and what each pair compares."""

    of_tasks: list[str]
    of_workers: list[str]
    chosen: Split | None
    pair_names: dict[int, tuple[str, str]]


def read_splits(
    session: Session, campaign: Campaign, by: str | None, most_tasks: int | None = None
) -> Splits:
    """Reads the tasks once for their columns' names, and again for the one that `by` names.

    Without `by`, `most_tasks` may limit the reading to the first tasks.
    """
    columns: dict[str, None] = {}
    pair_names, domain_of, domains = {}, {}, domain_names(session)
    for task, cells in _task_cells(session, campaign, None if by else most_tasks):
        columns.update(dict.fromkeys(cells))
        domain_of[task.id] = domains[task.domain_id or campaign.domain_id]
        if "a_name" in cells and "b_name" in cells:
            pair_names[task.id] = cells["a_name"].strip(), cells["b_name"].strip()
    members = select(Worker.id, Worker.source).join(Membership)
    sources = dict(session.exec(members.where(Membership.campaign_id == campaign.id)).all())
    profiles = read_profiles(session, campaign)
    *asked, domain, source = free_names(
        [*(question.name for question in profiles.questions), "domain", "source"], columns
    )
    name = by and _matching(by, [*columns, domain, *asked, source], domain)
    chosen = None
    if name in columns:
        each = _task_cells(session, campaign)
        chosen = Split(name, False, {t.id: [c.get(name, "").strip() or BLANK] for t, c in each})
    elif name == domain:
        chosen = Split(domain, False, {task: [one] for task, one in domain_of.items()})
    elif name == source:
        chosen = Split(source, True, {w: [SOURCE_WORDS[Source(s)]] for w, s in sources.items()})
    elif name:
        question = profiles.questions[asked.index(name)]
        said = ((w, profiles.by_worker.get(w, {}).get(question.id)) for w in sources)
        groups = {worker: _groups(question, value) for worker, value in said}
        chosen = Split(name, True, groups, [choice.text for choice in question.choices])
    return Splits(
        [*columns, *[domain] * (len(set(domain_of.values())) > 1 or name == domain)],
        [*asked, *[source] * (len(set(sources.values())) > 1 or name == source)],
        chosen,
        pair_names,
    )


def _task_cells(
    session: Session, campaign: Campaign, most: int | None = None
) -> Iterable[tuple[Any, dict[str, str]]]:
    tasks = select(Task).where(Task.within(campaign), ~col(Task.retired)).limit(most)
    for task in session.connection().execute(tasks.order_by(col(Task.position))):
        yield task, task.extra | shown_cells(task)


def _matching(typed: str, names: list[str], domain: str) -> str:
    found: str | None = NameIndex([(name, name) for name in names]).find(typed.strip())
    if found is None and column_names.plain(typed) in column_names.DOMAIN:
        return domain  # The import took such a column for the domain.
    if found is None:
        offered = ", ".join(map(quoted, names))
        raise UserError(f"There is no {quoted(typed)} to group by. Choose from {offered}.")
    return found


def _groups(question: Question, value: Value) -> Sequence[str]:
    """A person who ticked several choices is in the group of each."""
    if value is None:
        return [NO_RESPONSE]
    if not question.has_choices:
        return [question.to_words(value)]
    return [question.choice[choice].text for choice in question.chosen(value)] or [NONE_TICKED]


def _natural(name: str) -> tuple[bool, bool, float, str, str]:
    number = read_number(name)
    last = name in (BLANK, NO_RESPONSE, NONE_TICKED)
    return last, number is None, number or 0.0, name.casefold(), name
