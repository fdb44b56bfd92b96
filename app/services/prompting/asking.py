"""Carries out a run: asks about each task, and stores each reply as it comes."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from sqlmodel import Session, func, select

from crowdsift.algorithms.questions.base import BadResponse, Responses
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Prompt, PromptRun, Reply, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.prompting import batches, pending, schema, wording
from crowdsift.app.services.prompting.chat import Chat, Result
from crowdsift.app.services.prompting.endpoint import Endpoint, Pace
from crowdsift.app.services.prompting.messages import content_of
from crowdsift.app.services.tasks.cards import Card, card_for
from crowdsift.app.storage.predictions import Predicted, write_predictions

# The engine is rebuilt to take in new predictions, which is too slow to do for each.
SHOW_EVERY_SECONDS = 60
REMOVED = "The model or its campaign was removed, so no more was sent."


@dataclass(frozen=True)
class Outcome:
    valid: int
    failed: int
    stopped: str  # Why it ended early, if it did.

    def __str__(self) -> str:
        if not self.valid + self.failed:
            return self.stopped or "No task was left to ask about, so nothing was sent."
        failed = f", and {self.failed:,} failed" if self.failed else ""
        stopped = f" It stopped early. {self.stopped}" if self.stopped else ""
        return f"{counted(self.valid, 'task')} got a valid reply{failed}.{stopped}"


def carry_out(
    instance: Instance,
    campaign_id: int,
    run_id: int,
    progress: Progress,
    waiting: Callable[[], None],
) -> Outcome:
    """Does what is left of a run. It calls `waiting` while another has the campaign's turn."""
    with batches.turn(instance, f"predict-{campaign_id}", waiting):
        with instance.db.read() as session:
            asker = _Asker(instance, session, campaign_id, run_id)
            run = asker.run
            tasks = pending.tasks_for(session, asker.campaign, asker.prompt.predictor_id, run)
            before = sum(_counts(session, run_id))
        stopped = ""
        if tasks:
            share = len(tasks) / (before + len(tasks))
            stopped = asker.ask_all(tasks, lambda done: progress(1 - share * (1 - done)))
    with instance.db.read() as session:
        return Outcome(*_counts(session, run_id), stopped)


def _counts(session: Session, run_id: int) -> tuple[int, int]:
    """A run's valid and failed replies."""
    query = select(func.count(), func.count(func.nullif(Reply.problem, "")))
    every, failed = session.exec(query.where(Reply.promptrun_id == run_id)).one()
    return every - failed, failed


class _Asker:
    def __init__(self, instance: Instance, session: Session, campaign_id: int, run_id: int) -> None:
        run = session.get(PromptRun, run_id)
        if run is None:
            raise UserError(REMOVED)
        self.instance, self.run = instance, run
        self.prompt = session.get_one(Prompt, run.prompt_id)
        self.campaign = campaigns.load(session, campaign_id)
        self._shared = wording.shared_choices(session, self.campaign)
        self._shown_at, self._unshown = time.monotonic(), False

    def ask_all(self, tasks: list[int], progress: Progress) -> str:
        run, closed = self.run, self.instance.closed
        pace = Pace(run.concurrency, run.timeout, run.max_tokens)
        try:
            with closing(Chat(Endpoint(self.prompt.url, self.prompt.model), pace)) as chat:
                return batches.ask_each(
                    tasks, lambda task: self._ask(chat, task), run.concurrency, progress, closed
                )
        finally:
            with self.instance.db.write() as session:
                if self._unshown and (campaign := session.get(Campaign, self.campaign.id)):
                    campaigns.invalidate(campaign)

    def _ask(self, chat: Chat, task_id: int) -> Result:
        with self.instance.db.read() as session:
            if stop := self._reason_to_stop(session):
                return Result(problem=stop, stops=True)
            if session.get_one(Task, task_id).retired:
                return Result()
            card = card_for(session, task_id)
        media = self.instance.media.folder if self.prompt.sends_images else None
        try:
            content = content_of(card, self._shared, media)
        except UserError as unfit:
            self._store(card, Result(problem=str(unfit)), {})
            return Result()  # It cost nothing, so it is no reason to stop.
        questions, responses = schema.questions_on(card), {}
        result = chat.ask(self.prompt.text, content, schema.properties_of(questions))
        if result.said is not None:
            try:
                responses = schema.read_reply(questions, result.said)
            except BadResponse as error:
                result = result.refused(str(error))
        self._store(card, result, responses)
        return result

    def _reason_to_stop(self, session: Session) -> str:
        if session.get(PromptRun, self.run.id) is None:
            return REMOVED
        campaign = campaigns.load(session, self.campaign.id)
        if (
            campaign.codebook_version != self.campaign.codebook_version
            or wording.shared_choices(session, campaign) != self._shared
        ):
            return "The questions changed meanwhile. Check the prompt, and start again."
        return ""

    def _store(self, card: Card, result: Result, responses: Responses) -> None:
        with self.instance.db.write() as session:
            if not session.get(PromptRun, self.run.id) or not session.get(Task, card.task_id):
                return
            if not result.problem and card_for(session, card.task_id).differs_from(
                card.fingerprint
            ):
                result = result.refused("The task changed while it was being asked.")
            session.add(
                Reply(
                    promptrun_id=self.run.id,
                    task_id=card.task_id,
                    at=self.instance.clock(),
                    problem=result.problem,
                    blank=not result.problem and not responses,
                    input_tokens=result.input_tokens,
                    output_tokens=result.output_tokens,
                )
            )
            if result.problem or not responses:
                return
            where = (self.prompt.predictor_id, card.task_id)
            write_predictions(session, (Predicted(*where, *one) for one in responses.items()))
            campaign = session.get_one(Campaign, self.campaign.id)
            campaign.has_predictions, campaign.models_changed_at = True, self.instance.clock()
            self._unshown = time.monotonic() - self._shown_at < SHOW_EVERY_SECONDS
            if not self._unshown:
                campaigns.invalidate(campaign)
                self._shown_at = time.monotonic()
