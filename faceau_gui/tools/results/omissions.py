"""What the final data, or the consensus alone, leaves out, so that no export does so silently."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from faceau_gui.facs.codes import is_au
from faceau_gui.facs.consensus import beyond
from faceau_gui.facs.masking import as_read
from faceau_gui.facs.rules import is_mask, masking_events
from faceau_gui.facs.spans import REVIEWS, Origin, Span, State, frame_count, united
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Track
from faceau_gui.study import final
from faceau_gui.study.coders import CONSENSUS
from faceau_gui.study.faces.unseen import Unseen
from faceau_gui.study.names import counted
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import covered
from faceau_gui.tools.exchange.exporting import FINAL, Whose, read_codes
from faceau_gui.tools.team.adjudication import USUAL_TOLERANCE, disagreements
from faceau_gui.tools.team.conflicts import open_conflicts

Codes = Mapping[Track, Sequence[Span]]


def omissions(
    study: Study,
    tracks: Sequence[Track],
    whose: Whose,
    progress: Progress = silent,
    read: Codes | None = None,
) -> list[str]:
    """Warnings for whoever exports or reads these codes. Give them if they are already `read`."""
    if whose == FINAL:
        return _of_final(study, read or read_codes(study, tracks, whose), progress)
    if [coder.uuid for coder in whose] != [CONSENSUS.uuid]:
        return []
    lacking = _uncovered(study, read or read_codes(study, tracks, whose))
    if not lacking:
        return []
    return [
        f"The consensus alone leaves out {_extent(lacking)} that coders have coded. The final data"
        " (`export --final`) fills them in from the primary coder."
    ]


def _of_final(study: Study, codes: Codes, progress: Progress) -> list[str]:
    notes, disputes, hidden, faceless = [], 0, 0, 0
    for done, (track, spans) in enumerate(codes.items()):
        progress("Checking the final data", done, len(codes))
        faceless += _absent_with_no_face(study, track, spans)
        if primary := final.primary_coder(study, track):
            if masking_events(study.spans(track.uuid)):
                own = beyond(_events(study.spans(track.uuid, primary.uuid)), _decided(study, track))
                hidden += len(beyond(own, _events(spans)))
            for other in set(final.coders_of(study, track)) - {primary}:
                pair = primary, other
                disputes += len(
                    disagreements(study, pair, tolerance=USUAL_TOLERANCE, tracks=[track])
                )
    if disputes:
        notes.append(
            f"With no consensus on {counted(disputes, 'disagreement')} beyond"
            f" {USUAL_TOLERANCE:g} s, the primary coder's version stands. See Lab ▸ Adjudicate."
        )
    if lacking := _uncovered(study, codes):
        notes.append(
            f"The final data leaves unknown {_extent(lacking)} that only others than the primary"
            " coder have coded."
        )
    if hidden:
        notes.append(
            f"A visibility code hides all or part of {counted(hidden, 'event')}, and those frames"
            " are unscorable."
        )
    if faceless:
        notes.append(
            f"Reviews have made AUs absent on {counted(faceless, 'frame')} where no face was found."
            " If no one can be seen there, code 73 on them."
        )
    tracks = {track.uuid for track in codes}
    if conflicts := [conflict for conflict in open_conflicts(study) if conflict.track in tracks]:
        notes.append(
            f"Merging left {counted(len(conflicts), 'conflict')} open, and this copy's side stands."
        )
    return notes


def _uncovered(study: Study, codes: Codes) -> list[Span]:
    """Coders' presences and absences on frames for which `codes` has nothing, masks aside."""
    found = []
    for track, spans in codes.items():
        given = {span.coder for span in spans}
        # What the speech rule leaves open was coded all the same.
        stored = [span for span in study.spans(track.uuid) if span.coder in given]
        for coder in (each for each in final.coders_of(study, track) if each.uuid not in given):
            read = as_read(study.spans(track.uuid, coder.uuid))
            scored = (s for s in read if s.state is not State.UNSCORABLE and not is_mask(s.au))
            found += beyond(scored, stored)
    return found


def _extent(spans: Sequence[Span]) -> str:
    def frames(some: Sequence[Span]) -> int:
        tracks = defaultdict(list)
        for span in some:
            tracks[span.track].append((span.first, span.last))
        return sum(frame_count(united(stretches)) for stretches in tracks.values())

    present = frames(_events(spans))
    return counted(frames(spans), "frame") + f" ({present:,} with an AU present)" * bool(present)


def _absent_with_no_face(study: Study, track: Track, spans: Sequence[Span]) -> int:
    """Where the finder never sees the face, as with some species, its gaps say nothing."""
    origins = (*REVIEWS, Origin.CONSENSUS)  # the agreed frames of two reviews
    absences = (span for span in spans if span.state is State.ABSENT and span.origin in origins)
    reviewed = [span for span in absences if is_au(span.au) and not is_mask(span.au)]
    if not (reviewed and study.faces.frames_with_face(track)):
        return 0
    absent = covered(reviewed, study.media_of(track).frame_count)
    return sum(int(absent[a : b + 1].sum()) for a, b in Unseen.of(study, track).faceless)


def _decided(study: Study, track: Track) -> list[Span]:
    return study.spans(track.uuid, CONSENSUS.uuid)


def _events(spans: Iterable[Span]) -> list[Span]:
    return [span for span in spans if span.state is State.PRESENT]
