"""The sentences of a team's methods paragraph."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from crowdsift.algorithms.results.agreement import Reliability
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.report import citations, wording
from crowdsift.app.report.reliability import ALPHA, alphas_in_words, on_intervals
from crowdsift.app.report.team_source import Dealing, Ending, Recoding, TeamSource

ByQuestion = Sequence[Sequence[Reliability]]

_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ENDINGS = {
    Ending.RECODED: "resolved by recoding",
    Ending.DECIDED: "decided by {deciders}",
    Ending.AUDITED: "decided in an audit",
    Ending.GOLD: "settled by a known answer",
    Ending.VOTE: "resolved by the coders’ vote",
    Ending.MODEL: "resolved by {method}",
    Ending.MEAN: "resolved by taking the mean",
    Ending.HIDDEN: "dropped with a follow-up question that no longer applied",
    Ending.UNRESOLVED: "left unresolved, with no label",
}


def paragraph(source: TeamSource, rounds: Sequence[ByQuestion], screening: Sequence[str]) -> str:
    """`rounds` holds the reliability of first answers, and then that after each recoding."""
    if not len(source.first):
        return " ".join([*_sample(source.dealing), "No task has been coded yet."])
    sentences = [
        *_sample(source.dealing),
        *_coding(source),
        *map(_of_coders, source.training),
        *_reliability(source, rounds[0]),
        *_revisions(source),
    ]
    for recoding, before, after in zip(source.recodings, rounds, rounds[1:], strict=False):
        sentences += _recoding(source, recoding, before, after)
    return " ".join([*sentences, *_conflicts(source), *screening])


def to_check(source: TeamSource) -> Iterator[str]:
    """What the records cannot tell, for the author to see to."""
    if not source.training:
        yield "Add any training that your coders had; none is recorded here."
    if source.collection.imported:
        yield "Only you can say whether the imported answers were given independently."
    if outdated := source.conflicts.outdated:
        decisions = counted(outdated, "decision was", "decisions were")
        yield f"{decisions} made before a coder answered otherwise; look at them again."


def _sample(dealing: Dealing) -> Iterator[str]:
    if not 0 < dealing.dealt < dealing.tasks:
        return
    tasks, seed = f"{dealing.tasks:,} tasks", f"(seed {dealing.seed})"
    if dealing.is_one_draw:
        yield f"We drew a simple random sample of {dealing.dealt:,} from {tasks} {seed}."
    elif dealing.was_one_draw:
        yield (
            f"We drew a random sample of {counted(dealing.dealt, 'task')} {seed}. It does not "
            f"represent all {tasks}, some of which were added afterwards."
        )
    else:
        yield (
            f"We drew {dealing.dealt:,} of {tasks} in several steps, between which the tasks or "
            "the seed changed, so they are not a simple random sample."
        )


def _coding(source: TeamSource) -> Iterator[str]:
    """Says who coded how much, where, and what is unfinished or left out."""
    table, dealing, imported = source.first, source.dealing, source.collection.imported
    coders, codebook = len(table.workers), source.appendix.codebook
    if codebook.version:
        scheme = f"with a codebook of {counted(len(table.in_use(codebook)), 'question')}"
    else:
        scheme = f"into {counted(len(codebook.questions[0].choices), 'category', 'categories')}"
    how = " independently" if coders > 1 and not imported else ""
    where = "" if imported else " in crowdsift"
    tasks = counted(len(table.tasks), "task")
    yield f"{_people(coders, 'coder').capitalize()}{how} coded {tasks} {scheme}{where}."
    if imported >= len(table):
        yield "The answers were given elsewhere and imported into crowdsift."
    elif imported:
        yield (
            f"Of the {len(table):,} answers, {imported:,} {_was(imported)} imported and "
            f"{len(table) - imported:,} given independently in crowdsift."
        )
    if coders > 1:
        yield from _design(table, dealing.all_dealt)
    if dealing.leavers:
        leavers = _people(dealing.leavers, "coder").capitalize()
        yield f"{leavers} left the team, and the answers that they had given were kept."
    if left := dealing.outstanding:
        yield (
            f"Coding was unfinished: {counted(sum(left), 'answer')} on "
            f"{counted(len(left), 'task')} {_was(sum(left))} still due."
        )
    yield from map(_of_coders, wording.left_out(source.collection))


def _design(table: ResponseTable, all_dealt: bool) -> Iterator[str]:
    """Reads the design from who answered what."""
    coders, sizes = len(table.workers), Counter(np.bincount(table.task).tolist())
    if set(sizes) == {coders}:
        yield "Every coder coded every task."
        return

    def by(size: int) -> str:
        if size == coders:
            return "both coders" if size == 2 else f"all {_people(size, 'coder')}"
        return _people(size, "coder")

    (most, tasks), *others = sorted(sizes.items(), reverse=True)
    first = f"Of those tasks, {tasks:,} {_was(tasks)}" if others else "Each task was"
    parts = [f"{first} coded by {by(most)}", *(f"{n:,} by {by(size)}" for size, n in others)]
    yield f"{_joined(parts)}{', with tasks assigned at random' if all_dealt else ''}."
    coded = sparse.csr_array((np.ones(len(table), int), (table.worker, table.task)))
    together = (coded @ coded.T).toarray()
    loads = f"Each coder coded {_span(together.diagonal())} tasks"
    if coders > 2 and most > 1:
        loads += f", and each pair had {_span(together[np.triu_indices(coders, 1)])} in common"
    yield f"{loads}."


def _reliability(source: TeamSource, first: ByQuestion) -> Iterator[str]:
    table = source.first
    if not (shared := int((np.bincount(table.task) > 1).sum())):
        yield "No task had two coders, so reliability was not measured."
        return
    sample = f"the {counted(shared, 'task')} with two or more coders"
    if shared < len(table.tasks):
        sample += f" ({100 * shared / len(table.tasks):.3g}% of those coded)"
    answers = "first answers" if source.collection.imported else "first, independent answers"
    apart = ", for each question separately" if len(first) > 1 else ""
    yield f"We measured reliability on the coders’ {answers} to {sample}{apart}."
    named = source.appendix.codebook.version > 0
    if alphas := alphas_in_words(first, named=named):
        yield f"{ALPHA} was {alphas}."
        yield from on_intervals([row for rows in first for row in rows])
    undefined = [rows[0] for rows in first if all(row.alpha is None for row in rows)]
    for has_tasks, why in (
        (True, "the responses did not vary"),
        (False, "no task had two responses"),
    ):
        if names := [row.question.name for row in undefined if bool(row.tasks) == has_tasks]:
            yield f"Alpha is undefined{f' for {listed(names)}' * named}, where {why}."


def _revisions(source: TeamSource) -> Iterator[str]:
    versions = source.appendix.versions
    if len(versions) < 2:
        return
    times = {2: "once", 3: "twice"}.get(len(versions), f"{len(versions) - 1} times")
    used = [f"version {one.number} ({one.answers:,})" for one in versions if one.answers]
    given = f"version {versions[0].number}" if len(used) == 1 else _joined(used)
    yield (
        f"The codebook was revised {times} after coding began, as the appendix lists; "
        f"first answers were given under {given}."
    )


def _recoding(
    source: TeamSource, recoding: Recoding, before: ByQuestion, after: ByQuestion
) -> Iterator[str]:
    answers = f"{counted(recoding.answers, 'answer')} to {counted(recoding.tasks, 'task')}"
    did = f"we imported recodes of {answers}" if recoding.imported else f"coders recoded {answers}"
    revised = len(source.appendix.versions) > 1
    version = f", which began under version {recoding.version}" if revised else ""
    yield f"In round {recoding.number}{version}, {did}."
    changed = [new for old, new in zip(before, after, strict=True) if _alphas(old) != _alphas(new)]
    if alphas := alphas_in_words(changed, named=source.appendix.codebook.version > 0):
        yield f"With these recodes, which are not independent, alpha was {alphas}."
    elif not changed:
        yield "These recodes left alpha as it was."


def _conflicts(source: TeamSource) -> Iterator[str]:
    conflicts = source.conflicts
    endings = conflicts.in_all
    if conflicts.averaged:
        yield "Numbers within a question’s tolerance were no conflict, and we took their mean."
    if total := endings.total():
        tasks = counted(conflicts.tasks, "task")
        if total > conflicts.tasks:
            said = f"{total:,} conflicts on {tasks}, counting each question separately"
        else:
            said = f"conflicts on {tasks}" if total > 1 else "a conflict on 1 task"
        later = f" ({conflicts.later:,} arose after the first answers)" if conflicts.later else ""
        yield f"The coders had {said}{later}."
        deciders = _joined([_people(n, role) for role, n in sorted(conflicts.deciders.items())])
        method = citations.METHOD_PHRASES[source.method]
        parts = [
            f"{n:,} {_was(n)} {words.format(deciders=deciders, method=method)}"
            for ending, words in _ENDINGS.items()
            if (n := endings[ending])
        ]
        remain = "" if endings[Ending.UNRESOLVED] else " None remained unresolved."
        yield f"{'Of these, ' + '; '.join(parts) if total > 1 else 'It' + parts[0][1:]}.{remain}"
    elif conflicts.endings and len(source.first) > len(source.first.tasks):
        yield "There were no conflicts between coders."
    if conflicts.overruled:
        yield f"On review, we changed {counted(conflicts.overruled, 'label')} that had no conflict."


def _alphas(rows: Sequence[Reliability]) -> list[float | None]:
    return [row.alpha and round(row.alpha, 9) for row in rows]


def _of_coders(sentence: str) -> str:
    return sentence.replace("annotator", "coder").replace("Annotator", "Coder")


def _people(number: int, role: str) -> str:
    return f"{_SMALL[number] if number < len(_SMALL) else number} {role}{'s' * (number != 1)}"


def _was(number: int) -> str:
    return "was" if number == 1 else "were"


def _span(counts: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{end:,}" for end in (counts.min(), counts.max())))


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
