"""A campaign's annotators with their personal links, for a program to read and add to."""

from collections.abc import Collection, Sequence

from sqlmodel import select

from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Phase, Source
from crowdsift.app.services.campaigns.exporting import exports, lists
from crowdsift.app.services.campaigns.exporting.export_table import Export, yes_or_no
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.teams import allocation
from crowdsift.app.services.workers import identities, members


def page(
    instance: Instance, campaign: Campaign, root: str | None, paging: lists.Paging
) -> lists.Page:
    """The annotators' export, with `id`, `in_team` and `link`. With no `root`, links are blank."""
    subject = (campaign.id, "annotators", root is None)
    return lists.paged(instance, subject, paging, lambda: (_table(instance, campaign, root), None))


def add(
    instance: Instance, campaign: Campaign, names: Sequence[str], root: str | None
) -> lists.Page:
    """Invites these people, into the team if there is one, and returns their rows."""
    if campaign.has_team:
        ids = allocation.add_coders(instance, campaign.id, names)
    else:
        ids = [member.worker_id for member in members.invite(instance, campaign.id, names)]
    return _rows_of(instance, campaign.id, root, ids)


def set_excluded(
    instance: Instance, campaign: Campaign, worker_id: int, excluded: bool, root: str | None
) -> lists.Page:
    """Excludes someone's answers or counts them again, and returns their row."""
    members.set_excluded(instance, campaign.id, worker_id, excluded)
    return _rows_of(instance, campaign.id, root, [worker_id])


def _rows_of(
    instance: Instance, campaign_id: int, root: str | None, ids: Collection[int]
) -> lists.Page:
    table = _table(instance, campaigns.get(instance, campaign_id), root)
    by_id = {row[-3]: row for row in table.rows}
    return lists.page_of(table.columns, [by_id[id] for id in dict.fromkeys(ids) if id in by_id])


def _table(instance: Instance, campaign: Campaign, root: str | None) -> Export:
    table = exports.table_of(instance, campaign, "annotators")
    added: dict[Cell, list[Cell]] = {}
    with instance.db.read() as session:
        ours = session.exec(select(Membership).filter_by(campaign_id=campaign.id))
        memberships = {member.worker_id: member for member in ours}
        for worker, name in identities.distinct_names(session, campaign.id):
            member = memberships[worker.id]
            # As on the pages: a participant comes by their platform's link, and nobody by a file.
            has_link = root and worker.source == Source.IN_HOUSE and member.phase != Phase.IMPORTED
            link = f"{root}/work/{member.token}" if has_link else None
            added[name] = [worker.id, yes_or_no(member.in_team), link]
    # A question of the questionnaire may have one of these names, on which programs rely.
    last = ["id", "in_team", "link"]
    return Export(
        [*free_names(table.columns, last), *last],
        [[*row, *added[row[0]]] for row in table.rows if row[0] in added],
    )
