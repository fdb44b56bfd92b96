"""Deleting a campaign."""

from sqlalchemy import delete
from sqlmodel import col

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import CampaignState, Owner
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import cleanup


def delete_campaign(instance: Instance, campaign_id: int, typed_name: str) -> None:
    """Hides the campaign at once, and removes its rows and media in the background."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if name_key(typed_name) != campaign.key:
            raise UserError("That is not this campaign’s name, so nothing was deleted.")
        campaign.state, campaign.key, campaign.size = CampaignState.HIDDEN, None, 0
        campaigns.invalidate(campaign)
        session.exec(delete(Owner).where(col(Owner.reviews_campaign_id) == campaign_id))
    instance.live(campaign_id).text.discard()
    instance.engines.pop(campaign_id, None)
    instance.runner.submit(lambda: cleanup.clear_away(instance))
