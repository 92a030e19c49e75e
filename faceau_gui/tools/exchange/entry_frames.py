"""The one path from a row's times to a media's frames, for codes and for trials."""

import math
import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.facs.spans import Stretch
from faceau_gui.formats.entries import Entry, Timing
from faceau_gui.tools.exchange.import_plan import ImportPlan
from faceau_gui.tools.exchange.recordings import Placement

_NOWHERE = Timing(0, -1), (0, -1)


def on_pictures(entry: Entry, at: Placement, plan: ImportPlan) -> tuple[Entry, str]:
    """A database's run of frames, on the pictures with those numbers; or why there are none."""
    numbers, name = at.clock.picture_numbers if entry.numbered else None, at.media.name
    if numbers is None or entry.frames is None:
        return entry, ""
    if numbers[0] == 0 and numbers[-1] == len(numbers) - 1:
        plan.notes.append("Where the pictures count from 0, frame 1 is the first of them.")
        return entry, ""
    plan.notes.append("Frames are matched to the numbers in the pictures' names.")
    lowest, highest = int(entry.frames.onset) + 1, int(entry.frames.offset) + 1
    first, stop = bisect_left(numbers, lowest), bisect_right(numbers, highest)
    if first == stop:
        why = f"no picture of {name} has its number; to go by position, give the first frame"
        return replace(entry, frames=Timing(-1, -1), grades=""), f"{why} (--frame-base)"
    if stop - first <= highest - lowest:
        plan.notes.append(f"Some coded frames have no picture in {name}, and are left out.")
    grades = entry.grades and "".join(entry.grades[n - lowest] for n in numbers[first:stop])
    return replace(entry, frames=Timing(first, stop - 1), grades=grades), ""


def frames_of(place: str, entry: Entry, at: Placement) -> tuple[Timing, Stretch, str]:
    """The frames, their part inside the media, and the reason to skip the row, if any."""
    media, clock = at.media, at.clock
    given = entry.frames or entry.seconds
    assert given is not None
    if entry.frames is None and media.stills:
        return *_NOWHERE, f"{media.name} holds stills, which have no times"
    onset, offset = sorted((given.onset, given.offset))
    if entry.frames is None:
        frames = clock.frames(Timing(onset, offset, given.apex), at.shift)
    else:
        step = clock.whole_frames(at.shift)
        apex = None if given.apex is None else given.apex + step
        frames = Timing(onset + step, min(offset + step, 2**62), apex)
    if entry.image and clock.images:
        if (frame := clock.pictures.get(entry.image.casefold())) is None:
            return *_NOWHERE, f"{media.name} has no picture {entry.image}"
        frames = Timing(frame, frame)
    if entry.grades and not (
        re.fullmatch("[A-E-]+", entry.grades)
        and len(entry.grades) == frames.offset - frames.onset + 1
    ):
        cause = "intensity_by_frame needs a letter A–E or - for each frame, or nothing"
        raise FaceauError(f"{place}, {entry.where}: {cause}")
    faults = {
        "it has a start but no stop, or a stop but no start": math.isinf(offset - onset),
        "it ends before it starts": given.offset < given.onset,
        f"it lies past the end of {media.name}": frames.onset >= media.frame_count,
        f"it lies before the start of {media.name}": frames.offset < 0,
    }
    stretch = max(0, int(frames.onset)), min(int(frames.offset), media.frame_count - 1)
    return frames, stretch, next((reason for reason, holds in faults.items() if holds), "")
