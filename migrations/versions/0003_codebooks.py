"""Codebooks: several questions a task, a questionnaire, and tasks with named fields."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_questions()
    _add_responses()
    _add_known_values()
    _add_profiles()
    _add_settings()
    _make_optional("answer", "choice_id", numbered=True)
    _make_optional("revision", "earlier_choice_id", numbered=True)
    _make_optional("gold", "choice_id", numbered=False)


def _add_questions() -> None:
    op.create_table(
        "question",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("in_questionnaire", sa.Boolean(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("prompt", sa.String(), nullable=False),
        sa.Column("definition", sa.String(), nullable=False),
        sa.Column("required", sa.Boolean(), nullable=False),
        sa.Column("opinion", sa.Boolean(), nullable=False),
        sa.Column("show_if", sa.JSON()),
        sa.Column("least", sa.Float()),
        sa.Column("most", sa.Float()),
        sa.Column("tolerance", sa.Float()),
        sa.Column("added_in", sa.Integer(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("former_names", sa.JSON()),
        _belongs("question", "campaign"),
        sa.PrimaryKeyConstraint("id", name="pk_question"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_question_campaign_id", "question", ["campaign_id"])
    op.add_column("choice", sa.Column("question_id", sa.Integer()))
    for name in ("code", "definition"):
        op.add_column("choice", sa.Column(name, sa.String(), nullable=False, server_default=""))
    op.add_column(
        "choice", sa.Column("exclusive", sa.Boolean(), nullable=False, server_default="0")
    )
    op.add_column("choice", sa.Column("added_in", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("choice", sa.Column("retired_in", sa.Integer()))


def _add_responses() -> None:
    op.create_table(
        "response",
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        _belongs("response", "answer"),
        sa.PrimaryKeyConstraint("answer_id", "question_id", name="pk_response"),
        sqlite_with_rowid=False,
    )
    op.add_column("answer", sa.Column("version", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("answer", sa.Column("swapped", sa.Boolean()))
    op.add_column("revision", sa.Column("earlier_responses", sa.JSON()))


def _add_known_values() -> None:
    op.create_table(
        "known",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.Column(
            "source", sa.Enum("GOLD", "ADJUDICATION", "AUDIT", name="knownsource"), nullable=False
        ),
        sa.Column("replaced", sa.JSON()),
        sa.Column("ruled_by", sa.String()),
        sa.Column("ruled_at", sa.Float()),
        *(_belongs("known", parent) for parent in ("task", "question", "campaign")),
        sa.PrimaryKeyConstraint("task_id", "question_id", name="pk_known"),
    )
    for column in ("question_id", "campaign_id"):
        op.create_index(f"ix_known_{column}", "known", [column])


def _add_profiles() -> None:
    op.create_table(
        "profile",
        sa.Column("membership_id", sa.Integer(), nullable=False),
        sa.Column("responses", sa.JSON(), nullable=False),
        sa.Column("given_at", sa.Float(), nullable=False),
        _belongs("profile", "membership"),
        sa.PrimaryKeyConstraint("membership_id", name="pk_profile"),
    )


def _add_settings() -> None:
    defaults = {"codebook_version": "0", "questionnaire_version": "0", "fixed_answers": "3"}
    for name, default in defaults.items():
        column = sa.Column(name, sa.Integer(), nullable=False, server_default=default)
        op.add_column("campaign", column)
    op.add_column("campaign", sa.Column("field_formats", sa.JSON()))
    op.add_column("task", sa.Column("fields", sa.JSON()))
    op.add_column("task", sa.Column("finished_in", sa.Integer()))


def _belongs(table: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [f"{parent}_id"], [f"{parent}.id"], name=f"fk_{table}_{parent}_id", ondelete="CASCADE"
    )


def _make_optional(table: str, column: str, *, numbered: bool) -> None:
    """Lets a column be empty, for which SQLite rebuilds the table.

    The highest id ever given is carried over, so that a deleted row's id does not come back.
    """
    run = op.get_bind().exec_driver_sql
    highest = run("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).scalar()
    with op.batch_alter_table(table, table_kwargs={"sqlite_autoincrement": numbered}) as rebuilt:
        rebuilt.alter_column(column, existing_type=sa.Integer(), nullable=True)
    if highest is not None:
        run("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        run("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", (table, highest))
