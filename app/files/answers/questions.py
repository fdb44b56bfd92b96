"""Which of the columns that a tool's export offers hold the answers."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.answers.controls import how_to_change, how_to_use_codebook
from crowdsift.app.files.answers.layout import ColumnOptions, differing
from crowdsift.app.files.answers.patterns import (
    check_not_private,
    family_of,
    matching,
    no_match,
    pattern_for,
)
from crowdsift.app.files.answers.privacy import (
    EMAIL,
    digest,
    holds_ips,
    is_private,
    mostly,
    sample,
    words_of,
)
from crowdsift.app.files.answers.results import UnclearColumns
from crowdsift.app.files.choices import loosely
from crowdsift.app.files.column_names import ID, MEDIA, TEXT, named, plain
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table
from crowdsift.app.limits import MAX_NAME_LENGTH

_REMARK = re.compile(r"\b(comments?|feedback|notes?|remarks?)\b")
_LINK = re.compile(r"(https?://|s3://|gs://|/data/).*")
_OF_AN_ANSWER = {"task", "worker", "seconds", "time"}
FEW_ROWS = 12
LONGEST_USUAL_CHOICE = 25


def is_free_text(column: str, cells: Sequence[str]) -> bool:
    some, words = sample(cells), words_of(column)
    if (_REMARK.search(words) and len(words.split()) <= 4) or mostly(_LINK, some):
        return True
    varied = len(set(some)) > 0.8 * len(some)
    if varied and all(cell.startswith(("[", "{")) for cell in some):
        return False
    lengthy = sum(map(len, some)) > LONGEST_USUAL_CHOICE * len(some)
    return varied and (lengthy or len(some) > FEW_ROWS)


def choice_columns(table: Table, columns: Sequence[str]) -> list[str]:
    """Those that could hold choices: not empty, not addresses, and if possible not free text."""
    cells = {column: sample(table.values(column)) for column in columns}
    used = [c for c, some in cells.items() if some and not (mostly(EMAIL, some) or holds_ips(some))]
    return [column for column in used if not is_free_text(column, cells[column])] or used


def sharing_labels(table: Table, columns: Sequence[str], joined: bool = False) -> list[list[str]]:
    """Groups the columns that are linked by a label in common, largest group first.

    If `joined`, a cell may list several labels.
    """
    groups: list[tuple[set[str], list[str]]] = []
    for column in columns:
        cells = set(table.values(column))
        if joined:
            cells = {part for cell in cells for part in re.split("[,;]", cell)}
        labels = {loosely(cell).removesuffix(".0") for cell in cells} - {""}
        linked = [group for group in groups if group[0] & labels]
        groups = [group for group in groups if not group[0] & labels]
        members = [member for group in linked for member in group[1]]
        groups.append((labels.union(*(group[0] for group in linked)), [*members, column]))
    ordered = (sorted(members, key=table.columns.index) for _, members in groups)
    return sorted(ordered, key=len, reverse=True)


def families(columns: Sequence[str]) -> list[list[str]]:
    grouped = defaultdict(list)
    for column in columns:
        grouped[family_of(column)].append(column)
    return list(grouped.values())


def chosen_columns(
    table: Table,
    label: str | None,
    offered: Sequence[str],
    groups: Sequence[Sequence[str]],
    notes: list[str],
    prefix: str = "",
) -> list[str]:
    """Those of the offered columns that --label names, or else the only likely group of them."""
    if label and (found := matching(label, table, offered, prefix)):
        for column in found:
            check_not_private(table, "label", column)
        return found
    if label or len(groups) != 1:
        options = [pattern_for(group, table, offered) for group in groups] or list(offered)
        if label:
            raise no_match(table, "label", label, 0, options)
        why = f"Cannot tell which columns of {table.name} hold the answers."
        raise UnclearColumns(table.name, {"label": options}, why, how_to_use_codebook())
    chosen = list(groups[0])
    others = [column for column in offered if column not in chosen and any(table.values(column))]
    if others or len(chosen) > 1:
        passed_over = f", not {listed(others)}" if others else ""
        way_out = how_to_use_codebook() if others else ""
        notes.append(
            f"{table.name}: took the label from {quoted(pattern_for(chosen, table, offered))}"
            f"{passed_over}. {how_to_change('label')} {way_out}".rstrip()
        )
    return chosen


def chosen_questions(
    table: Table, options: ColumnOptions, offered: Sequence[str], notes: list[str], prefix: str = ""
) -> dict[str, list[str]]:
    """The cells of each question, by its name without the tool's prefix."""
    groups = families(choice_columns(table, offered))
    if not groups and len(offered) == 1:
        groups = [list(offered)]
    if options.every_question:
        chosen = every_question(table, options, offered, offered, notes, prefix)
    else:
        chosen = chosen_columns(table, options.label, offered, groups, notes, prefix)
    return {column.removeprefix(prefix): table.values(column) for column in chosen}


def every_question(
    table: Table,
    options: ColumnOptions,
    offered: Sequence[str],
    likely: Collection[str],
    notes: list[str],
    prefix: str = "",
) -> list[str]:
    """The offered columns that --label names, or else the likely ones and the codebook's.

    Personal details are left out. A name such as “country” may be meant, if the codebook has it.
    """
    if options.label:
        singly = [[column] for column in offered if column in likely]
        return chosen_columns(table, options.label, offered, singly, notes, prefix)
    chosen: list[str] = []
    private: list[str] = []
    for column in offered:
        name = column.removeprefix(prefix)
        wanted = options.codebook is not None and asked_as(options.codebook, name) is not None
        if wanted or column in likely:
            # Where the codebook vouches for the name, only the cells can tell against it.
            cells = table.values(column)
            hidden = any(cells) and is_private("" if wanted else name, cells)
            (private if hidden else chosen).append(column)
    if private:
        notes.append(f"{table.name}: left out {listed(private)}, which may hold personal details.")
    return chosen


def unmarked_questions(
    table: Table,
    options: ColumnOptions,
    tasks: Sequence[str],
    offered: Sequence[str],
    marked: Collection[str],
    notes: list[str],
) -> list[str]:
    """Every question of an export that mixes them with the task's own columns.

    Only responses can differ between a task's rows. `marked` are known to be questions. Where each
    task has one row, any column of choices may be one.
    """
    likely = {*marked, *differing(table, tasks, offered)}
    if not likely or len(set(tasks)) == len(tasks):
        content = named(offered, TEXT + MEDIA + ID)
        likely.update(choice_columns(table, [c for c in offered if c not in content]))
    chosen = every_question(table, options, offered, likely, notes)
    agreed = [c for c in offered if c not in likely and any(table.values(c))]
    unsure = [c for c in agreed if c not in chosen and not named([c], TEXT + MEDIA + ID)]
    if unsure and not (options.codebook or options.label):
        notes.append(
            f"{table.name}: took {listed(unsure)} as part of the task. "
            "If one is a question, add it to the codebook."
        )
    return chosen


def question_name(column: str) -> str:
    """The name that a worked-out codebook gives a column's question."""
    # MTurk's ready-made classifiers add this to the name that the requester chose.
    name = re.sub(r"(?<=.)\.labels?$", "", " ".join(column.split()))
    if len(name) > MAX_NAME_LENGTH:
        return f"{name[: MAX_NAME_LENGTH - 12]}… {digest(name)}"
    return f"{name} (question)" if plain(name) in _OF_AN_ANSWER else name


def asked_as(codebook: Codebook, column: str) -> Question | None:
    """The codebook's question that a column answers, by its name or else its wording."""
    if found := codebook.named(column) or codebook.named(question_name(column)):
        return found
    keys = {plain(column), "answer" + plain(column), "output" + plain(column)}
    alike = [q for q in codebook.questions if keys & {plain(q.name), plain(q.prompt)} - {""}]
    return alike[0] if len(alike) == 1 else None
