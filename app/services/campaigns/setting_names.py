"""Every setting that a script can show or change, by its public name."""

from typing import NamedTuple

from crowdsift.algorithms.assignment.policies import POLICIES
from crowdsift.algorithms.inference.methods import METHODS
from crowdsift.app.models import ScreeningMode, Way
from crowdsift.app.translations import LANGUAGES


class Named(NamedTuple):
    kind: type
    meaning: str
    optional: bool = False  # It may be None.


SETTINGS = {
    "answers_per_task": Named(
        int, "Collect exactly this many a task; with none, stop once a label is sure.", True
    ),
    "fewest_answers": Named(int, "The fewest answers before a sure task closes."),
    "most_answers": Named(int, "The most answers that a task gets."),
    "stop_confidence": Named(
        float, "Close a task at this confidence, such as 0.9; with none, at the most answers.", True
    ),
    "fixed_answers": Named(int, "Answers for opinions, numbers and texts, when tasks stop early."),
    "budget": Named(int, "The most answers in all, not counting gold.", True),
    "policy": Named(str, f"Who gets which task: {', '.join(POLICIES)}."),
    "method": Named(str, f"How labels are worked out: {', '.join(METHODS)}."),
    "starters": Named(int, "Gold tasks that each annotator starts with."),
    "lease_minutes": Named(float, "Minutes before a task is offered to someone else."),
    "hourly_pay": Named(float, "The pay for an hour of the work still to come."),
    "screening": Named(str, f"Who gets to work: {', '.join(ScreeningMode)}."),
    "batch_size": Named(int, "Learning tasks between feedback."),
    "learning_tasks": Named(int, "Learning tasks each; when rolling, the most."),
    "candidates": Named(int, "The candidates expected in rounds."),
    "keep": Named(int, "How many candidates the rounds keep."),
    "training_budget": Named(int, "Answers to spend on rounds.", True),
    "round_hours": Named(float, "Hours for a round; with none, it waits for everyone.", True),
    "review_cuts": Named(bool, "Wait for the owner before each cut."),
    "target_accuracy": Named(float, "The accuracy that annotators must reach, such as 0.8.", True),
    "screening_confidence": Named(float, "The confidence at which rolling screening decides."),
    "check_rate": Named(float, "The share of tasks that are hidden checks."),
    "learns_from_text": Named(bool, "Learn from the tasks’ text as people answer."),
    "model_answers": Named(
        int, "Models may close a sure task with this many answers, 0 or 1; with none, never.", True
    ),
    "model_confidence": Named(float, "The confidence at which models close a task."),
    "people_share": Named(float, "The random share of tasks that go to people all the same."),
    "way": Named(str, f"Who will answer: {', '.join(Way)}."),
    "language": Named(str, f"The language of annotators’ pages: {', '.join(LANGUAGES)}."),
}
