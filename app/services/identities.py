"""Which worker a typed name, an id in a link or a name in a file stands for."""

import re
from collections.abc import Collection

from sqlmodel import Session, col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.models import Membership, Source, Worker
from crowdsift.app.services.names import checked_name

_PROLIFIC_ID = re.compile("[0-9a-f]{24}")
_RUNNING_NUMBER = re.compile("[0-9]{1,5}")


def in_house_worker(session: Session, typed_name: str) -> Worker:
    """Someone known only from a file counts too, so that their name is not used twice."""
    name = checked_name(typed_name, "a name")
    known = find(session, name_key(name), (Source.IN_HOUSE, Source.IMPORT))
    return known or add(session, Source.IN_HOUSE, name_key(name), name)


def worker_with_history(session: Session, name: str) -> Worker:
    """A history file may also list Prolific ids, whether or not those people have come yet."""
    if _PROLIFIC_ID.fullmatch(key := name_key(name)):
        known = recruited_worker(session, Source.PROLIFIC, key)
        return known or add(session, Source.IMPORT, key, name)
    return in_house_worker(session, name)


def recruited_worker(session: Session, source: Source, key: str) -> Worker | None:
    """Anyone can type an id into a link, so it never stands for someone who goes by a name."""
    from_files = source == Source.PROLIFIC and _PROLIFIC_ID.fullmatch(key)
    return find(session, key, (source, Source.IMPORT) if from_files else (source,))


def imported_workers(
    session: Session, campaign_id: int, names: Collection[str]
) -> dict[str, Worker]:
    """A name means the campaign's member of that name, else whoever is known by it."""
    members = {name_key(name): worker for worker, name in distinct_names(session, campaign_id)}
    workers = {}
    for name in names:
        key = name_key(checked_name(name, "a worker’s name"))
        # Every tool has an annotator 1, and they are not one person.
        stored_key = f"{key} in {campaign_id}" if _RUNNING_NUMBER.fullmatch(key) else key
        workers[name] = members[key] = (
            members.get(key)
            or find(session, stored_key, (Source.IN_HOUSE, Source.PROLIFIC, Source.IMPORT))
            or add(session, Source.IMPORT, stored_key, name)
        )
    return workers


def distinct_names(session: Session, campaign_id: int) -> list[tuple[Worker, str]]:
    """A campaign's members. Of two from different sources with one name, the later is numbered."""
    members = select(Worker).join(Membership).where(Membership.campaign_id == campaign_id)
    named, taken = [], set()
    for worker in session.exec(members.order_by(col(Membership.id))):
        name, copy = worker.name, 1
        while name_key(name) in taken:
            copy += 1
            name = f"{worker.name} ({copy})"
        taken.add(name_key(name))
        named.append((worker, name))
    return named


def find(session: Session, key: str, sources: Collection[Source]) -> Worker | None:
    query = select(Worker).where(col(Worker.source).in_(sources), Worker.key == key)
    return session.exec(query.order_by(col(Worker.id))).first()


def add(session: Session, source: Source, key: str, name: str) -> Worker:
    worker = Worker(source=source, key=key, name=name)
    session.add(worker)
    session.flush()
    return worker
