"""Signs that answers which belong together were kept apart, or the other way round."""

from collections import Counter
from collections.abc import Iterable, Sequence

from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.controls import how_to_take
from crowdsift.app.files.answers.extraction import Extracted
from crowdsift.app.files.answers.spellings import spelling_key
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import counted, quoted


def lookalikes(noun: str, ids: Iterable[str]) -> list[str]:
    """Warns of ids that look alike.

    Ids are never merged, as some platforms' differ only in case.
    """
    first: dict[str, str] = {}
    twins = [
        (other, name)
        for name in dict.fromkeys(ids)
        if (other := first.setdefault(spelling_key(name).removesuffix("."), name)) != name
    ]
    if not twins:
        return []
    more = f" ({len(twins):,} such pairs)" if twins[1:] else ""
    one, other = twins[0]
    is_joined = noun == "worker" and one.casefold() == other.casefold()
    unless = ", unless they go into a campaign" if is_joined else ""
    return [
        f"Warning: {quoted(one)} and {quoted(other)} count as two {noun}s{more}{unless}. "
        "Spell them alike if they are one."
    ]


def check_task_ids(files: Sequence[Extracted]) -> list[str]:
    """Refuses files that give one id to different tasks, and warns of two ids for one task."""
    if len(files) < 2:
        return []
    notes = []
    texts: dict[tuple[str, str], str] = {}
    ids: dict[tuple[str, str], str] = {}
    for found in files:
        name, shown = found.reading.name, _shown(found)
        known = [key for key in shown if key in texts]
        changed = [key for key in known if texts[key] != shown[key]]
        # Tasks of the tools that number them afresh have been matched by content already.
        if not found.local_ids and 2 * len(changed) > len(known):
            column, task = changed[0]
            raise UserError(
                f"Task {quoted(task)} has another {quoted(column)} in {name} than in an earlier "
                "file. Each file may number its tasks afresh. "
                + how_to_take("task", column, "match them by what they show")
            )
        renamed = Counter(
            column
            for (column, task), text in shown.items()
            if (column, task) not in texts and (column, text) in ids
        )
        for column, count in renamed.most_common(1):
            if not known and _tells_tasks_apart(shown, column):
                notes.append(
                    f"Warning: {name} repeats the {quoted(column)} of {counted(count, 'task')} "
                    "under another id. " + how_to_take("task", column, "merge their answers")
                )
        texts |= shown
        ids |= {(column, text): task for (column, task), text in shown.items()}
    return notes


def _shown(found: Extracted) -> dict[tuple[str, str], str]:
    """The text or media of each task, by column and task."""
    columns = list(dict.fromkeys(column for own in found.inputs.values() for column in own))
    return {
        (column, task): spelling_key(own[column])
        for column in named(columns, names.TEXT + names.MEDIA)
        for task, own in found.inputs.items()
        if column in own and task != own[column]
    }


def _tells_tasks_apart(shown: dict[tuple[str, str], str], column: str) -> bool:
    texts = [text for (own, _), text in shown.items() if own == column]
    return 2 * len(set(texts)) > len(texts)
