"""Which option to take, and what to be careful of, in plain words."""

from collections.abc import Sequence

from crowdsift.simulator.planning.designs import SMALL_CAMPAIGN
from crowdsift.simulator.planning.options import MODEL_ALONE, PEOPLE_ALONE, WAYS, Option
from crowdsift.simulator.planning.request import PlanRequest

LIKELY = 0.7
SMALL_GAIN = 0.005  # of accuracy: less than a plan can tell apart
TOO_WIDE_TO_BUDGET_ON = 0.2
LONG_HOURS = 40


def recommend(request: PlanRequest, options: Sequence[Option]) -> tuple[int | None, str]:
    if request.aim is not None:
        chosen, sentence = _for_target(request.aim, options)
    else:
        chosen, sentence = _for_budget(request.budget or 0.0, options)
    return None if chosen is None else options.index(chosen), sentence


def best_of_each_way(request: PlanRequest, options: Sequence[Option]) -> list[int]:
    """For each of WAYS, the position of the option to recommend, or else of the nearest to it."""
    positions = []
    for way in WAYS:
        if alike := [option for option in options if option.way == way]:
            at, _ = recommend(request, alike)
            nearest = _nearly_best(alike) if request.aim else _cheapest(alike)
            positions.append(options.index(nearest if at is None else alike[at]))
    return positions


def warnings_for_cost(request: PlanRequest) -> list[str]:
    """The warnings that do not rest on a forecast of accuracy."""
    terms, found = request.terms, []
    if terms.minimum_hourly is not None and request.hourly_pay < terms.minimum_hourly:
        found.append(
            f"${request.hourly_pay:,.2f} an hour is below the minimum pay for {terms.name}, "
            f"${terms.minimum_hourly:,.2f}."
        )
    if request.questions and request.questions.seconds_guessed:
        found.append(
            f"The {request.seconds:g} seconds for an answer are a guess from the number of "
            "questions. The cost follows them, so time a few tasks yourself."
        )
    if request.workers and request.workers < request.fixed_answers:
        found.append(
            f"Opinions, numbers and texts need {request.fixed_answers} answers a task, but nobody "
            f"answers a task twice, so this plan gives them only {request.workers}."
        )
    return found


def warnings_for(
    request: PlanRequest, chosen: Option | None, options: Sequence[Option] = ()
) -> list[str]:
    found = warnings_for_cost(request)
    named = chosen or max(options, key=lambda option: option.accuracy, default=None)
    if request.crowd.accuracy <= 1 / request.choices:
        found.append("This crowd is no better than guessing, so check its accuracy.")
    if request.crowd.domains > 1 and request.crowd.specialisation > 0:
        found.append(
            "The forecast gives out tasks regardless of topic. A campaign whose tasks have "
            "domains matches them to annotators, and may do better."
        )
    if request.tasks < SMALL_CAMPAIGN:
        found.append(
            "With so few tasks, luck matters more than the differences between nearby options."
        )
    elif named and named.high - named.low > TOO_WIDE_TO_BUDGET_ON:
        found.append(
            "Too little is known about this crowd to budget on: accuracy could be anywhere from "
            f"{named.low:.0%} to {named.high:.0%}. A larger pilot, with gold, would narrow that."
        )
    if chosen and chosen.design.learning_tasks:
        found.append(
            "How much people gain from training is assumed, even with a pilot. "
            "Try the training on a few people before you rely on it."
        )
    if chosen and chosen.gold_needed > request.tasks / 2:
        found.append(
            f"This plan needs {chosen.gold_needed} gold tasks. "
            "Labelling the campaign yourself may be quicker."
        )
    if chosen and chosen.workers and (hours := chosen.hours / chosen.workers) > LONG_HOURS:
        found.append(f"This plan takes about {hours:,.0f} hours for each annotator.")
    return found + _warnings_for_model(request, chosen)


def _warnings_for_model(request: PlanRequest, chosen: Option | None) -> list[str]:
    if request.model is None:
        return []
    found = []
    if request.model_cost is None:
        found.append("The model is counted as free, since its cost for 1,000 tasks was not given.")
    if chosen and chosen.way == MODEL_ALONE:
        found.append(
            "A model can be right on most tasks and still miss one choice. "
            "Let the audit show how it does on each before you rely on it."
        )
    if chosen and chosen.way != PEOPLE_ALONE and request.questions and request.questions.others:
        found.append("The model is taken to do as well on every other question or choice.")
    return found


def _for_target(target: float, options: Sequence[Option]) -> tuple[Option | None, str]:
    goal = f"{100 * target:g}%"
    reaching = [option for option in options if option.accuracy >= target]
    if not reaching:
        return None, f"No plan is expected to reach {goal}: {_ceiling(options)}."
    # One that only just gets there may owe that to the luck of the simulation.
    likely = [option for option in reaching if option.chance >= LIKELY]
    gamble, chosen = _cheapest(reaching), _cheapest(likely or reaching)
    verdict = "The cheapest plan likely to" if likely else "It is close: the cheapest plan that may"
    sentence = (
        f"{verdict} reach {goal} is {summary(chosen)}, with {_odds(chosen.chance)} of reaching it"
    )
    if gamble is not chosen:
        sentence += f"; one at {_money(gamble.cost)} has only {_odds(gamble.chance)}"
    return chosen, sentence + "."


def _for_budget(budget: float, options: Sequence[Option]) -> tuple[Option | None, str]:
    limit = f"${budget:,.2f}".removesuffix(".00")
    fitting = [option for option in options if option.cost_high <= budget]
    if not fitting:
        cheapest = min(options, key=lambda option: option.cost_high)
        return None, (
            f"No plan fits {limit}: the cheapest, {cheapest.description}, "
            f"needs up to ${cheapest.cost_high:,.2f}."
        )
    chosen = max(fitting, key=lambda option: (option.accuracy, -option.cost))
    sentence = (
        f"The most accurate plan within {limit} is {summary(chosen)}, "
        f"with {_odds(chosen.chance)} of staying within the budget"
    )
    thrifty = _nearly_best(fitting)
    if thrifty.cost < 0.9 * chosen.cost:
        sentence += f"; {thrifty.description} does about as well for {_money(thrifty.cost)}"
    return chosen, sentence + "."


def _ceiling(options: Sequence[Option]) -> str:
    best = max(options, key=lambda option: (option.accuracy, -option.cost))
    enough = _nearly_best(options)
    if enough.answers_per_task < 0.9 * max(option.answers_per_task for option in options):
        return f"accuracy levels off near {best.accuracy:.1%}, with {summary(enough)}"
    return f"the best is {summary(best)}, and more annotators or answers might add to that"


def _nearly_best(options: Sequence[Option]) -> Option:
    best = max(option.accuracy for option in options)
    return _cheapest([option for option in options if option.accuracy >= best - SMALL_GAIN])


def _cheapest(options: Sequence[Option]) -> Option:
    """The option that costs least. When nobody is paid, time is the cost."""
    return min(options, key=lambda option: (option.cost, option.hours))


def summary(option: Option) -> str:
    return (
        f"{option.description}, at about {_money(option.cost)} for {option.accuracy:.1%} accuracy "
        f"({option.low:.0%} to {option.high:.0%})"
    )


def _odds(chance: float) -> str:
    """A chance in words. To the nearest 5%, as a dozen simulations say no more."""
    percent = 5 * round(20 * chance)
    if percent > 95:
        return "a chance above 95%"
    return f"a chance of about {percent}%"


def _money(amount: float) -> str:
    return f"${amount:,.2f}" if 0 < amount < 100 else f"${amount:,.0f}"
