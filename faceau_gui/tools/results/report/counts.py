"""The report's counts: what is coded, of what, how it came to be, and how long it took."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np

from faceau_gui.facs.codes import INTENSITIES
from faceau_gui.facs.labels import PRESENT, Cells, label_matrix, runs
from faceau_gui.facs.spans import Origin, State, by_au
from faceau_gui.formats.report import TextTable
from faceau_gui.progress import Progress
from faceau_gui.study.coders import coders_with_codes
from faceau_gui.study.design.scheme import code_name, other_lanes
from faceau_gui.study.final import coders_of, whose_codes
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import TrackSnapshot, frames_of
from faceau_gui.tools.exchange.frame_clock import FrameClock
from faceau_gui.tools.explore.scope import Scope
from faceau_gui.tools.team.history import History

BREAK_SECONDS = 300
ORIGINS = {
    Origin.BLIND: "Typed, nothing showing",
    Origin.REVIEW: "Review, nothing showing",
    Origin.ASSISTED: "Typed, assisted",
    Origin.ASSISTED_REVIEW: "Review, assisted",
    Origin.ACCEPTED: "Accepted suggestion",
    Origin.COMPARED: "Another coder showing",
    Origin.IMPORTED: "Imported",
    Origin.CONSENSUS: "Consensus",
}


class Occurrence:
    """One AU's events in the final data of some tracks."""

    def __init__(self) -> None:
        self.coded = self.present = 0
        self.seconds: list[float] = []
        self.peaks = Counter[int]()

    def add(self, other: "Occurrence") -> None:
        self.coded, self.present = self.coded + other.coded, self.present + other.present
        self.seconds += other.seconds
        self.peaks += other.peaks

    def cells(self) -> list[str]:
        lengths = [np.median(self.seconds), sum(self.seconds)] if self.seconds else [None] * 2
        return [
            f"{self.coded:,}",
            f"{self.present / self.coded:.1%}",
            f"{self.peaks.total():,}",
            *("–" if length is None else f"{length:,.2f}" for length in lengths),
            *(f"{self.peaks[level]:,}" for level in (*range(1, len(INTENSITIES) + 1), 0)),
        ]


def occurrence_sheets(study: Study, scope: Scope, progress: Progress) -> list[TextTable]:
    titles = {au: f"AU{au} {name}" for au, name in scope.names.items()}
    titles |= {lane.au: lane.name for lane in other_lanes(study)}
    overall = {au: Occurrence() for au in titles}
    by_subject: dict[tuple[str, str, int], Occurrence] = defaultdict(Occurrence)
    for done, item in enumerate(scope.tracks):
        progress("Counting events", done, len(scope.tracks))
        subject = study.subject_of(item.track)
        group = "" if study.labels.are_neutral else subject.group
        for au, found in _occurrences(study, scope.coded(item), list(titles)).items():
            overall[au].add(found)
            by_subject[subject.name, group, au].add(found)
    header = [
        "Frames coded",
        "Present",
        "Events",
        "Median, s",
        "Total, s",
        *INTENSITIES,
        "Ungraded",
    ]
    counting = "An event is a run of present frames, counted under its peak intensity."
    note = " ".join([whose_codes(study, study.tracks), *scope.warnings, counting])
    totals = [[titles[au], *f.cells()] for au, f in overall.items() if f.coded]
    rows = [
        [name, group, code_name(study, au), *f.cells()]
        for (name, group, au), f in by_subject.items()
        if overall[au].present
    ]
    return [
        TextTable("All subjects", ["AU", *header], totals, note),
        TextTable(
            "By subject",
            ["Subject", "Group", "AU", *header],
            rows,
            "AUs that no subject shows are left out.",
            3,
        ),
    ]


def _occurrences(study: Study, item: TrackSnapshot, aus: Sequence[int]) -> dict[int, Occurrence]:
    media, edges = item.media, FrameClock(study, item.media).edges
    lanes, found = by_au(item.spans), {}
    for au, labels in zip(aus, item.labels(aus).T, strict=True):
        if not labels.any():
            continue
        own = found[au] = Occurrence()
        own.coded, own.present = int((labels != 0).sum()), int((labels > 0).sum())
        grades = Cells.of(lanes[au], media.frame_count).values - PRESENT
        stills = [(frame, frame) for frame in np.flatnonzero(labels > 0).tolist()]
        for first, last in stills if media.stills else runs(labels > 0):
            own.peaks[int(grades[first : last + 1].max())] += 1
            own.seconds += [] if media.stills else [float(edges[last + 1] - edges[first])]
    return found


def coverage_sheet(study: Study, scope: Scope) -> TextTable:
    rows = []
    for item, subject in zip(scope.tracks, scope.subjects, strict=True):
        frames, known = item.media.frame_count, scope.coded(item).labels(scope.aus) != 0
        times_coded = np.zeros(known.shape, np.int16)
        for coder in coders_of(study, item.track):
            spans = study.spans(item.track.uuid, coder.uuid)
            times_coded += label_matrix(spans, scope.aus, frames) != 0
        work = frames_of(item.work, frames)
        lanes = known[work], times_coded[work] > 1
        parts = [part for own in lanes for part in (own.any(1), own.all(1))]
        shares = [f"{100 * part.sum() // work.sum()}%" for part in parts]
        rows.append(
            [item.media.name, subject, f"{work.sum():,}", _face_share(study, item), *shares]
        )
    header = ["Media", "Subject", "Frames", "Face found", "Any AU", "Every AU"]
    header += ["Two coders, same AU", "Two coders, every AU"]
    note = (
        "The share of frames with a usable code: in the final data, and then from two coders."
        " A frame with no code is unknown, not absent."
    )
    note += " The study keeps to its trials, so only their frames count." * any(
        item.trials for item in scope.tracks
    )
    return TextTable("By media", header, rows, note, labels=2)


def _face_share(study: Study, item: TrackSnapshot) -> str:
    """Of the frames that were looked at."""
    frames, faces = item.media.frame_count, study.faces
    seen = faces.frames_not_skipped(item.track)
    if faces.frames_tracked(item.track) < frames or not seen:
        return "–"
    return f"{100 * faces.frames_with_face(item.track) // seen}%"


def origin_sheet(study: Study) -> TextTable:
    spans = [span for track in study.tracks for span in study.spans(track.uuid)]
    rows = []
    for coder in coders_with_codes(study):
        own = [span for span in spans if span.coder == coder.uuid]
        events = Counter(span.origin for span in own if span.state is State.PRESENT)
        frames = Counter[Origin]()
        for span in own:
            frames[span.origin] += span.length
        for unit, counts in (("events", events), ("frames × AUs", frames)):
            if total := counts.total():
                shares = (f"{counts[origin] / total:.1%}" for origin in ORIGINS)
                rows.append([coder.name, unit, f"{total:,}", *shares])
    note = (
        "“Assisted” means that suggestions were showing. In codes from version 0.2.0 it may also"
        " mean that another coder's codes were. Nothing is known of how imported codes were made."
    )
    return TextTable("Codes by origin", ["Coder", "Of", "Total", *ORIGINS.values()], rows, note, 2)


def time_sheet(study: Study) -> TextTable:
    edits, rows = History(study).edits_by_coder(), []
    for coder in coders_with_codes(study):
        times = list(filter(None, edits[coder.uuid].values()))
        rows.append([coder.name, f"{len(times):,}", f"{working_seconds(times) / 60:,.1f}"])
    note = (
        f"The time between a coder's edits, without gaps of over {BREAK_SECONDS // 60} minutes."
        " Merged copies are included. Imports, and watching before a first edit, are not."
    )
    return TextTable("Time spent coding", ["Coder", "Edits", "Minutes"], rows, note)


def working_seconds(times: Iterable[str]) -> float:
    pauses = np.diff(sorted(datetime.fromisoformat(time).timestamp() for time in times))
    return float(pauses[pauses <= BREAK_SECONDS].sum())
