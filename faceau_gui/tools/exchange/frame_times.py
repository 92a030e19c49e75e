"""Checking a file's frame numbers against its own times, and moving a frames file by a shift."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import Cells
from faceau_gui.formats.entries import Entry, Mark
from faceau_gui.formats.frames import CodedRows, FramesFile
from faceau_gui.store.records import Media
from faceau_gui.tools.exchange.frame_clock import FrameClock
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan
from faceau_gui.tools.exchange.recordings import Placement

_TOLERANCE = 1.5  # frames; a time may be that of its frame's end


def checked_and_shifted(
    file: FramesFile,
    rows: CodedRows,
    media: Media,
    clock: FrameClock,
    options: ImportOptions,
    plan: ImportPlan,
) -> CodedRows:
    """The rows after the shift. They are refused if they were coded at another frame rate."""
    place, shift = file.place, options.shift or 0
    if options.layout.frame_base is None and not shift and _counts_from_one(rows, media, clock):
        plan.notes.append(f"The times show that the frames of {media.name} are counted from 1.")
        rows = replace(rows, frames=rows.frames - 1)
    if rows.frames.min() < 0:
        line = rows.lines[rows.frames.argmin()]
        raise FaceauError(f"{place}, line {line}: there is no frame 0 when frames count from 1")
    step = clock.whole_frames(shift)
    if not media.stills and (fault := _disagreement(rows, media, clock, step, file.own_clock)):
        if media.kind == "video":
            raise FaceauError(
                f"{place}, {fault}. The codes may be of another copy of the video; if their frame"
                " numbers are right, delete the time column"
            )
        # A folder's rate is only what was typed when it was added.
        plan.notes.append(f"Rows are placed by their frame numbers, though on {fault}.")
    if not step:
        return rows
    plan.notes.append(f"Frames of {media.name} are moved by {step:+,}.")
    frames = rows.frames + step
    kept = (frames >= 0) & (frames < media.frame_count)
    if not kept.all():
        why = f"the shift moves it outside {media.name}"
        plan.skipped[why] += [f"{place}, line {rows.lines[~kept][0]}"] * int((~kept).sum())
    cells = {au: Cells(lane.values[kept], lane.sides[kept]) for au, lane in rows.cells.items()}
    return replace(
        rows, lines=rows.lines[kept], frames=frames[kept], cells=cells, times=rows.times[kept]
    )


def check_rate(place: str, placed: Iterable[tuple[Entry, Placement]]) -> None:
    """Refuses a sheet whose frame numbers and times agree on a rate that is not the video's.

    Single rows may disagree, as people correct a frame number and leave its time.
    """
    marks: dict[Placement, set[Mark]] = defaultdict(set)
    for entry, at in placed:
        if entry.marks and at.media.kind == "video":
            marks[at].update(mark for mark in entry.marks if min(mark) > 0)
    for at, some in marks.items():
        if len(some) < 2:
            continue
        frames, times = np.array([*some]).T
        step, own = at.clock.duration / at.media.frame_count, at.clock.start_times(frames)
        length = float(np.median(times / frames))
        rounding = _rounding(times)
        if length > 5:  # no video is so slow, so these are milliseconds
            times, length, rounding = times / 1000, length / 1000, rounding / 1000
        # Times that differ by a constant are another clock's, and say nothing against the rate.
        gaps = times - own, times - frames * step
        near = _TOLERANCE * step
        if any(np.abs(gap).max() <= near + rounding or np.ptp(gap) <= 3 * near for gap in gaps):
            continue
        if np.mean(np.abs(times - frames * length) <= _TOLERANCE * length + rounding) > 0.8:
            raise FaceauError(
                f"{place}: its frame numbers count {1 / length:.3g} to a second, but"
                f" {at.media.name} has {1 / step:.4g} fps. They may be of another copy of the"
                " video; choose its times (--column onset=TITLE), or delete"
                " the times and the rate if the frame numbers are right"
            )


def _counts_from_one(rows: CodedRows, media: Media, clock: FrameClock) -> bool:
    if media.kind != "video" or len(rows.frames) < 3 or rows.frames.min() < 1:
        return False
    errors = np.abs(rows.times - clock.start_times(rows.frames - 1))
    return bool(errors.max() < clock.duration / media.frame_count / 4)


def _rounding(times: NDArray[np.float64]) -> float:
    return next((u for u in (1, 0.1, 0.01) if np.allclose(times / u, (times / u).round(), 0)), 0)


def _disagreement(
    rows: CodedRows, media: Media, clock: FrameClock, step: int, own_clock: bool
) -> str:
    timed = np.isfinite(rows.times)
    lines, frames, times = rows.lines[timed], rows.frames[timed], rows.times[timed]
    if not len(times):
        return ""
    length = clock.duration / media.frame_count

    def fits(expected: NDArray[np.floating]) -> bool:
        """In seconds or in milliseconds, as finely as the times are written."""
        gaps = ((times * unit - expected, rounding * unit) for unit in (1, 1e-3))
        errors = (np.abs(gap - gap[0] * own_clock).max() - slack for gap, slack in gaps)
        return bool(min(errors) <= _TOLERANCE * length)

    rounding = _rounding(times)
    # People also work times out from a mean rate, or read them from a player.
    own = clock.start_times(frames)
    if any(map(fits, (own, clock.start_times(frames + step), frames * length))):
        return ""
    if clock.lead_in and fits(own + clock.lead_in):
        return ""
    rate = np.ptp(frames) / np.ptp(times) if np.ptp(times) else 0
    if 0 < rate < 0.2:  # no video is so slow, so these are milliseconds
        rate, times = rate * 1000, times / 1000
    worst = np.abs(times - own).argmax()
    rates = f"; the file runs at {rate:.4g} fps and the media at {1 / length:.4g} fps" * bool(rate)
    return (
        f"line {lines[worst]}: frame {frames[worst]} is timed at {times[worst]:.3f} s, but is at"
        f" {own[worst]:.3f} s in {media.name}{rates}"
    )
