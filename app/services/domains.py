"""Domains, which campaigns share by name."""

from sqlalchemy import delete
from sqlmodel import Session, col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.models import Campaign, Detection, Domain, Task


def domain_named(session: Session, name: str) -> Domain:
    domain = session.exec(select(Domain).where(Domain.key == name_key(name))).first()
    if domain is None:
        domain = Domain(name=name, key=name_key(name))
        session.add(domain)
        session.flush()
    return domain


def give_domain(session: Session, task: Task, name: str) -> None:
    """From the lab's file or by hand, so detection leaves it alone. A blank name removes it."""
    task.domain_id = domain_named(session, name).id if name else None
    session.exec(delete(Detection).where(col(Detection.task_id) == task.id))


def domain_names(session: Session) -> dict[int, str]:
    return dict(session.exec(select(Domain.id, Domain.name)).all())


def domains_of(session: Session, campaign: Campaign) -> dict[int, str]:
    """The names of the domains that a campaign's tasks have, in alphabetical order."""
    used = session.exec(select(Task.domain_id).where(Task.within(campaign)).distinct())
    names = domain_names(session)
    ids = {domain_id or campaign.domain_id for domain_id in used}
    return {key: names[key] for key in sorted(ids, key=lambda key: names[key].casefold())}
