"""The settings that follow from who will answer."""

from typing import Any

from sqlmodel import Session, select

from crowdsift.app.models import Answer, Campaign, Way

DEFAULTS: dict[Way, dict[str, Any]] = {
    Way.COLLEAGUES: {"fewest_answers": 2, "model_answers": None},
    # Two strangers who guess agree too often.
    Way.CROWD: {"fewest_answers": 3, "model_answers": None},
    Way.MODEL: {"fewest_answers": 2, "model_answers": 1},
}


def defaults_of(way: Way, most_answers: int) -> dict[str, Any]:
    """A way's defaults, as far as they fit under the most answers a task."""
    defaults = DEFAULTS[way]
    return defaults | {"fewest_answers": min(defaults["fewest_answers"], max(most_answers, 2))}


def defaults_on_change(
    session: Session, campaign: Campaign, way: Way, most_answers: int
) -> dict[str, Any]:
    """The settings that change along with the way.

    What the owner chose stays, and so does everything once there is an answer or a team.
    """
    answer = select(Answer.id).where(Answer.campaign_id == campaign.id).limit(1)
    if way == campaign.way or campaign.has_team or session.exec(answer).first():
        return {}
    old, new = defaults_of(campaign.way, campaign.most_answers), defaults_of(way, most_answers)
    return {name: new[name] for name in new if getattr(campaign, name) == old[name] != new[name]}
