"""How a report names each method, and the works that it cites."""

from collections.abc import Collection

from crowdsift.app.errors import UserError
from crowdsift.app.report.figures import Figures, Origin
from crowdsift.app.report.source import ReportSource

# By the form in which the text cites them.
SOURCES = {
    "Angelopoulos et al., 2023": "Angelopoulos, A. N., Duchi, J. C., and Zrnic, T. (2023). PPI++: "
    "Efficient prediction-powered inference. arXiv:2311.01453.",
    "Calderon et al., 2025": "Calderon, N., Reichart, R., and Dror, R. (2025). The alternative "
    "annotator test for LLM-as-a-judge: How to statistically justify replacing human annotators "
    "with LLMs. Proceedings of the 63rd Annual Meeting of the Association for Computational "
    "Linguistics.",
    "Cohen, 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement, 20(1), 37–46.",
    "Cohen, 1968": "Cohen, J. (1968). Weighted kappa: Nominal scale agreement with provision for "
    "scaled disagreement or partial credit. Psychological Bulletin, 70(4), 213–220.",
    "Dawid and Skene, 1979": "Dawid, A. P., and Skene, A. M. (1979). Maximum likelihood "
    "estimation of observer error-rates using the EM algorithm. Journal of the Royal Statistical "
    "Society, Series C, 28(1), 20–28.",
    "Fleiss, 1971": "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. "
    "Psychological Bulletin, 76(5), 378–382.",
    "Gwet, 2008": "Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the "
    "presence of high agreement. British Journal of Mathematical and Statistical Psychology, "
    "61(1), 29–48.",
    "Krippendorff, 2004": "Krippendorff, K. (2004). Content Analysis: An Introduction to Its "
    "Methodology (2nd ed.). Sage.",
    "Li et al., 2019": "Li, Y., Rubinstein, B. I. P., and Cohn, T. (2019). Truth inference at "
    "scale: A Bayesian model for adjudicating highly redundant crowd annotations. The World Wide "
    "Web Conference, 1028–1038.",
    "Rubin, 1981": "Rubin, D. B. (1981). The Bayesian bootstrap. The Annals of Statistics, 9(1), "
    "130–134.",
    "Shrout and Fleiss, 1979": "Shrout, P. E., and Fleiss, J. L. (1979). Intraclass correlations: "
    "Uses in assessing rater reliability. Psychological Bulletin, 86(2), 420–428.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and "
    "statistical inference. Journal of the American Statistical Association, 22(158), 209–212.",
    "Zheng et al., 2016": "Zheng, Y., Li, G., and Cheng, R. (2016). DOCS: Domain-aware "
    "crowdsourcing system. Proceedings of the VLDB Endowment, 10(4), 361–372.",
}

# Each completes "Labels were inferred by …".
METHOD_PHRASES = {
    "auto": "a weighted average of the majority vote, DOCS (Zheng et al., 2016) and, if the "
    "answers showed a bias towards some choices, regularised confusion-matrix models "
    "(Dawid and Skene, 1979)",
    "bwa": "the Bayesian weighted average, BWA (Li et al., 2019)",
    "dawid-skene": "a Dawid-Skene model (Dawid and Skene, 1979), "
    "with a smoothed confusion matrix for each annotator",
    "docs": "DOCS (Zheng et al., 2016), with each annotator’s quality shrunk towards the crowd’s",
    "docs-published": "DOCS as published (Zheng et al., 2016)",
    "majority": "majority vote",
}
# A confusion matrix needs the same choices in every task, so these methods do without one.
WITHOUT_SHARED_CHOICES = {
    "auto": "a weighted average of the majority vote and DOCS (Zheng et al., 2016)",
    "dawid-skene": METHOD_PHRASES["docs"],
}


def method_phrase(source: ReportSource) -> str:
    """Names the method that gave the labels, with its citations."""
    if source.method not in METHOD_PHRASES:
        names = ", ".join(METHOD_PHRASES)
        raise UserError(f"Unknown method {source.method!r}; choose from {names}.")
    phrases = METHOD_PHRASES if source.shared_choices else METHOD_PHRASES | WITHOUT_SHARED_CHOICES
    usual = phrases[source.method]
    return under_prior(source.method, usual, [source.guided], source.shared_choices)


def under_prior(method: str, usual: str, guided: Collection[float], shared: bool = True) -> str:
    """The `usual` phrase, unless the model for priors had weight in some question's labels."""
    if method != "auto" or not any(guided):
        return usual
    model = "a model of each annotator’s accuracy"
    if shared:
        model = "a regularised confusion-matrix model (Dawid and Skene, 1979)"
    if min(guided) == 1:
        return f"{model} under a learned prior"
    return f"a mixture, set by the priors and the answers a task, of {model} and of {usual}"


def cited(source: ReportSource, figures: Figures) -> str:
    """A text with the citations of a report without a codebook."""
    works = {"Cohen, 1960", "Fleiss, 1971", "Krippendorff, 2004"}
    if figures.audit:
        works.add("Wilson, 1927")
    method = method_phrase(source) if figures.origins[Origin.INFERRED] else ""
    return " ".join([*works, method])


def cited_in(text: str) -> list[str]:
    """The works that a text cites, in alphabetical order."""
    return [work for short, work in SOURCES.items() if short in text]
