"""Labels that rest on every answer so far, for whatever a lab takes away."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import Session

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import steps
from crowdsift.app.services.tasks import labels


@contextmanager
def with_labels(
    instance: Instance, campaign_id: int
) -> Iterator[tuple[Session, Campaign, labels.Labels]]:
    """A read, and fully fitted labels. It starts over, twice at most, if the campaign changes."""
    for tries_left in (2, 1, 0):
        fitted = campaigns.get(instance, campaign_id)
        steps.wait_for_refit(instance, fitted)
        current = labels.current(instance, fitted)
        with steps.whole_view(instance, campaign_id) as (session, campaign):
            version = current.sheet.codebook.version if current.sheet else 0
            same_questions = version == campaign.codebook_version
            if same_questions and (campaign.revision == fitted.revision or not tries_left):
                yield session, campaign, current
                return
    raise UserError("The questions are being changed. Try again in a moment.")
