"""Making a campaign and its team in one go."""

from collections.abc import Sequence

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.campaigns.deletion import delete_campaign
from crowdsift.app.services.teams import allocation
from crowdsift.app.services.teams.designs import Design


def set_up_or_delete(
    instance: Instance, made: Campaign, names: Sequence[str], design: Design
) -> None:
    """Gives a campaign that was just made its team. If its tasks do not suit one, deletes it."""
    try:
        allocation.set_up(instance, made.id, names, design)
    except UserError:
        delete_campaign(instance, made.id, made.name)
        raise
