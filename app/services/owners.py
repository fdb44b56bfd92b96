"""Who may log in."""

import hashlib

from sqlmodel import Session, col, select
from werkzeug.security import check_password_hash, generate_password_hash

from crowdsift.algorithms.names import name_key
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Owner
from crowdsift.app.models.base import new_token
from crowdsift.app.services.names import checked_name

FIRST_OWNER = "owner"
SHORTEST_PASSWORD = 8

Ticket = tuple[int, str]


def first_owner(instance: Instance) -> Owner:
    """Made on first use, with a setup token and no password."""
    with instance.db.write() as session:
        return _first_owner(session)


def everyone(instance: Instance) -> list[Owner]:
    with instance.db.read() as session:
        return list(session.exec(select(Owner).order_by(col(Owner.id))))


def add(instance: Instance, typed_name: str) -> None:
    name = checked_name(typed_name, "the co-owner’s name")
    with instance.db.write() as session:
        if session.exec(select(Owner).where(Owner.key == name_key(name))).first():
            raise UserError(f"There is an owner called “{name}” already.")
        session.add(Owner(name=name, key=name_key(name), setup_token=new_token()))


def remove(instance: Instance, owner_id: int, by: Owner) -> None:
    """Nobody removes themselves, so someone who can log in is always left."""
    if owner_id == by.id:
        raise UserError("You cannot remove yourself. Ask another owner.")
    with instance.db.write() as session:
        _load(session, by.id)  # The other may have just removed them.
        session.delete(_load(session, owner_id))


def reset_password(instance: Instance, owner_id: int | None = None) -> Owner:
    """Forget the password, which ends every login, and issue a new setup token."""
    with instance.db.write() as session:
        owner = _load(session, owner_id) if owner_id else _first_owner(session)
        owner.password_hash = None
        owner.setup_token = new_token()
        return owner


def begin_password_change(instance: Instance, owner_id: int) -> Owner:
    """The old password holds until the new one is set."""
    with instance.db.write() as session:
        owner = _load(session, owner_id)
        owner.setup_token = new_token()
        return owner


def awaiting_setup(instance: Instance, token: str) -> Owner:
    with instance.db.read() as session:
        return _by_setup_token(session, token)


def set_password(instance: Instance, token: str, password: str) -> Owner:
    if len(password) < SHORTEST_PASSWORD:
        raise UserError(f"Use at least {SHORTEST_PASSWORD} characters.")
    password_hash = generate_password_hash(password)
    with instance.db.write() as session:
        owner = _by_setup_token(session, token)
        owner.password_hash = password_hash
        owner.setup_token = None
        return owner


def with_passwords(instance: Instance) -> list[Owner]:
    return [owner for owner in everyone(instance) if owner.password_hash]


def log_in(instance: Instance, name: str, password: str) -> Owner:
    """A sole owner need not give a name."""
    owners = with_passwords(instance)
    for owner in owners:
        named = len(owners) == 1 or owner.key == name_key(name)
        if named and check_password_hash(owner.password_hash or "", password):
            return owner
    raise UserError(f"That {'name or ' if len(owners) > 1 else ''}password is not right.")


def ticket_for(owner: Owner) -> Ticket:
    """What a browser keeps after logging in. A new password ends it."""
    return owner.id, hashlib.sha256((owner.password_hash or "").encode()).hexdigest()[:16]


def logged_in(instance: Instance, ticket: Ticket | None) -> Owner | None:
    if ticket is None:
        return None
    with instance.db.read() as session:
        owner = session.get(Owner, ticket[0])
    return owner if owner and ticket_for(owner) == tuple(ticket) else None


def _load(session: Session, owner_id: int) -> Owner:
    owner = session.get(Owner, owner_id)
    if owner is None:
        raise NotFound("There is no such owner.")
    return owner


def _first_owner(session: Session) -> Owner:
    owner = session.exec(select(Owner).order_by(col(Owner.id))).first()
    if owner is None:
        owner = Owner(name=FIRST_OWNER, key=FIRST_OWNER, setup_token=new_token())
        session.add(owner)
    return owner


def _by_setup_token(session: Session, token: str) -> Owner:
    owner = session.exec(select(Owner).where(Owner.setup_token == token)).first()
    if owner is None:
        raise NotFound(
            "This link has been used already. Log in, or run “crowdsift reset-password” "
            "for a new one."
        )
    return owner
