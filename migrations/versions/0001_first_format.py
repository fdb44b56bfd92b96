"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "domain",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_domain"),
        sa.UniqueConstraint("key", name="uq_domain_key"),
    )
    op.create_table(
        "owner",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=True),
        sa.Column("setup_token", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_owner"),
        sa.UniqueConstraint("key", name="uq_owner_key"),
        sa.UniqueConstraint("setup_token", name="uq_owner_setup_token"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "setting",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_setting"),
    )
    op.create_table(
        "worker",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column(
            "source",
            sa.Enum("IN_HOUSE", "PROLIFIC", "PLATFORM", "IMPORT", "SIMULATED", name="source"),
            nullable=False,
        ),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_worker"),
        sa.UniqueConstraint("source", "key", name="uq_worker_source_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "campaign",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=True),
        sa.Column(
            "state",
            sa.Enum("OPEN", "PAUSED", "CLOSED", "HIDDEN", name="campaignstate"),
            nullable=False,
        ),
        sa.Column("join_token", sa.String(), nullable=False),
        sa.Column("instructions", sa.String(), nullable=False),
        sa.Column("ordered_choices", sa.Boolean(), nullable=False),
        sa.Column("domain_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.Column("rehearsal", sa.Boolean(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("fewest_answers", sa.Integer(), nullable=False),
        sa.Column("most_answers", sa.Integer(), nullable=False),
        sa.Column("stop_confidence", sa.Float(), nullable=True),
        sa.Column("budget", sa.Integer(), nullable=True),
        sa.Column("policy", sa.String(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("starters", sa.Integer(), nullable=False),
        sa.Column("lease_minutes", sa.Float(), nullable=False),
        sa.Column("hourly_pay", sa.Float(), nullable=False),
        sa.Column(
            "screening",
            sa.Enum("NONE", "TRAIN", "ROUNDS", "ROLLING", name="screeningmode"),
            nullable=False,
        ),
        sa.Column("batch_size", sa.Integer(), nullable=False),
        sa.Column("learning_tasks", sa.Integer(), nullable=False),
        sa.Column("candidates", sa.Integer(), nullable=False),
        sa.Column("keep", sa.Integer(), nullable=False),
        sa.Column("training_budget", sa.Integer(), nullable=True),
        sa.Column("round_hours", sa.Float(), nullable=True),
        sa.Column("review_cuts", sa.Boolean(), nullable=False),
        sa.Column("target_accuracy", sa.Float(), nullable=True),
        sa.Column("screening_confidence", sa.Float(), nullable=False),
        sa.Column("check_rate", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domain.id"], name="fk_campaign_domain_id"),
        sa.PrimaryKeyConstraint("id", name="pk_campaign"),
        sa.UniqueConstraint("join_token", name="uq_campaign_join_token"),
        sa.UniqueConstraint("key", name="uq_campaign_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column(
            "outcome",
            sa.Enum(
                "ADVANCED", "ADMITTED", "CUT", "SUSPENDED", "REMOVED", "REINSTATED", name="outcome"
            ),
            nullable=False,
        ),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("by_owner", sa.String(), nullable=True),
        sa.Column("expected", sa.Float(), nullable=True),
        sa.Column("low", sa.Float(), nullable=True),
        sa.Column("high", sa.Float(), nullable=True),
        sa.Column("made_at", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_decision_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_decision_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_decision"),
    )
    op.create_index("ix_decision_campaign_id_worker_id", "decision", ["campaign_id", "worker_id"])
    op.create_table(
        "domainsetup",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("subjects", sa.String(), nullable=False),
        sa.Column("glossary", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_domainsetup_campaign_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("campaign_id", name="pk_domainsetup"),
    )
    op.create_table(
        "job",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=True),
        sa.Column(
            "state",
            sa.Enum("RUNNING", "DONE", "FAILED", "CANCELLED", name="jobstate"),
            nullable=False,
        ),
        sa.Column("progress", sa.Float(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("started_at", sa.Float(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_job_campaign_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_job"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_job_campaign_id", "job", ["campaign_id"])
    op.create_table(
        "membership",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.Column(
            "phase",
            sa.Enum(
                "CANDIDATE",
                "RESERVE",
                "TRAINING",
                "STARTERS",
                "WORK",
                "CUT",
                "SUSPENDED",
                "REMOVED",
                "IMPORTED",
                name="phase",
            ),
            nullable=False,
        ),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("briefed", sa.Boolean(), nullable=False),
        sa.Column("revealed_through", sa.Integer(), nullable=False),
        sa.Column("read_through", sa.Integer(), nullable=False),
        sa.Column("joined_at", sa.Float(), nullable=False),
        sa.Column("seen_at", sa.Float(), nullable=True),
        sa.Column(
            "ending",
            sa.Enum("COMPLETED", "SCREENED_OUT", "NO_CONSENT", "NO_WORK", name="ending"),
            nullable=True,
        ),
        sa.Column("ended_at", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_membership_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_membership_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_membership"),
        sa.UniqueConstraint("campaign_id", "worker_id", name="uq_membership_campaign_id_worker_id"),
        sa.UniqueConstraint("token", name="uq_membership_token"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_membership_worker_id", "membership", ["worker_id"])
    op.create_table(
        "record",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=True),
        sa.Column("domain_id", sa.Integer(), nullable=False),
        sa.Column("from_training", sa.Boolean(), nullable=False),
        sa.Column("correct", sa.Float(), nullable=False),
        sa.Column("total", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_record_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["domain_id"], ["domain.id"], name="fk_record_domain_id"),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_record_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_record"),
    )
    op.create_index("ix_record_campaign_id", "record", ["campaign_id"])
    op.create_index("ix_record_worker_id", "record", ["worker_id"])
    op.create_table(
        "round",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("state", sa.Enum("OPEN", "ENDED", "CLOSED", name="roundstate"), nullable=False),
        sa.Column("entrants", sa.JSON(), nullable=False),
        sa.Column("task_ids", sa.JSON(), nullable=False),
        sa.Column("survivors", sa.JSON(), nullable=False),
        sa.Column("budget", sa.Integer(), nullable=False),
        sa.Column("planned_rounds", sa.Integer(), nullable=False),
        sa.Column("opened_at", sa.Float(), nullable=False),
        sa.Column("deadline", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_round_campaign_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_round"),
        sa.UniqueConstraint("campaign_id", "number", name="uq_round_campaign_id_number"),
    )
    op.create_table(
        "study",
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.Column("accepting", sa.Boolean(), nullable=False),
        sa.Column("platform", sa.Enum("PROLIFIC", "OTHER", name="platform"), nullable=False),
        sa.Column("id_parameter", sa.String(), nullable=False),
        sa.Column("consent", sa.String(), nullable=False),
        sa.Column("quota", sa.Integer(), nullable=False),
        sa.Column("cap", sa.Integer(), nullable=True),
        sa.Column("completion_url", sa.String(), nullable=False),
        sa.Column("completed_code", sa.String(), nullable=False),
        sa.Column("screened_out_code", sa.String(), nullable=False),
        sa.Column("no_consent_code", sa.String(), nullable=False),
        sa.Column("no_work_code", sa.String(), nullable=False),
        sa.Column("reward", sa.Float(), nullable=False),
        sa.Column("screen_out_reward", sa.Float(), nullable=False),
        sa.Column("bonus", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_study_campaign_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("campaign_id", name="pk_study"),
        sa.UniqueConstraint("token", name="uq_study_token"),
    )
    op.create_table(
        "task",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("domain_id", sa.Integer(), nullable=True),
        sa.Column("media", sa.String(), nullable=True),
        sa.Column("media_name", sa.String(), nullable=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("explanation", sa.String(), nullable=False),
        sa.Column("extra", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_task_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["domain_id"], ["domain.id"], name="fk_task_domain_id"),
        sa.PrimaryKeyConstraint("id", name="pk_task"),
        sa.UniqueConstraint("campaign_id", "name", name="uq_task_campaign_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_task_campaign_id_position_retired_domain_id",
        "task",
        ["campaign_id", "position", "retired", "domain_id"],
    )
    op.create_table(
        "choice",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_choice_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_choice_task_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_choice"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_choice_campaign_id_task_id", "choice", ["campaign_id", "task_id"])
    op.create_index("ix_choice_task_id", "choice", ["task_id"])
    op.create_table(
        "detection",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("vector", sa.JSON(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("has_evidence", sa.Boolean(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_detection_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_detection_task_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("task_id", name="pk_detection"),
    )
    op.create_index(
        "ix_detection_campaign_id_has_evidence_confidence",
        "detection",
        ["campaign_id", "has_evidence", "confidence"],
    )
    op.create_table(
        "flag",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("raised_at", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_flag_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_flag_task_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_flag_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_flag"),
        sa.UniqueConstraint("task_id", "worker_id", name="uq_flag_task_id_worker_id"),
    )
    op.create_index("ix_flag_campaign_id", "flag", ["campaign_id"])
    op.create_table(
        "lease",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column(
            "phase",
            sa.Enum("LEARNING", "STARTER", "WORK", "CHECK", "IMPORTED", name="answerphase"),
            nullable=False,
        ),
        sa.Column("issued_at", sa.Float(), nullable=False),
        sa.Column("expires_at", sa.Float(), nullable=False),
        sa.Column("expired", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_lease_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_lease_task_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_lease_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_lease"),
        sa.UniqueConstraint("task_id", "worker_id", name="uq_lease_task_id_worker_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lease_campaign_id_worker_id", "lease", ["campaign_id", "worker_id"])
    op.create_table(
        "skip",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_skip_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_skip_task_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_skip_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_skip"),
        sa.UniqueConstraint("task_id", "worker_id", name="uq_skip_task_id_worker_id"),
    )
    op.create_index("ix_skip_campaign_id_worker_id", "skip", ["campaign_id", "worker_id"])
    op.create_table(
        "answer",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column("choice_id", sa.Integer(), nullable=False),
        sa.Column(
            "phase",
            sa.Enum("LEARNING", "STARTER", "WORK", "CHECK", "IMPORTED", name="answerphase"),
            nullable=False,
        ),
        sa.Column("given_at", sa.Float(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_answer_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["choice_id"], ["choice.id"], name="fk_answer_choice_id"),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_answer_task_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["worker_id"], ["worker.id"], name="fk_answer_worker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_answer"),
        sa.UniqueConstraint("task_id", "worker_id", name="uq_answer_task_id_worker_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_answer_campaign_id_worker_id", "answer", ["campaign_id", "worker_id"])
    op.create_index("ix_answer_choice_id", "answer", ["choice_id"])
    op.create_table(
        "gold",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("campaign_id", sa.Integer(), nullable=False),
        sa.Column("choice_id", sa.Integer(), nullable=False),
        sa.Column(
            "role",
            sa.Enum("STARTER", "LEARNING", "CHECK", "AUDIT", "ADJUDICATED", name="goldrole"),
            nullable=False,
        ),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("replaced_choice_id", sa.Integer(), nullable=True),
        sa.Column("ruled_by", sa.String(), nullable=True),
        sa.Column("ruled_at", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaign.id"], name="fk_gold_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["choice_id"], ["choice.id"], name="fk_gold_choice_id"),
        sa.ForeignKeyConstraint(
            ["replaced_choice_id"], ["choice.id"], name="fk_gold_replaced_choice_id"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name="fk_gold_task_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("task_id", name="pk_gold"),
    )
    op.create_index("ix_gold_campaign_id_role_rank", "gold", ["campaign_id", "role", "rank"])
    op.create_index("ix_gold_choice_id", "gold", ["choice_id"])
    op.create_index("ix_gold_replaced_choice_id", "gold", ["replaced_choice_id"])
    op.create_table(
        "revision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("earlier_choice_id", sa.Integer(), nullable=False),
        sa.Column("revised_at", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"], ["answer.id"], name="fk_revision_answer_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["earlier_choice_id"], ["choice.id"], name="fk_revision_earlier_choice_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_revision"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_revision_answer_id", "revision", ["answer_id"])
    op.create_index("ix_revision_earlier_choice_id", "revision", ["earlier_choice_id"])
