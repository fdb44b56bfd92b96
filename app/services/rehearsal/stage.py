"""Simulated workers at the same desk as people."""

import time
from collections.abc import Callable
from contextlib import suppress

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import RoundState, ScreeningMode
from crowdsift.app.services import labels
from crowdsift.app.services.rehearsal.casting import Cast
from crowdsift.app.services.training import rounds, syllabus
from crowdsift.app.services.work import actions, steps
from crowdsift.app.services.work.steps import Screen, Step

USUAL_SECONDS = 10
PAUSED_CHECK_SECONDS = 1


class Stage:
    """The `Venue` of a rehearsal. `tick` is told the answers so far, and may wait or raise."""

    def __init__(self, instance: Instance, cast: Cast, tick: Callable[[int], None]) -> None:
        self._instance, self._cast, self._tick = instance, cast, tick
        self._learned = [0] * len(cast.tokens)
        self._shown: dict[int, Step] = {}
        self._rounds_ended = 0
        self.answers = 0
        if cast.campaign.screening == ScreeningMode.ROUNDS:
            rounds.start(instance, cast.campaign.id)

    def answer_one(self, worker: int) -> bool:
        cast, step = self._cast, self._reach_a_task(worker)
        if step.card is None or step.lease_id is None or step.card.task_id not in cast.places:
            return False
        place = cast.places[step.card.task_id]
        choice = cast.world.answer(worker, place, self._learned[worker])
        self._shown[worker] = actions.answer(
            self._instance,
            cast.tokens[worker],
            step.lease_id,
            cast.choice_ids[place][choice],
            seconds=USUAL_SECONDS * cast.world.people[worker].pace,
        )
        self.answers += 1
        self._tick(self.answers)
        return True

    def leave(self, worker: int) -> None:
        self._shown.pop(worker, None)
        actions.put_back(self._instance, self._cast.tokens[worker])

    def move_on(self) -> bool:
        campaign = self._cast.campaign
        with self._instance.db.read() as session:
            begun = syllabus.rounds_of(session, campaign.id)
        if self._rounds_ended < len(begun):
            self._rounds_ended += 1
            # The server's own clock may close it at any moment.
            if begun[self._rounds_ended - 1].state != RoundState.CLOSED:
                with suppress(UserError):
                    rounds.end_by_hand(self._instance, campaign.id, self._rounds_ended)
            return True
        if any(step.screen == Screen.WAITING for step in self._shown.values()):
            self._wait()
            labels.settle(self._instance, campaign)
            return True
        return False

    def _reach_a_task(self, worker: int) -> Step:
        """Reads whatever comes first."""
        instance, token = self._instance, self._cast.tokens[worker]
        step = self._shown.get(worker)
        if step is None or step.screen != Screen.TASK:
            step = steps.current_step(instance, token)
        while step.screen in (Screen.INSTRUCTIONS, Screen.FEEDBACK, Screen.PAUSED):
            if step.feedback:
                self._learned[worker] = len(step.feedback.results)
                step = actions.read_feedback(instance, token, step.feedback.lessons[-1].answer.id)
                continue
            if step.screen == Screen.PAUSED:
                self._wait()
            step = actions.start(instance, token)
        self._shown[worker] = step
        return step

    def _wait(self) -> None:
        time.sleep(PAUSED_CHECK_SECONDS)
        self._tick(self.answers)
