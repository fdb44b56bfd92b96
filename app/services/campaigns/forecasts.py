"""How many more answers a campaign will take."""

from dataclasses import astuple

import numpy as np

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.app.models import Campaign
from crowdsift.app.services.tasks.labels import Labels


def settings_of(campaign: Campaign) -> str:
    """The settings that a plan's forecast of answers rests on, as text to compare."""
    overlap = campaign.overlap
    settings = [overlap.fewest, overlap.most, overlap.confidence, campaign.screening]
    if campaign.has_codebook:
        settings += [campaign.fixed_answers, campaign.codebook_version]
    if campaign.model_rule.closes:
        settings += astuple(campaign.model_rule)
    return " ".join(map(str, settings))


def answers_to_go(campaign: Campaign, current: Labels) -> int:
    """An applied plan's forecast at first, giving way to the engine's as the answers come in.

    The engine starts from a cautious guess at the crowd, and knows nothing of whom screening
    will keep. The plan simulated both.
    """
    standing, overlap = current.standing, campaign.overlap
    is_planned = campaign.planned_for == settings_of(campaign) and not campaign.has_team
    if not (is_planned and campaign.planned_answers):
        return standing.answers_to_go
    planned = campaign.planned_answers * np.count_nonzero(standing.status != Status.GOLD)
    left = planned - standing.spent
    if left <= 0:
        return standing.answers_to_go
    weight = left / planned
    blend = weight * left + (1 - weight) * standing.answers_to_go

    given = standing.answers[np.isin(standing.status, (Status.OPEN, Status.NEEDS_WORKER))]
    least, most = np.maximum(overlap.fewest - given, 1).sum(), (campaign.most_answers - given).sum()
    if campaign.weighs_models and campaign.model_rule.closes:
        least = 0  # Open tasks may yet close without their fewest answers.
    answers = round(float(np.clip(blend, least, most)))
    if campaign.budget is None:
        return answers
    return min(answers, max(campaign.budget - current.spent, 0))
