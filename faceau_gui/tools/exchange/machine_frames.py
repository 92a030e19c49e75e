"""Which frames a detector's rows are for. The tool may have seen another copy of the media."""

from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from faceau_gui.errors import FaceauError
from faceau_gui.formats.detectors import OPENFACE, Detections, Values
from faceau_gui.store.records import Media
from faceau_gui.study.names import counted
from faceau_gui.tools.exchange.frame_clock import FrameClock
from faceau_gui.tools.exchange.import_plan import ImportOptions, ImportPlan

_OPENFACE_PICTURES = (".jpg", ".jpeg", ".png", ".bmp")
_LONGEST_HOLD = 2.1  # seconds; rows further apart say nothing of what lies between them
_FALSE_RATE = 900  # some containers give their clock's 1,000 ticks a second as the frame rate
_SAME_RATE = 0.01


def on_frames(
    found: Detections, media: Media, clock: FrameClock, options: ImportOptions, plan: ImportPlan
) -> Detections:
    """The rows, once for each frame that they cover, with `numbers` as the media counts them."""
    edges, shift = clock.edges - clock.edges[0], options.shift or 0
    if shift and media.stills:
        raise FaceauError(f"{found.place}: {media.name} is stills, with no times to move (--shift)")
    if np.isnan(found.numbers).any() and np.isnan(found.times).any():
        found = _row_by_row(found, media)
    if media.kind == "video":
        found = _from_first_picture(_timed_by_seconds(found, media, clock), media, clock, plan)
    timed = np.ptp(found.times) > 0
    if np.isnan(found.numbers).any():
        if media.stills:
            raise FaceauError(f"{found.place}: it gives times, which {media.name} does not have")
        return _held(found, found.times + shift, edges, media, plan)
    if media.kind != "video" and found.tool is OPENFACE and not timed:
        found = _in_text_order(found, media, clock, plan)
        if not shift:
            return found
    if media.stills:
        return found
    if timed and _times_are_better(found, media, edges, options, plan):
        return _held(found, found.times + shift, edges, media, plan)
    if shift or _every_nth(found.numbers):
        return _held(found, clock.start_times(found.numbers) + shift, edges, media, plan)
    return found


def _timed_by_seconds(found: Detections, media: Media, clock: FrameClock) -> Detections:
    """Whole seconds place no row, but together they narrow down the rate that the tool saw."""
    numbers, seconds = found.numbers, found.seconds
    if not (np.isnan(found.times).all() and np.isfinite(numbers + seconds).all() and seconds.any()):
        return found
    late = seconds > 0
    low, high = (numbers / (seconds + 1)).max(), (numbers[late] / seconds[late]).min()
    own = media.frame_count / clock.duration
    if not 1 <= low <= high * (1 + 1e-6) or low * (1 - 1e-3) <= own <= high * (1 + 1e-3):
        return found
    usual = (r for r in (np.floor(high + 1e-6), np.ceil(high) / 1.001) if low <= r <= high + 1e-6)
    return replace(found, times=numbers / next(usual, (low + high) / 2))


def _from_first_picture(
    found: Detections, media: Media, clock: FrameClock, plan: ImportPlan
) -> Detections:
    """Where the picture starts late, a tool may count from the file's start, or see a copy in
    which the first picture fills that time."""
    moments, frame = np.unique(found.times), clock.duration / media.frame_count
    if len(moments) < 2 or np.isnan(moments).any() or (lead := clock.lead_in or 0) < 2 * frame:
        return found
    step = np.median(np.diff(moments))
    starts_late = abs(moments[0] - lead) < frame / 2 and not found.numbers.min() > 0
    too_long = moments[-1] > clock.duration + frame / 2
    if not starts_late and not (
        too_long and abs(moments[-1] - clock.file_duration) < step + frame * 2
    ):
        return found
    plan.notes.append(
        f"{found.tool.name} counted from the start of the file {media.name}, {lead:.3f} s before"
        " its first picture."
    )
    kept = found.rows(np.flatnonzero(found.times > lead - frame / 2))
    return replace(kept, times=kept.times - lead, numbers=np.full(len(kept.times), np.nan))


def _every_nth(numbers: Values) -> bool:
    """Whether the tool skipped frames by a rule. Odd gaps are missing rows."""
    steps = np.diff(np.unique(numbers))
    return len(steps) > 1 and steps.min() > 1 and np.mean(steps <= steps.min() + 1) > 0.5


def _row_by_row(found: Detections, media: Media) -> Detections:
    if len(found.numbers) != media.frame_count:
        raise FaceauError(
            f"{found.place}: there is no `frame` column, and {counted(len(found.numbers), 'row')}"
            f" cannot be matched to the {counted(media.frame_count, 'frame')} of {media.name}"
        )
    return replace(found, one_picture=False, numbers=np.arange(media.frame_count, dtype=float))


def _in_text_order(
    found: Detections, media: Media, clock: FrameClock, plan: ImportPlan
) -> Detections:
    """OpenFace takes a folder's pictures as plain text sorts, and passes over other suffixes."""
    names = clock.images
    order = [n for n, name in enumerate(names) if PurePosixPath(name).suffix in _OPENFACE_PICTURES]
    if found.numbers.max() >= len(order):  # It was given converted or renamed copies.
        order = list(range(len(names)))
    order.sort(key=names.__getitem__)
    if order != list(range(len(names))):
        plan.notes.append(
            f"Rows follow OpenFace's order of the pictures in {media.name}, which sorts their"
            " names as plain text."
        )
    frames = dict(enumerate(order))
    return replace(found, numbers=np.array([frames.get(int(n), n) for n in found.numbers], float))


def _times_are_better(
    found: Detections, media: Media, edges: Values, options: ImportOptions, plan: ImportPlan
) -> bool:
    numbers, times, count = found.numbers, found.times, media.frame_count
    step, rate = edges[-1] / count, np.ptp(numbers) / np.ptp(times)
    even = np.arange(count + 1) * step
    expected = np.interp(numbers, np.arange(count + 1), edges - even) + numbers * step
    # The user's word on the first frame's number outranks the time of the first row.
    errors = times - expected
    if np.abs(errors - errors[0] * (options.layout.frame_base is not None)).max() < step / 2:
        return False
    same_frames = numbers.max() == count - 1 or rate > _FALSE_RATE
    if np.abs(edges - even).max() > step / 2 and numbers.max() < count:
        # On a video of varying rate, OpenFace counts every frame but times them at one rate.
        mean, usual = np.abs(rate * np.array([step, np.median(np.diff(edges))]) - 1) < _SAME_RATE
        same_frames |= mean or (usual and abs(times.max() - edges[-2]) > 2 * step)
    plan.notes.append(
        f"{found.tool.name}'s timestamps ({rate:.4g} fps) and frame numbers disagree on"
        f" {media.name} ({1 / step:.4g} fps); rows are placed by their"
        f" {'numbers' if same_frames else 'timestamps'}."
    )
    return not same_frames


def _held(
    found: Detections, times: Values, edges: Values, media: Media, plan: ImportPlan
) -> Detections:
    """Each row goes to the nearest frame, and holds until the next row is due."""
    count, frame = media.frame_count, edges[-1] / media.frame_count

    def nearest(seconds: Values) -> Values:
        beyond = (seconds - seconds.clip(0, edges[-1])) / frame
        return np.floor(np.interp(seconds, edges, np.arange(count + 1)) + beyond + 0.5)

    moments, moment_of = np.unique(times, return_inverse=True)
    gaps = np.diff(moments)
    step = float(np.median(gaps)) if len(gaps) > 1 else 0
    step = step if step <= _LONGEST_HOLD else 0
    first = nearest(moments)
    first[(first == count) & (moments < edges[-1] - frame / 4)] -= 1
    # Of several moments on one frame, the closest is kept.
    closest = np.argsort(np.abs(moments - np.interp(first, np.arange(count + 1), edges)))
    kept = closest[np.unique(first[closest], return_index=True)[1]]
    missed = np.append(gaps, np.inf) > 1.5 * step
    ends = nearest(np.where(missed, moments + step, np.roll(moments, -1)))
    last_moment = np.searchsorted(first, first[kept], "right") - 1
    ends = np.minimum(ends[last_moment], np.append(first[kept][1:], count)).clip(max=count)
    lengths = np.zeros(len(moments), np.int64)
    lengths[kept] = np.where(first[kept] < 0, 1, np.maximum(ends - first[kept], 1))
    if step > 1.5 * frame:
        plan.notes.append(
            f"There is a row for every {step / frame:.3g} frames of {media.name}, and each holds"
            " for that long."
        )
    repeats = lengths[moment_of]
    rows = np.repeat(np.arange(len(times)), repeats)
    since = np.arange(len(rows)) - np.repeat(repeats.cumsum() - repeats, repeats)
    return replace(found.rows(rows), numbers=first[moment_of][rows] + since)
