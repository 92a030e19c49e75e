"""Joining another copy's work to this project, as one edit. The other copy is only read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Span
from faceau_gui.progress import Progress, silent
from faceau_gui.store.backups import back_up
from faceau_gui.store.project_file import StoredFrames
from faceau_gui.store.records import (
    Anchor,
    Assignment,
    Change,
    Coder,
    Companion,
    Conflict,
    Definition,
    Media,
    Merge,
    Transfer,
    Trial,
)
from faceau_gui.study.coders import find_coder, is_exercise
from faceau_gui.study.faces.anchors import stamped
from faceau_gui.study.names import counted, listing
from faceau_gui.study.project import Study
from faceau_gui.tools.team.handout import write_blind_copy
from faceau_gui.tools.team.history import History
from faceau_gui.tools.team.joining import heir_of, transfers_in_force
from faceau_gui.tools.team.merge_steps.all_lanes import file_under_our_keys, merge_lanes
from faceau_gui.tools.team.merge_steps.authors import Authors
from faceau_gui.tools.team.merge_steps.coder_matching import CoderMatching
from faceau_gui.tools.team.merge_steps.design import merge_design
from faceau_gui.tools.team.merge_steps.draft import Draft
from faceau_gui.tools.team.merge_steps.markers import merge_machine_tracks, merge_markers
from faceau_gui.tools.team.merge_steps.own_codes import OwnCodes
from faceau_gui.tools.team.merge_steps.shared_settings import merge_settings
from faceau_gui.tools.team.merge_steps.split_tracks import split_lanes
from faceau_gui.tools.team.merge_steps.track_matching import TrackMatching
from faceau_gui.tools.team.merge_steps.unjoining import unjoin_coders

_NOUNS = {
    Span: "code",
    Coder: "coder",
    Media: "media file",
    Assignment: "assignment",
    Trial: "trial",
    Definition: "definition",
    Companion: "companion video",
}


@dataclass(frozen=True)
class MergePlan:
    """Holds only while the project stays as it was when this was made."""

    source: Path
    changes: Sequence[Change]
    frames: dict[str, StoredFrames]
    boxes: Sequence[tuple[str, int, str, NDArray[np.float32]]]
    notes: Sequence[str]

    def back_up(self, study: Study, progress: Progress = silent) -> None:
        """`apply` does this too, and finds it done if a worker has been first."""
        if self.changes:
            back_up(study.path, "merge", progress)

    def apply(self, study: Study) -> None:
        self.commit(study)
        self.save_boxes(study)

    def commit(self, study: Study) -> None:
        if not follows_a_merge(study):
            self.back_up(study)
        study.commit(f"Merge {self.source.name}", self.changes, frames=self.frames)

    def save_boxes(self, study: Study) -> None:
        for block in self.boxes:
            study.faces.save_boxes(*block)

    def __str__(self) -> str:
        counts = Counter(
            (
                type(c.record),
                "changed" if c.before and c.after else "added" if c.after else "deleted",
            )
            for c in self.changes
        )
        parts = [
            f"{counted(counts[kind, verb], noun)} {verb}"
            for kind, noun in _NOUNS.items()
            for verb in ("added", "changed", "deleted")
            if counts[kind, verb]
        ]
        for verb, told in (("added", "found"), ("deleted", "closed")):
            if counts[Conflict, verb]:
                parts.append(f"{counted(counts[Conflict, verb], 'conflict')} {told}")
        otherwise = "no code changed" if self.changes else "nothing new"
        return f"{self.source.name}: {listing(parts or [otherwise])}"


def follows_a_merge(study: Study) -> bool:
    """Merges in a row share one backup, or those of many copies would thin out the first."""
    changes = study.undo_stack[-1].changes if study.undo_stack else ()
    return any(isinstance(change.after, Merge) for change in changes)


def open_copy(study: Study, source: Path) -> Study:
    if source.exists() and source.samefile(study.path):
        raise FaceauError(f"{source}: this is the project itself; choose another coder's copy")
    other = Study(source, writable=False)
    if exercise := next(filter(is_exercise, (study, other)), None):
        other.close()
        raise FaceauError(
            f"{exercise.path}: this is a trainee's exercise, which takes no part in a study. To use"
            " its codes all the same, export them there and import them"
        )
    return other


def plan_merge(
    study: Study,
    source: Path,
    unnamed: str | None = None,
    progress: Progress = silent,
    same_person: bool | None = None,
) -> MergePlan:
    """`unnamed` answers `WhoCoded`, and `same_person` answers `WhoIsShown`."""
    progress(f"Reading {source.name}", 0, 0)
    with open_copy(study, source) as whole, _visible(study, whole) as other:
        draft = Draft(History(study), History(other))
        authors = Authors(draft if other is whole else Draft(draft.ours, History(whole)))
        unpooled = unjoin_coders(draft)
        people = CoderMatching(draft, authors, unnamed)
        people.vouched |= unpooled
        matching, codes = TrackMatching(draft, same_person), OwnCodes(draft)
        aus = {au: entry.au for au, entry in codes.entries.items()}
        file_under_our_keys(draft, split_lanes(draft, matching, codes), people.coders, aus)
        people.reconcile()
        codes.add_to_scheme(merge_lanes(draft, authors, people, progress))
        merge_design(draft, matching.media, aus)
        merge_markers(draft, matching.tracks, people.coders, aus)
        merge_machine_tracks(draft, matching.tracks)
        merge_settings(draft, people.coders)
        changes = draft.ours.changes(source.name, list(draft.changes.values()))
        turned = {c.record.track for c in changes if isinstance(c.record, Anchor)}
        boxes = [
            (ours, first, block.finder, stamped(rows, block.stamp))
            for theirs, ours in matching.tracks.items()
            if ours in turned or not draft.ours.versions[ours]
            for first, (block, rows) in other.faces.saved_boxes(theirs).items()
        ]
    return MergePlan(source, changes, matching.frames, boxes, list(dict.fromkeys(draft.notes)))


def merge(
    study: Study, source: Path, unnamed: str | None = None, same_person: bool | None = None
) -> MergePlan:
    plan = plan_merge(study, source, unnamed, same_person=same_person)
    plan.apply(study)
    return plan


@contextmanager
def _visible(study: Study, other: Study) -> Iterator[Study]:
    """A blind handout stays blind: it merges only what a new handout from `other` would hold."""
    if not study.is_blind_copy:
        yield other
        return
    owner = study.get(Coder, study.owner or "")
    coder = heir_of(owner.uuid, other.all) or find_coder(other, owner.name)
    if coder is None:
        raise FaceauError(f"{other.path}: it has nothing for {owner.name}")
    if user := _other_user(study, other, coder):
        raise FaceauError(
            f"{study.path}: this is {owner.name}’s blind copy, and would get their codes."
            f" {user.name} needs a handout of their own. Merge this copy into the project first"
        )
    with TemporaryDirectory(prefix="faceau-") as folder:
        write_blind_copy(other, coder, copy := Path(folder, other.path.name), copy)
        with Study(copy, writable=False) as blind:
            yield blind


def _other_user(study: Study, other: Study, owner: Coder) -> Coder | None:
    """Whoever else has been coding in this handout, as it or the other copy says."""
    if study.project.coder not in (None, study.owner):
        return study.get(Coder, study.project.coder or "")
    made = {edit.uuid for edit in study.file.log()}
    given = (
        each for each in transfers_in_force(other.all(Transfer)) if made.intersection(each.edits)
    )
    heirs = (heir_of(each.coder, other.all) for each in given)
    return next((heir for heir in heirs if heir and heir.uuid != owner.uuid), None)
