"""The first project format."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "coder",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_coder")),
        sa.UniqueConstraint("name", name=op.f("uq_coder_name")),
    )
    op.create_table(
        "media",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("relative_path", sa.Text(), nullable=False),
        sa.Column("absolute_path", sa.Text(), nullable=False),
        sa.Column("frame_count", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("fps", sa.Float(), nullable=False),
        sa.Column("cropped", sa.Boolean(), nullable=False),
        sa.Column("synthetic", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_media")),
        sa.UniqueConstraint("name", name=op.f("uq_media_name")),
    )
    op.create_table(
        "merge",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("edits", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_merge")),
    )
    op.create_table(
        "scheme_entry",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("au", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_scheme_entry")),
        sa.UniqueConstraint("au", name=op.f("uq_scheme_entry_au")),
    )
    op.create_table(
        "setting",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_setting")),
        sa.UniqueConstraint("name", name=op.f("uq_setting_name")),
    )
    op.create_table(
        "subject",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("group", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_subject")),
        sa.UniqueConstraint("name", name=op.f("uq_subject_name")),
    )
    op.create_table(
        "edit",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("reverts", sa.Text(), nullable=True),
        sa.Column("coder", sa.Text(), nullable=True),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["coder"], ["coder.uuid"], name=op.f("fk_edit_coder")),
        sa.ForeignKeyConstraint(["parent"], ["edit.uuid"], name=op.f("fk_edit_parent")),
        sa.ForeignKeyConstraint(["reverts"], ["edit.uuid"], name=op.f("fk_edit_reverts")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_edit")),
        sa.UniqueConstraint("number", name=op.f("uq_edit_number")),
    )
    op.create_table(
        "frames",
        sa.Column("media", sa.Text(), nullable=False),
        sa.Column("arrays", sa.LargeBinary(), nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["media"], ["media.uuid"], name=op.f("fk_frames_media")),
        sa.PrimaryKeyConstraint("media", name=op.f("pk_frames")),
    )
    op.create_table(
        "project",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("coder", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["coder"], ["coder.uuid"], name=op.f("fk_project_coder")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_project")),
    )
    op.create_table(
        "track",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("media", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("neutral_frame", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["media"], ["media.uuid"], name=op.f("fk_track_media")),
        sa.ForeignKeyConstraint(["subject"], ["subject.uuid"], name=op.f("fk_track_subject")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_track")),
        sa.UniqueConstraint("media", "subject", name=op.f("uq_track_media_subject")),
    )
    op.create_table(
        "anchor",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("frame", sa.Integer(), nullable=False),
        sa.Column("x", sa.Float(), nullable=False),
        sa.Column("y", sa.Float(), nullable=False),
        sa.Column("side", sa.Float(), nullable=False),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_anchor_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_anchor")),
    )
    op.create_table(
        "assignment",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("coder", sa.Text(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["coder"], ["coder.uuid"], name=op.f("fk_assignment_coder")),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_assignment_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_assignment")),
    )
    op.create_table(
        "audit",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_audit_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_audit")),
    )
    op.create_table(
        "change",
        sa.Column("edit", sa.Text(), nullable=False),
        sa.Column("record", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("before", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("after", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["edit"], ["edit.uuid"], name=op.f("fk_change_edit")),
        sa.PrimaryKeyConstraint("edit", "record", name=op.f("pk_change")),
    )
    op.create_table(
        "conflict",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("coder", sa.Text(), nullable=False),
        sa.Column("au", sa.Integer(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("spans", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["coder"], ["coder.uuid"], name=op.f("fk_conflict_coder")),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_conflict_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_conflict")),
    )
    op.create_table(
        "face_block",
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("finder", sa.Text(), nullable=False),
        sa.Column("faces", sa.Integer(), nullable=False),
        sa.Column("checksum", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.Integer(), nullable=False),
        sa.Column("arrays", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["track"], ["track.uuid"], name=op.f("fk_face_block_track"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("track", "first", name=op.f("pk_face_block")),
    )
    op.create_table(
        "machine_track",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("curves", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_machine_track_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_machine_track")),
        sa.UniqueConstraint("track", "tool", name=op.f("uq_machine_track_track_tool")),
    )
    op.create_table(
        "skip",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_skip_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_skip")),
    )
    op.create_table(
        "span",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("coder", sa.Text(), nullable=False),
        sa.Column("au", sa.Integer(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("origin", sa.String(16), nullable=False),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("intensity", sa.Text(), nullable=False),
        sa.Column("apex", sa.Integer(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.CheckConstraint('0 <= "first" AND "first" <= "last"', name=op.f("ck_span_frames")),
        sa.CheckConstraint('apex BETWEEN "first" AND "last"', name=op.f("ck_span_apex")),
        sa.ForeignKeyConstraint(["coder"], ["coder.uuid"], name=op.f("fk_span_coder")),
        sa.ForeignKeyConstraint(["track"], ["track.uuid"], name=op.f("fk_span_track")),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_span")),
    )
