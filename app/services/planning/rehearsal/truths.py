"""The made-up truth of a rehearsal: what its workers answer, and how right its labels are."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.live.building import load_tasks
from crowdsift.app.live.vectors import Vectors, load_vectors
from crowdsift.app.models import Campaign, Gold, Known, Task
from crowdsift.app.services.tasks.known import set_gold
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import read_known
from crowdsift.simulator.crowds.coded import CodedWorld, draw_coded
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.world import World, draw

MOST_QUESTIONS_NAMED = 8


@dataclass(frozen=True)
class ChoiceTruth:
    """For a campaign without a codebook."""

    world: World
    places: dict[int, int]  # by task id
    choice_ids: dict[int, tuple[int, ...]]  # likewise

    def given(self, worker: int, task_id: int, learned: int) -> int:
        """What the worker sends for a task."""
        return self.choice_ids[task_id][self.world.answer(worker, self.places[task_id], learned)]

    def make_gold(self, session: Session, task: Task) -> None:
        right = self.choice_ids[task.id][self.world.truth[self.places[task.id]]]
        session.add(Gold(campaign_id=task.campaign_id, task_id=task.id, choice_id=right))

    def verdict(self, current: Labels) -> str:
        standing = current.standing
        right = sum(
            standing.label_index[place] == self.world.truth[self.places[standing.tasks[place]]]
            for place in current.inferred
            if standing.tasks[place] in self.places
        )
        return f"{right:,} of {len(current.inferred):,} labels match the made-up truth."


@dataclass(frozen=True)
class CodebookTruth:
    """For a campaign with a codebook."""

    world: CodedWorld
    places: dict[int, int]  # by task id

    def given(self, worker: int, task_id: int, learned: int) -> dict[int, list[str]]:
        """The fields that the worker sends for a task."""
        return self.world.codebook.to_form(self.world.answer(worker, self.places[task_id], learned))

    def make_gold(self, session: Session, task: Task) -> None:
        questions, truth = self.world.codebook.by_id, self.world.truth[self.places[task.id]]
        set_gold(session, task, {q: v for q, v in truth.items() if questions[q].has_right_answer})

    def verdict(self, current: Labels) -> str:
        scores = self._scores(current)
        if not scores:
            return "no question has a right choice whose labels could be checked."
        named = [f"{right:,} of {of:,} for “{name}”" for name, right, of in scores]
        if len(rest := scores[MOST_QUESTIONS_NAMED:]) > 1:
            shares = [right / of for _, right, of in rest]
            others = f"{min(shares):.0%} to {max(shares):.0%} for the other {len(rest)} questions"
            named[MOST_QUESTIONS_NAMED:] = [others]
        return f"the labels that match the made-up truth are {', '.join(named)}."

    def _scores(self, current: Labels) -> list[tuple[str, int, int]]:
        """Each question's name, right labels and labels. A multi-select needs every tick right."""
        sheet, scores = current.sheet, []
        assert sheet is not None
        for question in self.world.codebook.questions:
            tasks = (sheet.tasks[place] for place in sheet.inferred(question))
            marks = [
                sheet.of(task, question).value == self.world.truth[at].get(question.id)
                for task in tasks
                if (at := self.places.get(task)) is not None
            ]
            if marks:
                scores.append((question.name, sum(marks), len(marks)))
        return scores


def draw_truth(
    session: Session, campaign: Campaign, crowd: Crowd, workers: int, seed: int
) -> ChoiceTruth | CodebookTruth:
    """Draws workers, and a truth for each task of a campaign. Gold keeps its real answer."""
    codebook = load_codebook(session, campaign)
    choices, vectors = (
        ({}, load_vectors(session, campaign)) if codebook else load_tasks(session, campaign)
    )
    places = {task: place for place, task in enumerate(vectors)}
    size: dict[str, Any] = {"workers": workers, "tasks": len(places), "seed": seed}
    if codebook:
        known = read_known(session, codebook, Known.campaign_id == campaign.id)
        values = {places[task]: each for task, each in known.items()}
        coded = draw_coded(crowd, codebook, **size, domain=_strongest(vectors), truth=values)
        return CodebookTruth(coded, places)
    gold = session.exec(select(Gold.task_id, Gold.choice_id).filter_by(campaign_id=campaign.id))
    right = {places[task]: choices[task].index(choice) for task, choice in gold}
    counts = [len(offered) for offered in choices.values()]
    world = draw(crowd, **size, choices=counts, domain=_strongest(vectors), truth=right)
    return ChoiceTruth(world, places, choices)


def profile(questionnaire: Codebook, seed: int) -> dict[int, list[str]]:
    """The fields of a questionnaire, filled in at random."""
    drawn = draw_coded(Crowd(), questionnaire, workers=1, tasks=1, seed=seed)
    return questionnaire.to_form(drawn.truth[0])


def _strongest(vectors: Vectors) -> list[int]:
    """Each task's strongest domain, numbered from 0."""
    numbers: dict[int, int] = {}
    strongest = (max(vector, key=vector.__getitem__) for vector in vectors.values())
    return [numbers.setdefault(domain, len(numbers)) for domain in strongest]
