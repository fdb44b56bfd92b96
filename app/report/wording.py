"""How a report names each method and its sources, and its paragraph for a paper."""

from collections.abc import Iterator

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.report.figures import Figures
from crowdsift.app.report.source import ReportSource

# By the form in which the text cites them.
SOURCES = {
    "Cohen, 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement, 20(1), 37–46.",
    "Dawid and Skene, 1979": "Dawid, A. P., and Skene, A. M. (1979). Maximum likelihood "
    "estimation of observer error-rates using the EM algorithm. Journal of the Royal Statistical "
    "Society, Series C, 28(1), 20–28.",
    "Fleiss, 1971": "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. "
    "Psychological Bulletin, 76(5), 378–382.",
    "Krippendorff, 2004": "Krippendorff, K. (2004). Content Analysis: An Introduction to Its "
    "Methodology (2nd ed.). Sage.",
    "Li et al., 2019": "Li, Y., Rubinstein, B. I. P., and Cohn, T. (2019). Truth inference at "
    "scale: A Bayesian model for adjudicating highly redundant crowd annotations. The World Wide "
    "Web Conference, 1028–1038.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and "
    "statistical inference. Journal of the American Statistical Association, 22(158), 209–212.",
    "Zheng et al., 2016": "Zheng, Y., Li, G., and Cheng, R. (2016). DOCS: Domain-aware "
    "crowdsourcing system. Proceedings of the VLDB Endowment, 10(4), 361–372.",
}

# Each completes "Labels were inferred by …".
METHOD_PHRASES = {
    "auto": "a weighted combination of DOCS (Zheng et al., 2016) "
    "and confusion-matrix models after Dawid-Skene (Dawid and Skene, 1979)",
    "bwa": "the Bayesian weighted average, BWA (Li et al., 2019)",
    "dawid-skene": "a Dawid-Skene model (Dawid and Skene, 1979), "
    "with a smoothed confusion matrix for each annotator",
    "docs": "DOCS (Zheng et al., 2016), with each annotator’s quality shrunk towards the crowd’s",
    "docs-published": "DOCS as published (Zheng et al., 2016)",
    "majority": "majority vote",
}


def method_phrase(method: str) -> str:
    if method not in METHOD_PHRASES:
        raise UserError(f"Unknown method {method!r}; choose from {', '.join(METHOD_PHRASES)}.")
    return METHOD_PHRASES[method]


def sources(source: ReportSource, figures: Figures) -> list[str]:
    """The works that this report cites, in alphabetical order."""
    cited = {"Cohen, 1960", "Fleiss, 1971", "Krippendorff, 2004"}
    if figures.audit:
        cited.add("Wilson, 1927")
    method = method_phrase(source.method)
    return [source for short, source in SOURCES.items() if short in cited or short in method]


def paragraph(source: ReportSource, figures: Figures) -> str:
    if not figures.answers:
        return "No answers have been collected."
    return " ".join([*_procedure(source, figures), *_findings(source, figures)])


def _procedure(source: ReportSource, figures: Figures) -> Iterator[str]:
    yield (
        f"We collected {counted(figures.answers, 'answer')} to {counted(figures.tasks, 'task')} "
        f"from {counted(len(figures.workers), 'annotator')} "
        f"({figures.overlap[1]:.1f} per task on average)."
    )
    yield from source.collection
    yield from source.screening
    if source.excluded:
        yield f"We excluded the answers of {counted(source.excluded, 'further annotator')}."
    yield f"Labels were inferred in crowdsift by {method_phrase(source.method)}."
    if figures.gold:
        yield f"The answer was known for {counted(figures.gold, 'task')}."
    if source.adjudicated:
        yield f"We decided {counted(source.adjudicated, 'label')} ourselves on review."


def _findings(source: ReportSource, figures: Figures) -> Iterator[str]:
    overall = figures.overall
    if overall.alpha is not None:
        ordinal = overall.ordinal_alpha
        scale = "" if ordinal is None else f" (nominal) and {ordinal:.2f} (ordinal)"
        yield (
            f"On the {counted(overall.tasks, 'task')} with two or more answers, Krippendorff’s "
            f"alpha (Krippendorff, 2004) was {overall.alpha:.2f}{scale}."
        )
    if figures.estimated_accuracy is not None:
        checked = source.result.calibrated_on
        basis = (
            f"calibrated on {counted(checked, 'task')} with known answers"
            if checked
            else "which is the model’s own estimate and was not checked against known answers"
        )
        yield f"The labels’ estimated accuracy is {figures.estimated_accuracy:.1%}, {basis}."
    if audit := figures.audit:
        yield (
            f"In a blind audit of {counted(audit.total, 'randomly sampled task')}, "
            f"{audit.right / audit.total:.1%} of the labels were right "
            f"(95% interval {audit.low:.1%} to {audit.high:.1%}; Wilson, 1927)."
        )
