"""Opens a ready design as a demo: simulated annotators answer, and then a simulated reviewer."""

from crowdsift.app.demo.designs import ReadyDesign
from crowdsift.app.files.problems import counted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.campaigns.creation import deleted_if_refused
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.designs import setup
from crowdsift.app.services.importing.steps import wait_for_refit
from crowdsift.app.services.planning.rehearsal.driver import AppDriver
from crowdsift.app.services.planning.rehearsal.running import KIND
from crowdsift.app.services.planning.rehearsal.setup import SimulatedCrowd
from crowdsift.app.services.planning.rehearsal.truths import CodebookTruth
from crowdsift.app.services.review import audit, question_rulings
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.teams import decisions, disputes
from crowdsift.simulator.turns import play

REVIEWER = "Simulated reviewer"


def open_demo(instance: Instance, design: ReadyDesign) -> Campaign:
    """Makes a demo and starts its job. Returns the campaign, in which the work then goes on."""
    example = design.example()
    made = setup.create_campaign(instance, design, example)
    with deleted_if_refused(instance, made.id):
        truth = setup.draw_truth(instance, made, design, example.truths)
        crowd = setup.staff(instance, made.id, design, truth)

        def work(progress: Progress) -> JobResult:
            return JobResult(made.id, _run(instance, crowd, truth, design.audits, progress))

        jobs.start(instance, KIND, made.name, work, made.id)
    return made


def _run(
    instance: Instance, crowd: SimulatedCrowd, truth: CodebookTruth, audits: int, progress: Progress
) -> str:
    """Plays the demo to its end, and says what happened."""
    campaign, people = crowd.campaign, crowd.world.people[: len(crowd.tokens)]
    most = campaign.size * min(campaign.most_answers, len(people))
    driver = AppDriver(instance, crowd, lambda answers: progress(answers / most))

    def answer_what_is_open() -> None:
        # A refit or an audit can lower a confidence, and so open its task again.
        before = None
        while before != driver.answers:
            before = driver.answers
            wait_for_refit(instance, campaigns.get(instance, campaign.id))
            play(people, driver)

    answer_what_is_open()
    if campaign.has_team:
        reviewed = _decide(instance, campaign.id, truth)
        review = f"decided {counted(reviewed, 'conflict')}"
    else:
        reviewed = 0
        while reviewed < audits and _audit_next(instance, campaign.id, truth):
            reviewed += 1
            progress(driver.answers / most)
        review = f"audited {counted(reviewed, 'task')}"
    answer_what_is_open()
    given = f"The annotators gave {counted(driver.answers, 'answer')}"
    return f"{given}, and a simulated reviewer {review}." if reviewed else f"{given}."


def _decide(instance: Instance, campaign_id: int, truth: CodebookTruth) -> int:
    """Decides every other conflict, and leaves the rest for the visitor."""
    campaign, chosen = campaigns.get(instance, campaign_id), []
    for dispute in disputes.disputes_in(disputes.team_of(instance, campaign))[::2]:
        right = truth.world.truth[truth.places[dispute.task_id]].get(dispute.question.id)
        if right is not None and dispute.can_be_decided:
            chosen.append(decisions.Decision(dispute, right, "It is the made-up truth."))
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        decisions.store(session, campaign, chosen, REVIEWER, instance.clock())
    return len(chosen)


def _audit_next(instance: Instance, campaign_id: int, truth: CodebookTruth) -> bool:
    """Audits the random sample's next task by the made-up truth. False if none is left."""
    campaign = campaigns.get(instance, campaign_id)
    if card := audit.next_card(instance, campaign, labels.current(instance, campaign)):
        sent = truth.world.codebook.to_form(truth.world.truth[truth.places[card.task_id]])
        question_rulings.audit(instance, campaign, card.task_id, sent, REVIEWER)
    return card is not None
