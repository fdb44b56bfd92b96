"""A report's sentences on models, and on the shares that the audit found."""

from collections.abc import Iterator, Sequence

from crowdsift.algorithms.quality.alternative_annotator import EPSILONS
from crowdsift.algorithms.quality.scores import Rate
from crowdsift.app.files.problems import counted
from crowdsift.app.report.model_source import AuditedShares, ModelSource, ModelTrust

# Beyond these, the paragraph leaves the figures to the tables.
MOST_MODELS_TOLD = 4
MOST_SHARES_TOLD = 10
ALT_TEST = "Calderon et al., 2025"
PPI = "Angelopoulos et al., 2023"
VECTORS = {
    "sentence model": "sentence vectors of the tasks’ text",
    "character n-grams": "character n-grams of the tasks’ text",
}


def use(source: ModelSource) -> Iterator[str]:
    """Says where predictions came from, and what they did to the labels."""
    if names := source.from_files:
        yield f"We imported the predictions of {counted(len(names), 'model')}: {_listed(names)}."
    for prompt in source.prompts:
        examples = f", with {counted(prompt.examples, 'example')}" if prompt.examples else ""
        failed = f" and {prompt.failed:,} that failed or were invalid" if prompt.failed else ""
        yield (
            f"We prompted the language model “{prompt.model}” {prompt.dates}{examples}, "
            f"and had {counted(prompt.valid, 'valid reply', 'valid replies')}{failed}."
        )
    has_models = bool(source.from_files or source.prompts or source.trust)
    if source.modelled:
        clues = ["the predictions"] * has_models
        clues += [VECTORS.get(source.text_vectors, source.text_vectors)] * bool(source.text_vectors)
        yield (
            f"On {counted(source.modelled, 'task')}, inference started from a prior, learned by "
            f"ridge regression from {' and '.join(clues) or 'the tasks’ text'} to the labels that "
            "people’s answers and known labels gave, with each task left out of its own prior."
        )
    elif has_models:
        yield "The predictions had no part in any label."
    if source.unanswered:
        alone = counted(source.unanswered, "task")
        yield f"That prior alone labelled {alone}, which nobody answered."
    if source.after_audit:
        yield (
            "Models were added, changed or removed after the audit began, and it judged each label "
            "as it stood then, so its accuracy may not hold for the present labels."
        )
    if source.closed:
        yield f"The prior closed {counted(source.closed, 'task')} early, with one answer or none."
    if has_models:
        yield "No model was counted as an annotator, and crowdsift showed annotators no prediction."


def findings(source: ModelSource) -> Iterator[str]:
    if len(source.trust) <= MOST_MODELS_TOLD:
        for model in source.trust:
            yield from _on_model(model, source.names_questions)
    elif audited := [model for model in source.trust if model.is_audited]:
        rates = [model.audit.accuracy.share or 0.0 for model in audited]
        yield (
            f"In the blind audit, the predictions’ accuracy ranged from {min(rates):.1%} to "
            f"{max(rates):.1%}, by model{' and question' * source.names_questions}."
        )
    if 0 < sum(len(one.shares) for one in source.shares) <= MOST_SHARES_TOLD:
        for one in source.shares:
            yield _on_shares(one, source.names_questions)


def cited(source: ModelSource) -> str:
    """The works that the sections on models and shares cite."""
    return " ".join(
        [
            PPI * bool(source.shares),
            ALT_TEST * any(model.alt_tests for model in source.trust),
            "Wilson, 1927" * any(model.scores.accuracy.total for model in source.trust),
            "Cohen, 1960 Fleiss, 1971" * any(model.agreement for model in source.trust),
        ]
    )


def _on_model(model: ModelTrust, names_question: bool) -> Iterator[str]:
    who = f"“{model.name}”" + f" on “{model.question.name}”" * names_question
    if model.is_audited:
        sample = counted(model.audit.accuracy.total, "randomly sampled task")
        accuracy = _rate(model.audit.accuracy)
        yield f"Against a blind audit of {sample}, the accuracy of {who} was {accuracy}."
        if weakest := model.weakest:
            kind, row, rate = weakest
            yield f"Its {kind} for “{row.choice}” was {_rate(rate)}."
    elif model.question.has_right_answer:
        yield f"The predictions of {who} were not audited."
    if both := model.agreement:
        yield (
            f"On {counted(both.tasks, 'task')} with two or more answers, {who} agreed with an "
            f"annotator {both.model:.1%} of the time, and two annotators {both.people:.1%}."
        )
    if tests := model.alt_tests:
        rates = ", ".join(
            f"{test.winning_rate:.2f} at ε = {EPSILONS[whom]}" for whom, test in tests.items()
        )
        yield (
            f"In the alternative annotator test ({ALT_TEST}), the winning rate of {who} was "
            f"{rates}; a rate of 0.5 passes."
        )


def _on_shares(found: AuditedShares, names_question: bool) -> str:
    shares = "; ".join(
        f"“{choice}” {share:.1%} ({low:.1%} to {high:.1%})"
        for choice, (share, low, high) in found.shares.items()
    )
    of = f"{'the' if found.left_out else 'all'} {counted(found.tasks, 'task')}"
    return (
        f"From a random sample of {found.sampled:,}, prediction-powered inference ({PPI}) put the "
        f"shares{f' of “{found.question.name}”' * names_question} among {of}"
        f"{' open to the audit' * bool(found.left_out)}, with 95% intervals, at: {shares}."
    )


def _rate(rate: Rate) -> str:
    low, high = rate.interval
    return f"{rate.share:.1%} (95% interval {low:.1%} to {high:.1%})"


def _listed(names: Sequence[str]) -> str:
    *others, last = (f"“{name}”" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
