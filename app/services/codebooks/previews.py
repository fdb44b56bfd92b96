"""The annotator's form as it would look, beside a real task."""

from dataclasses import dataclass, field, replace

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.rules import faults
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.codebooks.drafts import Draft, drafted
from crowdsift.app.services.tasks import cards
from crowdsift.app.services.tasks.shown_fields import arranged


@dataclass(frozen=True)
class Preview:
    codebook: Codebook  # As annotators read it.
    chosen: dict[int, list[str]] = field(default_factory=dict)  # What brings a follow-up into view.
    problems: list[str] = field(default_factory=list)  # Why it could not be saved as it stands.
    is_whole: bool = True  # Whether the form has no other questions.


def of_codebook(codebook: Codebook) -> Preview:
    return Preview(codebook.as_shown(False))


def of_draft(codebook: Codebook, draft: Draft) -> Preview:
    """A question as typed so far, after those that it follows up."""
    try:
        question = drafted(codebook, draft)
    except UserError as error:
        return Preview(Codebook(()), problems=[str(error)])
    each = {**codebook.by_id, question.id: question}
    found = faults(Codebook(tuple(each.values())))
    problems = list(dict.fromkeys(f.message for f in found if f.question == question.id))
    chain = [replace(question, name=question.name or "Your question", retired=False)]
    chosen: dict[int, list[str]] = {}
    while (condition := chain[0].show_if) and condition.question not in {question.id, *chosen}:
        parent = each[condition.question]
        chosen[parent.id] = [str(c.id) for c in parent.offered if c.id in condition.choices][:1]
        chain.insert(0, parent)
    is_whole = {q.id for q in codebook.active} <= {q.id for q in chain}
    return Preview(Codebook(tuple(chain)).as_shown(False), chosen, problems, is_whole)


def sample_card(
    instance: Instance, campaign: Campaign, codebook: Codebook, after: int = 0
) -> cards.Card | None:
    """The task after that one, laid out as these questions would have it."""
    if (card := cards.card_after(instance, campaign, after)) is None:
        return None
    with instance.db.read() as session:
        fields = cards.load_task(session, campaign, card.task_id).fields
    if not fields or not codebook.has_pairs:
        return card
    return replace(card, fields=arranged(fields, campaign.field_formats or {}, codebook))
