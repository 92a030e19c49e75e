"""How far each coder has come with what they were given."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from faceau_gui.facs.codes import is_au
from faceau_gui.facs.spans import frame_count
from faceau_gui.formats.report import TextTable
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Coder, Track
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.design.scheme import code_name
from faceau_gui.study.project import Study
from faceau_gui.tools.team.assignments import left_to_code, to_code, whole


@dataclass(frozen=True)
class TrackProgress:
    """One coder on one track. `frames` is what was assigned, or else all there is to code."""

    coder: Coder
    track: Track
    name: str
    is_assigned: bool
    frames: int
    coded: dict[int, int]
    code_names: dict[int, str]


def coding_progress(study: Study, progress: Progress = silent) -> list[TrackProgress]:
    rows, tracks = [], study.shown_tracks
    everything, names = whole(study, tracks), {e.au: code_name(study, e.au) for e in study.scheme}
    for coder in (coder for coder in study.all(Coder) if coder.uuid != CONSENSUS.uuid):
        work = to_code(study, coder.uuid)
        for done, track in enumerate(tracks):
            progress(f"Counting the work of {coder.name}", done, len(tracks))
            given = work[track.uuid]
            if given or study.spans(track.uuid, coder.uuid):
                stretches = given or everything[track.uuid]
                frames = frame_count(stretches)
                left = left_to_code(study, track, coder.uuid, stretches)
                coded = {au: frames - frame_count(parts) for au, parts in left.items()}
                name = study.label(track)
                rows.append(TrackProgress(coder, track, name, bool(given), frames, coded, names))
    return rows


def progress_sheet(rows: Sequence[TrackProgress]) -> TextTable:
    """A row for each of `rows`, and then a total for each coder who has several."""
    aus = list(rows[0].coded) if rows else []

    def line(parts: Sequence[TrackProgress], name: str) -> list[str]:
        parts = [part for part in parts if part.is_assigned] or parts
        frames = sum(part.frames for part in parts)
        given = sum(part.frames for part in parts if part.is_assigned)
        coded = [sum(part.coded[au] for part in parts) for au in aus]
        of_aus = [count for au, count in zip(aus, coded, strict=True) if is_au(au)] or coded
        # Rounded down, so that 100% means that no frame is left.
        shares = [
            100 * sum(of_aus) // max(frames * len(of_aus), 1),
            *(100 * n // frames for n in coded),
        ]
        coder = parts[0].coder.name + " (blind)" * parts[0].coder.blind
        return [coder, name, f"{given:,}" if given else "–", *(f"{share}%" for share in shares)]

    by_coder = defaultdict(list)
    for row in rows:
        by_coder[row.coder].append(row)
    return TextTable(
        "Progress",
        ["Coder", "Media", "Frames assigned", "All AUs", *(rows[0].code_names[au] for au in aus)],
        [line([row], row.name) for row in rows]
        + [line(parts, "All of these") for parts in by_coder.values() if len(parts) > 1],
        "The share of the assigned frames that is coded, or of all the work where none are.",
        labels=2,
    )
