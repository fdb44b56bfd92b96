"""Drives simulated workers through the same services that people use."""

import time
from collections.abc import Callable
from contextlib import suppress

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, RoundState, ScreeningMode
from crowdsift.app.services.importing.steps import wait_for_refit
from crowdsift.app.services.planning.rehearsal.setup import SimulatedCrowd
from crowdsift.app.services.planning.rehearsal.truths import profile
from crowdsift.app.services.tasks import learning_tasks
from crowdsift.app.services.training import rounds
from crowdsift.app.services.work import actions, steps
from crowdsift.app.services.work.steps import Screen, Step
from crowdsift.simulator.planning.request import PlanRequest

PAUSED_CHECK_SECONDS = 1
ON_THE_WAY = (Screen.INSTRUCTIONS, Screen.QUESTIONNAIRE, Screen.FEEDBACK, Screen.PAUSED)
QUESTIONS_CHANGED = "The copy’s questions changed, so the rehearsal stopped. Start another."


def seconds_an_answer(campaign: Campaign) -> float:
    """The time that a simulated answer stands for, on average over the workers."""
    return campaign.planned_seconds or PlanRequest.seconds


class AppDriver:
    """The `Driver` of a rehearsal. `tick` is told the answers so far, and may wait or raise."""

    def __init__(
        self, instance: Instance, crowd: SimulatedCrowd, tick: Callable[[int], None]
    ) -> None:
        self._instance, self._crowd, self._tick = instance, crowd, tick
        self._learned = [0] * len(crowd.tokens)
        self._shown: dict[int, Step] = {}
        self._rounds_ended = 0
        self.answers = 0
        if crowd.campaign.screening == ScreeningMode.ROUNDS:
            rounds.start(instance, crowd.campaign.id)

    def answer_one(self, worker: int) -> bool:
        crowd, step = self._crowd, self._reach_a_task(worker)
        if step.card is None or step.lease_id is None or step.card.task_id not in crowd.places:
            return False
        self._shown[worker] = actions.answer(
            self._instance,
            crowd.tokens[worker],
            step.lease_id,
            crowd.truth.given(worker, step.card.task_id, self._learned[worker]),
            seconds=seconds_an_answer(crowd.campaign) * crowd.world.people[worker].pace,
        )
        if self._shown[worker].draft.problems:
            raise UserError(QUESTIONS_CHANGED)
        self.answers += 1
        self._tick(self.answers)
        return True

    def leave(self, worker: int) -> None:
        self._shown.pop(worker, None)
        actions.put_back(self._instance, self._crowd.tokens[worker])

    def move_on(self) -> bool:
        campaign = self._crowd.campaign
        with self._instance.db.read() as session:
            begun = learning_tasks.rounds_of(session, campaign.id)
        if self._rounds_ended < len(begun):
            self._rounds_ended += 1
            # The server's own clock may close it at any moment.
            if begun[self._rounds_ended - 1].state != RoundState.CLOSED:
                with suppress(UserError):
                    rounds.end_by_hand(self._instance, campaign.id, self._rounds_ended)
            return True
        if any(step.screen == Screen.WAITING for step in self._shown.values()):
            self._wait()
            wait_for_refit(self._instance, campaign)
            return True
        return False

    def _reach_a_task(self, worker: int) -> Step:
        """Takes a worker past instructions, the questionnaire and feedback to their next task."""
        instance, token = self._instance, self._crowd.tokens[worker]
        step = self._shown.get(worker)
        if step is None or step.screen != Screen.TASK:
            step = steps.current_step(instance, token)
        while step.screen in ON_THE_WAY:
            if asked := step.questionnaire:
                sent = profile(asked, seed=self._crowd.campaign.id * len(self._learned) + worker)
                step = actions.answer_questionnaire(instance, token, sent, asked.version)
                if step.draft.problems:
                    raise UserError("Simulated annotators cannot fill in this questionnaire.")
                continue
            if step.feedback:
                self._learned[worker] += len(step.feedback.lessons)
                step = actions.read_feedback(instance, token, step.feedback.lessons[-1].answer_id)
                continue
            if step.screen == Screen.PAUSED:
                self._wait()
            step = actions.start(instance, token)
        self._shown[worker] = step
        return step

    def _wait(self) -> None:
        time.sleep(PAUSED_CHECK_SECONDS)
        self._tick(self.answers)
