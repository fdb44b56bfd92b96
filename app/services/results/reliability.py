"""What the Reliability page shows, and its downloads."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sqlmodel import Session

from crowdsift.algorithms.core.arrays import Ints
from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.results.agreement import Reliability, measure, with_choices
from crowdsift.algorithms.results.disagreement import by_group, by_pair, confusions, disputed
from crowdsift.algorithms.results.ratings import LEVELS, Ratings
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.report.overlap import disputed_got_more
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.results.groups import read_splits
from crowdsift.app.services.results.long_reads import work_out
from crowdsift.app.services.review import reliability_table as tables
from crowdsift.app.services.review.answer_sheet import member_names, read_round
from crowdsift.app.services.tasks.recodes import RoundProgress, rounds_of
from crowdsift.app.storage.coding import FIRST_ROUND, as_codebook

MOST_LISTED = 15  # Pairs, groups or confusions.
MOST_EXAMPLES = 20
TASKS_READ_FOR_COLUMNS = 10_000
# Work is counted in responses read. This much takes about as long as starting a process.
LONG_WORK, WORK_OF_A_ROW = 100_000, 300


class Asked(NamedTuple):
    round: int = FIRST_ROUND
    question: int | None = None
    by: str | None = None


class Examples(NamedTuple):
    """How many tasks there are of some kind, and the ids of the first few."""

    total: int
    tasks: list[int]


class Part(NamedTuple):
    """The figures of a pair or a group, and the tasks on which its members differ."""

    name: str
    workers: list[int]  # A pair's ids.
    row: Reliability
    differ: Examples


@dataclass(frozen=True)
class Detail:
    """Where one question's disagreements lie. The lists may be one longer than MOST_LISTED."""

    question: Question
    differ: Examples
    confused: list[tuple[CodedChoice, CodedChoice, Examples]]
    pairs: list[Part]
    groups: list[Part]
    by: str | None
    of_workers: list[str]  # What there is to group by.
    of_tasks: list[str]


@dataclass(frozen=True)
class Page:
    rows: list[Reliability]
    questions: int  # That are measured, with those not shown.
    recodes: list[RoundProgress]
    by_round: dict[int, list[Reliability]]  # The questions' own rows, if there are recodes.
    detail: Detail | None
    disputed_got_more: bool


def reliability_page(instance: Instance, campaign: Campaign, asked: Asked) -> Page:
    """Every question, or in detail the one asked for or the only one."""
    return work_out(instance, campaign.id, partial(_page, asked), partial(_is_long, False))


def reliability_table(
    instance: Instance, campaign: Campaign, asked: Asked, pairs: bool
) -> tables.Written:
    """Every question's rows: whole, by pair, or by the groups asked for."""
    is_long = partial(_is_long, pairs or bool(asked.by))
    return work_out(instance, campaign.id, partial(_table, asked, pairs), is_long)


def recoded_rounds(session: Session, campaign: Campaign, asked: int) -> list[RoundProgress]:
    """The rounds in which something was recoded. The one asked for must be there, or the first."""
    rounds = [one for one in rounds_of(session, campaign.id) if one.done]
    if asked not in (FIRST_ROUND, *(one.round.number for one in rounds)):
        raise NotFound("Nothing was recoded in that round.")
    return rounds


def _is_long(in_parts: bool, session: Session, campaign: Campaign) -> bool:
    questions = as_codebook(session, campaign).questions
    rows = len(questions) + sum(len(question.choices) for question in questions)
    # A choice's row costs a small part of reading its question.
    read = count_answers(session, campaign) * (len(questions) + rows // 10)
    if in_parts:
        rows = len(questions) * min(len(member_names(session, campaign)) ** 2, tables.MOST_PAIRS)
    return read * (1 + len(rounds_of(session, campaign.id))) + rows * WORK_OF_A_ROW > LONG_WORK


def _table(asked: Asked, pairs: bool, session: Session, campaign: Campaign) -> tables.Written:
    recoded_rounds(session, campaign, asked.round)
    codebook = as_codebook(session, campaign)
    table = read_round(session, campaign, codebook, asked.round)
    questions = table.in_use(codebook)
    if pairs:
        return tables.pair_table(questions, table, member_names(session, campaign))
    if asked.by and (split := read_splits(session, campaign, asked.by).chosen):
        return tables.group_table(questions, table, split.grouping(table))
    return tables.whole_table(questions, table)


def _page(asked: Asked, session: Session, campaign: Campaign) -> Page:
    recodes = recoded_rounds(session, campaign, asked.round)
    codebook = as_codebook(session, campaign)
    table = read_round(session, campaign, codebook, asked.round)
    measured = [question for question in table.in_use(codebook) if question.type in LEVELS]
    questions = [question for question in measured if asked.question in (None, question.id)]
    if asked.question is not None and not questions:
        raise NotFound("The campaign has no such question.")
    rows, detail = [], None
    for question in questions:
        ratings = Ratings.of(question, table)
        if len(questions) == 1:
            detail = _detail(session, campaign, table, ratings, asked.by)
        rows += with_choices(ratings) if detail or question.type == "multi" else [measure(ratings)]
    by_round = {}
    for number in [FIRST_ROUND, *(one.round.number for one in recodes)] if recodes else []:
        then = table if number == asked.round else read_round(session, campaign, codebook, number)
        by_round[number] = [measure(Ratings.of(question, then)) for question in questions]
    uneven = not campaign.has_team and disputed_got_more(codebook, table)
    return Page(rows, len(measured), recodes, by_round, detail, uneven)


def _detail(
    session: Session, campaign: Campaign, table: ResponseTable, ratings: Ratings, by: str | None
) -> Detail:
    def examples(tasks: Ints) -> Examples:
        return Examples(len(tasks), [table.tasks[at] for at in tasks[:MOST_EXAMPLES]])

    def part(name: str, workers: list[int], theirs: Ratings) -> Part:
        return Part(name, workers, measure(theirs), examples(disputed(theirs)))

    names = member_names(session, campaign)
    splits = read_splits(session, campaign, by, TASKS_READ_FOR_COLUMNS)
    pairs, groups, most = [], [], MOST_LISTED + 1
    for pair, theirs in by_pair(ratings, most):
        workers = sorted((table.workers[at] for at in pair), key=names.__getitem__)
        pairs.append(part(" and ".join(names[worker] for worker in workers), workers, theirs))
    if splits.chosen:
        grouping = splits.chosen.grouping(table).largest(most)
        groups = [part(name, [], theirs) for name, theirs in by_group(ratings, grouping)]
    return Detail(
        ratings.question,
        examples(disputed(ratings)),
        [(one.first, one.second, examples(one.tasks)) for one in confusions(ratings, MOST_LISTED)],
        pairs,
        groups,
        splits.chosen.name if splits.chosen else None,
        splits.of_workers,
        splits.of_tasks,
    )
