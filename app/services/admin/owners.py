"""Who may log in."""

import hashlib

from sqlalchemy import delete, func
from sqlmodel import Session, col, select
from werkzeug.security import check_password_hash, generate_password_hash

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import ApiToken, Login, Owner
from crowdsift.app.models.base import new_token
from crowdsift.app.services.common.names import checked_name

FIRST_OWNER = "owner"
SHORTEST_PASSWORD = 8
_OWNERS = select(Owner).where(col(Owner.reviews_campaign_id).is_(None)).order_by(col(Owner.id))


def first_owner(instance: Instance) -> Owner:
    """The instance's first owner. Made on first use, with a setup token and no password."""
    with instance.db.write() as session:
        return _first_owner(session)


def everyone(instance: Instance) -> list[Owner]:
    """The owners, without reviewers."""
    with instance.db.read() as session:
        return list(session.exec(_OWNERS))


def add(instance: Instance, typed_name: str) -> None:
    name = checked_name(typed_name, "the co-owner’s name")
    with instance.db.write() as session:
        invite(session, name)


def invite(session: Session, name: str) -> Owner:
    """Adds someone who can log in once they have set a password."""
    if namesake := session.exec(select(Owner).where(Owner.key == name_key(name))).first():
        role = "a reviewer" if namesake.reviews_campaign_id else "an owner"
        raise UserError(f"There is {role} called “{name}” already.")
    owner = Owner(name=name, key=name_key(name), setup_token=new_token())
    session.add(owner)
    return owner


def remove(instance: Instance, owner_id: int, by: Owner) -> None:
    """Removes another owner.

    Nobody removes themselves, so someone who can log in is always left.
    """
    if owner_id == by.id:
        raise UserError("You cannot remove yourself. Ask another owner.")
    with instance.db.write() as session:
        _load(session, by.id)  # The other may have just removed them.
        owner = _load(session, owner_id)
        _shut_out(session, owner)
        session.delete(owner)


def reset_password(instance: Instance, owner_id: int | None = None) -> Owner:
    """Forget the password, which ends every login, and issue a new setup token."""
    with instance.db.write() as session:
        owner = _load(session, owner_id) if owner_id else _first_owner(session)
        _shut_out(session, owner)
        owner.password_hash = None
        owner.setup_token = new_token()
        return owner


def count_logins(instance: Instance, owner: Owner) -> int:
    with instance.db.read() as session:
        return session.exec(select(func.count()).where(Login.owner_id == owner.id)).one()


def links_known_to(instance: Instance, owner: Owner) -> int:
    """How many other owners' setup links a removal or reset of this one would replace."""
    with instance.db.read() as session:
        return len(_invited_in_sight_of(session, owner))


def awaiting_setup(instance: Instance, token: str) -> Owner:
    with instance.db.read() as session:
        return _by_setup_token(session, token)


def set_password(instance: Instance, token: str, password: str) -> Owner:
    password_hash = _hashed(password)
    with instance.db.write() as session:
        owner = _by_setup_token(session, token)
        owner.password_hash, owner.setup_token = password_hash, None
        return owner


def change_password(instance: Instance, login: str, password: str) -> None:
    """Sets the password of whoever is logged in, and ends their other logins."""
    password_hash = _hashed(password)
    with instance.db.write() as session:
        owner = _by_login(session, login)
        if owner is None:
            raise UserError("You have been logged out, so the password was not changed.")
        owner.password_hash, owner.setup_token = password_hash, None
        others = col(Login.token_hash) != _digest(login)
        session.exec(delete(Login).where(col(Login.owner_id) == owner.id, others))


def with_passwords(instance: Instance) -> list[Owner]:
    """The owners and reviewers who can log in."""
    with instance.db.read() as session:
        return list(session.exec(select(Owner).where(col(Owner.password_hash).is_not(None))))


def log_in(instance: Instance, name: str, password: str) -> Owner:
    """Checks a name and password. A sole owner need not give a name."""
    owners = with_passwords(instance)
    full = [owner for owner in owners if not owner.reviews_campaign_id]
    for owner in owners:
        unnamed = len(owners) == 1 or (full == [owner] and not name.strip())
        named = unnamed or owner.key == name_key(name)
        if named and check_password_hash(owner.password_hash or "", password):
            return owner
    raise UserError(f"That {'name or ' if len(owners) > 1 else ''}password is not right.")


def begin_login(instance: Instance, owner: Owner) -> str:
    """Records a login for an owner who has just given their password, and returns its token."""
    token = new_token()
    with instance.db.write() as session:
        if _load(session, owner.id).password_hash != owner.password_hash:
            raise UserError("That password has just been changed.")
        session.add(Login(token_hash=_digest(token), owner_id=owner.id))
    return token


def end_login(instance: Instance, login: object) -> None:
    if isinstance(login, str):
        with instance.db.write() as session:
            session.exec(delete(Login).where(col(Login.token_hash) == _digest(login)))


def logged_in(instance: Instance, login: object) -> Owner | None:
    """The owner of the token in a cookie. Cookies of earlier versions hold no token."""
    if not isinstance(login, str):
        return None
    with instance.db.read() as session:
        return _by_login(session, login)


def _by_login(session: Session, login: str) -> Owner | None:
    return session.exec(select(Owner).join(Login).where(Login.token_hash == _digest(login))).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise UserError(f"Use at least {SHORTEST_PASSWORD} characters.")
    return generate_password_hash(password)


def _shut_out(session: Session, owner: Owner) -> None:
    """Ends their logins and tokens, and replaces the setup links by which they could come back."""
    session.exec(delete(ApiToken).where(col(ApiToken.owner_id) == owner.id))
    session.exec(delete(Login).where(col(Login.owner_id) == owner.id))
    for invited in _invited_in_sight_of(session, owner):
        invited.setup_token = new_token()


def _invited_in_sight_of(session: Session, owner: Owner) -> list[Owner]:
    invited = select(Owner).where(col(Owner.password_hash).is_(None))
    sees_links = owner.password_hash and not owner.reviews_campaign_id
    return list(session.exec(invited)) if sees_links else []


def _load(session: Session, owner_id: int) -> Owner:
    owner = session.get(Owner, owner_id)
    if owner is None:
        raise NotFound("There is no such owner.")
    return owner


def _first_owner(session: Session) -> Owner:
    owner = session.exec(_OWNERS).first()
    if owner is None:
        owner = Owner(name=FIRST_OWNER, key=FIRST_OWNER, setup_token=new_token())
        session.add(owner)
    return owner


def _by_setup_token(session: Session, token: str) -> Owner:
    owner = session.exec(select(Owner).where(Owner.setup_token == token)).first()
    # Earlier versions left a token behind when a change of password was abandoned.
    if owner is None or owner.password_hash:
        raise NotFound("This link has been used or replaced. Log in, or ask for a new one.")
    return owner
