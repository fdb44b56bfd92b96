"""A report's sentences, and its paragraph for a paper."""

from collections.abc import Iterator

from crowdsift.app.files.problems import counted
from crowdsift.app.report.citations import method_phrase
from crowdsift.app.report.figures import Figures, Origin
from crowdsift.app.report.source import CollectionFacts, ReportSource

SIMULATED = (
    "This is a simulation: a program made up the annotators and their answers, "
    "so no figure here is a finding about people or about the tasks."
)
METHODS_THAT_USE_HISTORY = ("auto", "docs", "docs-published")


def paragraph(source: ReportSource, figures: Figures) -> str:
    return " ".join(
        [
            *([SIMULATED] if source.simulated else []),
            *collection(source, figures),
            *source.screening,
            *labelling(source, figures),
            *_findings(source, figures),
        ]
    )


def collection(source: ReportSource, figures: Figures) -> Iterator[str]:
    """Says where the answers came from, how many a task had, and what is open or left out."""
    sizes = figures.answers, figures.tasks, len(figures.workers)
    yield provenance(*sizes, source.simulated, source.collection)
    if figures.overlap:
        aside = ", gold aside," if figures.origins[Origin.GOLD] else ""
        yield f"Each of those tasks{aside} had {answers_a_task(*figures.overlap)}."
    if extra := figures.extra_answers:
        yield (
            f"Tasks whose first two answers differed had {extra.disputed:.1f} on average, "
            f"against {extra.agreed:.1f} where they agreed."
        )
    if source.collection:
        yield from unfinished(source.collection)
        yield from left_out(source.collection)


def labelling(source: ReportSource, figures: Figures) -> Iterator[str]:
    """Says where the labels of the answered tasks came from."""
    origins = figures.origins
    if inferred := origins[Origin.INFERRED]:
        yield f"We inferred {counted(inferred, 'label')} in crowdsift by {method_phrase(source)}."
        yield from history(source.with_history, source.method)
    if figures.unchosen:
        yield f"On {counted(figures.unchosen, 'task')}, no annotator had chosen the inferred label."
    if gold := origins[Origin.GOLD]:
        yield f"The label was given as gold for {counted(gold, 'task')}."
    if source.corrected_gold:
        yield f"We corrected {counted(source.corrected_gold, 'gold label')} on review."
    if adjudicated := origins[Origin.ADJUDICATED]:
        yield f"We adjudicated {counted(adjudicated, 'task')} on review."
    if audited := origins[Origin.AUDITED]:
        yield f"On {counted(audited, 'audited task')}, the label is the auditor’s answer."


def calibration_basis(calibrated_on: int, audited: int) -> str:
    """Completes "calibrated on …"; empty if the confidence was not calibrated."""
    parts = {"gold task": calibrated_on - audited, "audited task": audited}
    return " and ".join(counted(count, noun) for noun, count in parts.items() if count)


def answers_a_task(fewest: int, mean: float, most: int) -> str:
    size = counted(most, "answer")
    return f"{fewest:,} to {size} ({mean:.1f} on average)" if fewest < most else size


def history(workers: int, method: str) -> Iterator[str]:
    if workers and method in METHODS_THAT_USE_HISTORY:
        yield (
            f"For {counted(workers, 'annotator')}, the estimate of quality also "
            "drew on their training or earlier work."
        )


def provenance(
    answers: int, tasks: int, workers: int, simulated: bool, collection: CollectionFacts | None
) -> str:
    if not answers:
        return "There are no answers to infer labels from."
    who = "simulated annotator" if simulated else "annotator"
    data = f"{counted(answers, 'answer')} to {counted(tasks, 'task')} from {counted(workers, who)}"
    if collection is None:
        return f"We analysed {data}."
    imported = collection.imported
    if not imported:
        return f"We {'generated' if simulated else 'collected'} {data} in crowdsift."
    if imported == answers:
        return f"We imported {data} into crowdsift."
    return (
        f"We imported {counted(imported, 'answer')} into crowdsift and collected "
        f"{answers - imported:,} there, which makes {data}."
    )


def unfinished(tasks: CollectionFacts) -> Iterator[str]:
    if tasks.unanswered:
        yield f"{counted(tasks.unanswered, 'further task')} had no answer, and so no label."
    in_all = "in all, " if tasks.unanswered else ""
    if tasks.open and tasks.closed:
        short = counted(tasks.open, "task was", "tasks were")
        yield f"The campaign is closed; {in_all}{short} left short of answers."
    elif tasks.open:
        still_open = counted(tasks.open, "task was", "tasks were")
        yield f"Collection was unfinished: {in_all}{still_open} still open for answers."
    if tasks.unsure:
        low = "" if tasks.sure_at is None else f"a confidence below {tasks.sure_at:g} or "
        yield (
            f"{counted(tasks.unsure, 'task')} took no more answers but remained unsure, "
            f"with {low}a label that no annotator chose."
        )


def left_out(tasks: CollectionFacts) -> Iterator[str]:
    if tasks.retired:
        answers = tasks.retired_answers
        theirs = f", with {counted(answers, 'answer')}" if answers else ""
        yield f"We left out {counted(tasks.retired, 'retired task')}{theirs}."
    if tasks.excluded:
        yield (
            f"We excluded {counted(tasks.excluded_answers, 'answer')} "
            f"from {counted(tasks.excluded, 'further annotator')}."
        )


def _findings(source: ReportSource, figures: Figures) -> Iterator[str]:
    overall = figures.overall
    if overall.alpha is not None:
        ordinal = overall.ordinal_alpha
        scale = "" if ordinal is None else f" (nominal) and {ordinal:z.2f} (ordinal)"
        yield (
            f"On the {counted(overall.tasks, 'task')} with two or more answers, Krippendorff’s "
            f"alpha (Krippendorff, 2004) was {overall.alpha:z.2f}{scale}."
        )
    if figures.estimated_accuracy is not None:
        checked = calibration_basis(source.result.calibrated_on, source.calibrating_audits)
        basis = (
            f"calibrated on {checked}"
            if checked
            else "which is the method’s own estimate and was not calibrated on known answers"
        )
        yield (
            f"The inferred labels’ estimated accuracy is {figures.estimated_accuracy:.1%}, {basis}."
        )
    if audit := figures.audit:
        yield (
            f"In a blind audit of {counted(audit.total, 'randomly sampled task')}, "
            f"{audit.right / audit.total:.1%} of the inferred labels matched the auditor’s answer "
            f"(95% interval {audit.low:.1%} to {audit.high:.1%}; Wilson, 1927)."
        )
        if source.answers_since_audit:
            yield (
                f"{counted(source.answers_since_audit, 'answer')} came after the audit began, "
                "so it judged the labels of an earlier stage."
            )
