"""Stores the predictions that come in a file of tasks, as part of the same import."""

from sqlmodel import select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.predictions.checking import Checked, Guess, Key
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.importing import steps
from crowdsift.app.services.importing.changes import Changes
from crowdsift.app.services.importing.known_values import renumbered
from crowdsift.app.services.importing.prediction_changes import plan
from crowdsift.app.storage.codebooks import load_codebook


def prediction_steps(
    instance: Instance,
    changes: Changes,
    checked: Checked,
    read_by: Codebook | None,
    campaign: Campaign,
) -> list[steps.Step]:
    """The steps, once the new tasks are written. What they will do is noted in `changes`."""
    with instance.db.read() as session:
        # With the tasks that are not shown yet.
        named = select(Task.name, Task.id).where(Task.campaign_id == campaign.id)
        ids, saved = dict(session.exec(named).all()), load_codebook(session, campaign)
        guesses = {}
        for key, guess in checked.guesses.items():
            if name := changes.task_names[int(key.task)]:
                key = key._replace(task=name)
                if read_by and saved and read_by != saved:  # A new campaign gave it other ids.
                    key, guess = _renumbered(key, guess, read_by, saved)
                guesses[key] = guess
        rewritten = {one.task_id for one in changes.updates if "choices" in one.parts}
        planned, outcome = plan(session, campaign, guesses, ids, instance.clock(), rewritten)
    changes.predictions = " ".join([str(outcome), *outcome.notes]) if guesses else ""
    return planned


def _renumbered(key: Key, guess: Guess, unsaved: Codebook, saved: Codebook) -> tuple[Key, Guess]:
    [(question, value)] = renumbered({key.question: guess.value}, unsaved, saved).items()
    return key._replace(question=question), guess._replace(value=value)
