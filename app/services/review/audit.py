"""How right the labels are: by the model's estimate, and by a blind random sample."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from sqlmodel import col, select

from crowdsift.algorithms.agreement import wilson_interval
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole
from crowdsift.app.services import labels
from crowdsift.app.services.cards import Card, card_for


@dataclass(frozen=True)
class Accuracy:
    estimated: float | None
    calibrated_on: int
    right: int
    audited: int
    adjudicated: int

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right, self.audited)


def accuracy(instance: Instance, campaign: Campaign, current: labels.Labels) -> Accuracy:
    """An audited label is judged as it stood when the owner answered."""
    matches = select(col(Gold.choice_id) == Gold.replaced_choice_id).where(
        Gold.campaign_id == campaign.id,
        Gold.role == GoldRole.AUDIT,
        col(Gold.replaced_choice_id).is_not(None),
    )
    with instance.db.read() as session:
        results = session.exec(matches).all()
    confidence = current.standing.confidence[current.inferred]
    return Accuracy(
        float(confidence.mean()) if len(confidence) else None,
        current.standing.calibrated_on,
        sum(results),
        len(results),
        list(current.rulings.values()).count(labels.RULING_WORDS[GoldRole.ADJUDICATED]),
    )


def next_card(instance: Instance, campaign: Campaign, current: labels.Labels) -> Card | None:
    """The order is random but fixed, so that reloading cannot draw an easier task."""
    tasks, labelled = current.standing.tasks, np.zeros(len(current.standing.tasks), bool)
    labelled[current.inferred] = True
    order = np.random.default_rng(crc32(str(campaign.created_at).encode())).permutation(len(tasks))
    with instance.db.read() as session:
        for place in order[labelled[order]]:
            if session.get(Gold, tasks[place]) is None:
                return card_for(session, tasks[place])
    return None
