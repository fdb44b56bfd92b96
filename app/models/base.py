import secrets
from typing import Any

from sqlalchemy import JSON, Column
from sqlmodel import Field, SQLModel

# SQLite migrations rebuild a table, and can only carry over constraints that have names.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

# Open pages and the live engine hold ids, so a deleted row's id must not come back.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)


def belongs_to(table: str, **options: Any) -> Any:
    """A reference whose row is deleted with the row it refers to."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", **options)


def optional_json() -> Any:
    """A JSON column in which None is NULL."""
    return Field(default=None, sa_column=Column(JSON(none_as_null=True)))


def new_token() -> str:
    return secrets.token_urlsafe(16)
