"""What a study still lacks before participants should be sent to it."""

from dataclasses import dataclass

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, GoldRole, ScreeningMode, Study
from crowdsift.app.services.common import two_studies
from crowdsift.app.services.recruiting.study_rules import problems_with
from crowdsift.app.services.tasks import gold, learning_tasks
from crowdsift.app.storage.codebooks import load_codebook


@dataclass(frozen=True)
class Readiness:
    gold_needed: int
    gold_there: int
    problems: list[str]

    @property
    def lacks_gold(self) -> bool:
        return self.gold_there < self.gold_needed

    @property
    def is_ready(self) -> bool:
        return not self.problems and not self.lacks_gold


def readiness_of(instance: Instance, campaign: Campaign, study: Study) -> Readiness:
    with instance.db.read() as session:
        needed = learning_tasks.learning_tasks_wanted(session, campaign)
        codebook = load_codebook(session, campaign)
        in_two = two_studies.is_on(session, campaign)
        after_cut = in_two and two_studies.has_rounds(session, campaign)
    # Settings that were stored by an earlier version may not pass today's checks.
    problems = list(problems_with(study, in_two).values())
    if campaign.state != CampaignState.OPEN:
        problems.append(f"The campaign is {campaign.state}.")
    if not study.accepting and not after_cut:
        problems.append("“Take new participants” is off.")
    if in_two and not study.screening_reward:
        problems.append("The first study has no reward.")
    if not study.quota and (in_two or campaign.screening == ScreeningMode.NONE):
        problems.append("The number of tasks for each participant is 0, which leaves no work.")
    if codebook and not codebook.active:
        problems.append("The campaign has no questions yet.")
    elif codebook and needed and not any(q.has_right_answer for q in codebook.active):
        problems.append(
            "Training is on, but no question has a right answer to train on. Turn it off."
        )
        needed = 0  # No gold could be marked.
    return Readiness(needed, gold.split(instance, campaign)[GoldRole.LEARNING], problems)
