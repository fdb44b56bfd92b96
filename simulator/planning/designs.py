"""The ways of running a campaign that a plan compares."""

from dataclasses import dataclass, replace

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.campaign import Design
from crowdsift.simulator.planning.request import PlanRequest

FIXED = (1, 2, 3, 4, 5, 7, 9, 15)
ADAPTIVE = ((1, 3, 0.8), (1, 4, 0.85), (2, 5, 0.85), (2, 7, 0.9), (3, 9, 0.95))
# With a model: the overlap, and how sure a task must be to close with one answer or none.
WITH_MODEL = (
    (Overlap(1, 2, 0.7), 0.7),
    (Overlap(1, 3, 0.8), 0.8),
    (Overlap(2, 5, 0.85), 0.85),
    (Overlap(2, 7, 0.9), 0.9),
    (Overlap(3, 9, 0.95), 0.95),
)
USUAL_ANSWERS = 3  # a task's, for sizing the crew before anything is simulated
HOURS_EACH = 4
MOST_PICKED_WORKERS = 100
SMALL_CAMPAIGN = 100  # tasks
# With this many tasks for each annotator kept, thorough screening adds a tenth at most.
THOROUGH_FROM = 200
LEARNING_TASKS = 20  # when everyone is trained; half as many in a small campaign


@dataclass(frozen=True)
class Staffing:
    """Who is recruited, and what they do before work. The overlap is left open."""

    workers: int
    candidates_each: int  # recruited for each one kept; 1 is no screening
    starters: int
    batch_size: int = 5
    learning_tasks: int = 0  # for everyone, when nobody is cut

    @property
    def candidates(self) -> int:
        return self.workers * self.candidates_each

    @property
    def screens(self) -> bool:
        return self.candidates_each > 1

    def design(self, overlap: Overlap) -> Design:
        keep = self.workers if self.screens else None
        return Design(
            overlap,
            starters=self.starters,
            learning_tasks=self.learning_tasks,
            keep=keep,
            batch_size=self.batch_size,
        )

    def family(self, overlap: Overlap) -> str:
        kind = "Fixed" if overlap.confidence is None else "Adaptive"
        if self.screens:
            return f"{kind} with screening"
        return f"{kind} with training" if self.learning_tasks else kind

    def describe(self, overlap: Overlap, rule: ModelRule | None = None) -> str:
        if rule is None:
            return self._people(overlap)
        if not rule.closes:
            return f"the model and {self._people(overlap)}"
        if overlap.confidence is None:
            return (
                f"the model and, unless it is {rule.confidence:.0%} sure, {self._people(overlap)}"
            )
        return f"the model and, unless it is already sure, {self._people(overlap)}"

    def _people(self, overlap: Overlap) -> str:
        if overlap.confidence is None:
            answers = f"{overlap.most} answer{'s' * (overlap.most != 1)} a task"
        else:
            sure = f"{overlap.confidence:.0%}"
            answers = f"{overlap.fewest} to {overlap.most} answers a task (stop when {sure} sure)"
        if self.screens:
            return f"{answers} from the best {self.workers} of {self.candidates} candidates"
        everyone = f"{answers} from {self.workers} annotator{'s' * (self.workers != 1)}"
        if self.learning_tasks:
            return f"{everyone} trained on {self.learning_tasks} tasks with nobody cut"
        return everyone


def staffings(request: PlanRequest) -> tuple[Staffing, Staffing, Staffing]:
    """Everyone untrained, the best after screening, and everyone after training."""
    workers = request.workers or _sensible_workers(request)
    everyone = Staffing(workers, 1, starters=min(request.tasks // 10, 10))
    screened = replace(everyone, candidates_each=2)
    if request.tasks >= THOROUGH_FROM * workers:
        screened = replace(everyone, candidates_each=3, batch_size=10)
    lessons = LEARNING_TASKS // 2 if request.tasks < SMALL_CAMPAIGN else LEARNING_TASKS
    return everyone, screened, replace(everyone, learning_tasks=lessons)


def overlaps(workers: int, least: int = 1) -> list[Overlap]:
    """The overlaps to try.

    Fixed ones, then adaptive ones, each from cheap to dear. Nobody answers a task twice.
    None gives a task under `least` answers, if there are that many workers.
    """
    least = min(least, workers)
    fixed = [Overlap(count, count) for count in (least, *FIXED) if least <= count <= workers]
    if workers < 9:
        fixed.append(Overlap(workers, workers))
    adaptive = [
        Overlap(max(fewest, least), min(most, workers), confidence)
        for fewest, most, confidence in ADAPTIVE
        if max(fewest, least) < min(most, workers)
    ]
    return list(dict.fromkeys(fixed + adaptive))


def designs_with_model(request: PlanRequest, workers: int) -> list[tuple[Overlap, ModelRule]]:
    """The overlaps to try with a model, each with its rule, from cheap to dear.

    No task closes on a model's word where opinions, numbers or texts need people anyway.
    """
    least = min(request.fixed_answers, workers)
    needs_people = bool(request.questions and request.questions.fixed)
    designs = []
    for overlap, confidence in WITH_MODEL:
        most = min(max(overlap.most or workers, least), workers)
        fewest = min(max(overlap.fewest, least), most)
        fitting = Overlap(fewest, most, overlap.confidence if fewest < most else None)
        designs.append((fitting, ModelRule() if needs_people else ModelRule(0, confidence)))
    return list(dict.fromkeys(designs))


def _sensible_workers(request: PlanRequest) -> int:
    answers = max(USUAL_ANSWERS, request.fixed_answers)
    hours = request.tasks * answers * request.seconds / 3600
    fewest = 5 if request.tasks < SMALL_CAMPAIGN else 10
    return max(min(max(round(hours / HOURS_EACH), fewest), MOST_PICKED_WORKERS), answers)
