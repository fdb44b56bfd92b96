"""Which of the optional pages apply to a campaign: those of its way, and any that it uses."""

from typing import NamedTuple

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, ScreeningMode, Study, Way
from crowdsift.app.services.tasks import learning_tasks
from crowdsift.app.services.tasks.kinds import kinds_of


class Applying(NamedTuple):
    training: bool
    planning: bool
    recruiting: bool
    models: bool


def applying(instance: Instance, campaign: Campaign) -> Applying:
    with instance.db.read() as session:
        has_study = session.get(Study, campaign.id) is not None
        has_rounds = bool(learning_tasks.rounds_of(session, campaign.id))
    for_crowd = campaign.way == Way.CROWD and not campaign.has_team
    trains = campaign.screening != ScreeningMode.NONE or has_rounds
    return Applying(
        training=trains or (for_crowd and kinds_of(instance, campaign).can_have_gold),
        planning=for_crowd or (campaign.planned_for is not None and not campaign.has_team),
        recruiting=for_crowd or has_study,
        models=campaign.way == Way.MODEL or campaign.uses_models,
    )
