"""`crowdsift predict`: has a language model label a campaign's tasks."""

from functools import cache
from pathlib import Path

import click

from crowdsift.app.cli.common import (
    TABLE,
    held_to,
    instance_option,
    open_instance,
    progress_bar,
    say,
)
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.files.tables.plain_text import text_of
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.prompting import prompts, runs, status
from crowdsift.app.services.prompting.endpoint import RULES, Pace

MOST_PROBLEMS_SHOWN = 5


@click.command(context_settings={"show_default": True})
@click.argument("name")
@click.option("--url", help="An OpenAI-compatible address, such as http://localhost:11434/v1.")
@click.option("--model", help="The model’s name at that address.")
@click.option("--limit", type=int, callback=held_to(RULES["limit"]), help="The most tasks to send.")
@click.option(
    "--trial",
    is_flag=True,
    help=f"Send {runs.TRIAL_TASKS} tasks, and compare the replies with people’s.",
)
@click.option("--show-prompt", is_flag=True, help="Print the prompt, and send nothing.")
@click.option("--prompt", type=TABLE, help="A text file with your own prompt.")
@click.option("--images/--no-images", default=None, help="Send tasks’ images. [default: yes]")
@click.option(
    "--concurrency",
    default=Pace.concurrency,
    callback=held_to(RULES["concurrency"]),
    help="Requests at once.",
)
@click.option(
    "--timeout",
    default=Pace.timeout,
    callback=held_to(RULES["timeout"]),
    help="Seconds to wait for a reply.",
)
@click.option(
    "--max-tokens",
    default=Pace.max_tokens,
    callback=held_to(RULES["max_tokens"]),
    help="The longest reply.",
)
@instance_option
def predict(
    name: str,
    url: str | None,
    model: str | None,
    limit: int | None,
    trial: bool,
    show_prompt: bool,
    prompt: Path | None,
    images: bool | None,
    concurrency: int,
    timeout: float,
    max_tokens: int,
    folder: Path,
) -> None:
    """Ask a language model to label a campaign's tasks.

    This sends the tasks' text and images to the address. A key, if one is needed, comes from
    CROWDSIFT_LLM_KEY. A task with a valid reply is not asked again, so run it again to go on,
    or to retry failures.

    \b
    Examples:
      crowdsift predict Reviews --show-prompt > prompt.txt
      crowdsift predict Reviews --url http://localhost:11434/v1 --model qwen3 --trial
      crowdsift predict Reviews --url http://localhost:11434/v1 --model qwen3 --limit 5000
      crowdsift export Reviews --predictions
    """
    if not show_prompt and (url is None or model is None):
        raise click.UsageError("Give --url and --model.")
    with open_instance(folder) as instance:
        campaign = campaigns.named(instance, name)
        text = text_of(prompt.read_bytes(), prompt.name)[0] if prompt else None
        if show_prompt or url is None or model is None:
            earlier = prompts.setup_for(instance, campaign, model or "")
            stored = earlier.setup.text if earlier else prompts.usual_text(instance, campaign)
            click.echo(text or stored)
            return
        predictor_id = runs.set_up(instance, campaign, url, model, text, images)
        before = status.of(instance, campaign, predictor_id)
        if before.left:
            called, address = before.current.predictor.name, before.current.setup.url
            say(f"Asking “{called}”. The tasks’ content is sent to {address}.")
        pace = Pace(concurrency, timeout, max_tokens)
        waiting = cache(lambda: say("Waiting for another run on this campaign to end."))
        with progress_bar("Asking") as progress:
            outcome = runs.run_now(
                instance, campaign.id, predictor_id, pace, limit, trial, progress, waiting
            )
        after = status.of(instance, campaign, predictor_id)
    if outcome.stopped:
        raise UserError(str(outcome))
    say(str(outcome))
    _report(after, trial)
    if outcome.failed and not after.done:
        raise UserError("The model has given no valid reply.")


def _report(now: status.Status, trial: bool) -> None:
    for problem, tasks in now.problems[:MOST_PROBLEMS_SHOWN]:
        say(f"{counted(tasks, 'task')}: {problem}")
    for question, (agreeing, compared) in now.agreement.items() if trial else ():
        say(f"On “{question}” it agrees with people on {agreeing} of {counted(compared, 'task')}.")
    if now.tokens_each:
        say(f"Tokens so far: {now.tokens[0]:,} sent, {now.tokens[1]:,} written.")
    if now.left:
        say(f"{counted(now.left, 'task')} to go. Run this again to ask about them.")
    if now.left and (tokens := now.tokens_left):
        cost = "" if (amount := now.cost(tokens)) is None else f", or ${amount:,.2f}"
        say(f"That takes about {tokens[0]:,.0f} tokens sent and {tokens[1]:,.0f} written{cost}.")
