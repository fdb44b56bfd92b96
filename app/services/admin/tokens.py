"""The tokens with which programs use the API."""

import hashlib
import secrets

from sqlalchemy import delete, update
from sqlmodel import col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import InvalidValues, NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import ApiToken, Owner
from crowdsift.app.services.common.names import checked_name

PREFIX = "crowdsift_"  # Tells a reader, or a scanner of repositories, what has leaked.
NOTE_USE_EVERY_SECONDS = 3600


def create(
    instance: Instance, typed_name: str, read_only: bool = False, by: Owner | None = None
) -> str:
    """Makes a token and returns it. Only its hash is stored, so it cannot be shown again."""
    name = checked_name(typed_name, "the token’s name")
    secret = PREFIX + secrets.token_hex(24)
    with instance.db.write() as session:
        if namesake := session.exec(select(ApiToken).where(ApiToken.key == name_key(name))).first():
            taken = f"There is a token called “{namesake.name}” already."
            raise InvalidValues({"name": f"{taken} Revoke it, or choose another name."})
        maker = by and session.get(Owner, by.id)
        if by and not (maker and maker.password_hash == by.password_hash):
            raise UserError("You have been logged out, so no token was made.")
        token = ApiToken(
            name=name,
            key=name_key(name),
            token_hash=_digest(secret),
            read_only=read_only,
            owner_id=by.id if by else None,
            made_at=instance.clock(),
        )
        session.add(token)
    return secret


def listed(instance: Instance) -> list[ApiToken]:
    with instance.db.read() as session:
        return list(session.exec(select(ApiToken).order_by(col(ApiToken.id))))


def made_by(instance: Instance, owner: Owner) -> list[str]:
    """The names of the tokens that end when this owner is removed, or their password is reset."""
    return [token.name for token in listed(instance) if token.owner_id == owner.id]


def named(instance: Instance, name: str) -> ApiToken:
    with instance.db.read() as session:
        token = session.exec(select(ApiToken).where(ApiToken.key == name_key(name))).first()
    if token is None:
        raise NotFound(f"There is no token “{name}”. “crowdsift token list” shows them all.")
    return token


def revoke(instance: Instance, token_id: int) -> None:
    with instance.db.write() as session:
        session.exec(delete(ApiToken).where(col(ApiToken.id) == token_id))


def in_header(instance: Instance, authorization: str) -> ApiToken | None:
    """The token that an Authorization header holds, if it is valid."""
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() != "bearer":
        return None
    return find(instance, secret.strip())


def find(instance: Instance, secret: str) -> ApiToken | None:
    query = select(ApiToken).where(ApiToken.token_hash == _digest(secret))
    with instance.db.read() as session:
        return session.exec(query).first()


def note_use(instance: Instance, token: ApiToken) -> None:
    """Stores when a token was used, to within an hour, so that few reads cost a write."""
    now = instance.clock()
    if token.used_at is None or now - token.used_at >= NOTE_USE_EVERY_SECONDS:
        with instance.db.write() as session:
            session.exec(update(ApiToken).where(col(ApiToken.id) == token.id).values(used_at=now))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
