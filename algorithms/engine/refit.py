"""A refit in two halves: a quick copy of the answers, then slow work that touches no engine."""

from dataclasses import dataclass, replace

from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.guidance import Guidance, Learner, Lesson, learn_here
from crowdsift.algorithms.inference.calibration import calibrate
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.incremental import IncrementalModel
from crowdsift.algorithms.inference.methods import Method, estimate
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.inference.track_records import track_records
from crowdsift.algorithms.prediction.clues import Clues


@dataclass(frozen=True)
class Snapshot:
    tasks: TaskTable
    answers: Answers
    workers: list[Name]
    history: Tally
    method: Method
    serial: int  # counts the engine's snapshots
    changes: int  # how many answers and revisions the engine had recorded
    clues: Clues | None = None
    learner: Learner = learn_here

    def fit(self) -> "Fitted":
        guidance = None
        if self.clues is None:
            votes = self.votes()
        else:
            lesson = Lesson(self.tasks, self.answers, self.history, self.clues)
            [guidance] = self.learner([lesson], self.method)
            votes = lesson.votes(guidance)
        fit = estimate(votes, self.history, self.method)
        calibration = calibrate(votes, self.history, self.method)
        model = IncrementalModel(votes, fit, self.history, self.method, calibration)
        return Fitted(self, fit.quality, model, guidance)

    def votes(self) -> Votes:
        """People's answers, under no prior from the clues."""
        return Votes(self.tasks, self.answers, len(self.workers))


def unaided_quality(votes: Votes, history: Tally, method: Method) -> Floats:
    """The workers' qualities by people's answers alone, so that no model enters a history."""
    return estimate(votes, history, replace(method, labeller=None)).quality


@dataclass(frozen=True)
class Fitted:
    snapshot: Snapshot
    quality: Floats
    model: IncrementalModel  # belongs to the engine once adopted
    guidance: Guidance | None = None

    def track_records(self) -> dict[Name, dict[Name, tuple[float, float]]]:
        """{worker: {domain: (expected correct, total)}} as of the snapshot. Needs no lock."""
        snapshot, quality = self.snapshot, self.quality
        if self.guidance:
            quality = unaided_quality(snapshot.votes(), snapshot.history, snapshot.method)
        return track_records(snapshot.tasks, snapshot.answers, snapshot.workers, quality)
