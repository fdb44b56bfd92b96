"""Stores what each language model is told. Nothing here sends anything."""

from dataclasses import dataclass, replace
from itertools import count

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import InvalidValues, NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Campaign,
    Example,
    Job,
    JobState,
    Predictor,
    PredictorKind,
    Prompt,
    PromptRun,
    Reply,
    Task,
)
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.prompting import endpoint, wording
from crowdsift.app.storage.predictions import predictors_of

# A task's text that is this long and stands in a prompt was put there as an example.
SHORTEST_PASTED = 20
NO_SUCH_MODEL = "This campaign has no such language model. It may have been removed."


@dataclass(frozen=True)
class Setup:
    url: str = ""
    model: str = ""
    text: str = ""
    sends_images: bool = True
    input_price: float | None = None
    output_price: float | None = None

    @property
    def fingerprint(self) -> str:
        """A digest of what is sent and where, to tell that the owner saw just this."""
        return digest((self.url, self.model, self.text, self.sends_images))


@dataclass(frozen=True)
class Current:
    """A model's last stored prompt, and what the next run would send."""

    predictor: Predictor
    prompt: Prompt
    setup: Setup
    outdated: bool  # The owner's own wording is older than the questions.


def models_of(session: Session, campaign_id: int) -> list[tuple[Predictor, Prompt]]:
    """Each language model with its last prompt, the one set up last first."""
    last = select(func.max(Prompt.id)).group_by(col(Prompt.predictor_id))
    query = select(Predictor, Prompt).join(Prompt).where(Predictor.campaign_id == campaign_id)
    return list(session.exec(query.where(col(Prompt.id).in_(last)).order_by(col(Prompt.id).desc())))


def current(session: Session, campaign: Campaign, predictor_id: int) -> Current:
    """A prompt that was never edited follows the campaign's instructions, questions and gold."""
    for predictor, prompt in models_of(session, campaign.id):
        if predictor.id == predictor_id:
            written, setup = wording.write(session, campaign), _setup_of(prompt)
            if prompt.edited_for is None:
                return Current(predictor, prompt, replace(setup, text=written.text), False)
            return Current(predictor, prompt, setup, prompt.edited_for != written.questions)
    raise NotFound(NO_SUCH_MODEL)


def usual_text(instance: Instance, campaign: Campaign) -> str:
    with instance.db.read() as session:
        return wording.write(session, campaign).text


def setup_for(instance: Instance, campaign: Campaign, model: str) -> Current | None:
    """How the model of that name was last set up, if it ever was."""
    with instance.db.read() as session:
        ours = (p.id for p, last in models_of(session, campaign.id) if last.model == model.strip())
        return next((current(session, campaign, predictor_id) for predictor_id in ours), None)


def save(instance: Instance, campaign_id: int, typed: Setup) -> int:
    """Stores a setup, and returns its model's id.

    Other wording for a model that has replied makes a further model, “NAME (2)”, so that
    the two can be compared and no reply is credited to a prompt that it never saw.
    """
    setup = _checked(typed)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.rehearsal:
            raise UserError(
                f"A {campaign.simulation} takes no predictions. Ask in a real campaign."
            )
        same_name = [
            current(session, campaign, predictor.id)
            for predictor, prompt in models_of(session, campaign_id)
            if prompt.model == setup.model
        ]
        fitting = [one for one in same_name if one.setup.text == setup.text]
        fitting += [one for one in same_name if not _is_used(session, one.predictor.id)]
        predictor = fitting[0].predictor if fitting else _added(instance, session, campaign, setup)
        store(instance, session, campaign, predictor.id, setup)
        return predictor.id


def check_up_to_date(now: Current) -> None:
    if now.outdated:
        raise UserError(
            "The questions have changed since this prompt was edited. Check it and save it again, "
            "on its page or with --prompt."
        )


def to_send(instance: Instance, session: Session, campaign: Campaign, now: Current) -> Prompt:
    """The stored prompt for a run that is about to start."""
    check_up_to_date(now)
    if now.setup == _setup_of(now.prompt):
        return now.prompt
    return store(instance, session, campaign, now.predictor.id, now.setup)


def store(
    instance: Instance, session: Session, campaign: Campaign, predictor_id: int, setup: Setup
) -> Prompt:
    written = wording.write(session, campaign)
    if not _is_used(session, predictor_id):
        session.exec(delete(Example).where(col(Example.predictor_id) == predictor_id))
    earlier = select(Prompt).filter_by(predictor_id=predictor_id).order_by(col(Prompt.id).desc())
    prompt = session.exec(earlier).first()
    if prompt is None or _setup_of(prompt).fingerprint != setup.fingerprint:
        prompt = Prompt(predictor_id=predictor_id, made_at=instance.clock(), **vars(setup))
    prompt.sqlmodel_update(vars(setup))
    prompt.edited_for = None if setup.text == written.text else written.questions
    session.add(prompt)
    shown = {task for task, item in written.examples.items() if item in setup.text}
    if prompt.edited_for:
        pasted = (func.length(Task.text) >= SHORTEST_PASTED, func.instr(setup.text, Task.text) > 0)
        shown.update(session.exec(select(Task.id).where(Task.within(campaign), *pasted)))
    for task in shown:
        session.merge(Example(predictor_id=predictor_id, task_id=task))
    session.flush()
    return prompt


def _checked(typed: Setup) -> Setup:
    where = endpoint.checked_endpoint(typed.url, typed.model)
    endpoint.check_values(input_price=typed.input_price, output_price=typed.output_price)
    text = checked_text(typed.text, "the prompt").strip()
    if not text:
        raise InvalidValues({"text": "Please give a prompt."})
    endpoint.check_holds_no_key(text=text)
    return replace(typed, url=where.url, model=where.model, text=text)


def _setup_of(prompt: Prompt) -> Setup:
    return Setup(**{name: getattr(prompt, name) for name in vars(Setup())})


def _is_used(session: Session, predictor_id: int) -> bool:
    """Whether a model has given a valid reply, or is being asked."""
    runs = select(PromptRun.id).join(Prompt).where(Prompt.predictor_id == predictor_id).limit(1)
    running = select(Job.id).where(Job.state == JobState.RUNNING)
    return any(
        session.exec(query).first()
        for query in (
            runs.join(Reply).where(Reply.problem == ""),
            runs.where(col(PromptRun.job_id).in_(running)),
        )
    )


def _added(instance: Instance, session: Session, campaign: Campaign, setup: Setup) -> Predictor:
    taken = {predictor.key for predictor in predictors_of(session, campaign.id)}
    names = (f"{setup.model} ({number})" if number > 1 else setup.model for number in count(1))
    name = next(name for name in names if name_key(name) not in taken)
    predictor = Predictor(
        campaign_id=campaign.id,
        name=name,
        key=name_key(name),
        kind=PredictorKind.CHAT,
        added_at=instance.clock(),
    )
    session.add(predictor)
    session.flush()
    return predictor
