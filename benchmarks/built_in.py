"""What a new user is offered on real faces, with no codes or with a few typed ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from faceau_gui.analysis.apex_edges import propose_event
from faceau_gui.analysis.face_measures import face_measures
from faceau_gui.analysis.movement import propose_neutral
from faceau_gui.facs.codes import action_unit
from faceau_gui.facs.labels import runs
from faceau_gui.facs.notation import parse
from faceau_gui.learning.knowledge.built_in import AUS
from faceau_gui.study.project import Study, scheme_entry
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot
from faceau_gui.suggest.track_suggestions import TrackSuggestions
from faceau_gui.suggest.training import Trainer
from tests.simulated_faces import code, f1
from tests.studies import analysed_study

VIDEOS = ("talking_face.mp4", "webcam.mp4", "expressive.mp4", "face_leaves_vfr.mov")
BY_EYE, NOT_AT_REST = [1, 2, 12, 25, 26], [4, 6, 12, 15]
EDGE_SECONDS, BLINK_FRAMES = 0.25, 2


def run(shared: Path) -> Iterator[str]:
    videos = [shared / "videos" / name for name in VIDEOS] + sorted(shared.glob("videos/*.mpg"))
    with TemporaryDirectory() as folder:
        with analysed_study(Path(folder) / "video", videos) as study:
            yield from video_lines(study, shared)
        photos = [shared / "stills" / "genki"]
        with analysed_study(Path(folder) / "photos", photos, stills=True) as study:
            yield photo_line(study, shared)


def video_lines(study: Study, shared: Path) -> Iterator[str]:
    items = {item.media.name: item for item in Snapshot.of(study).tracks}
    yield from _frames(items, shared)
    yield _blinks(items["talking_face.mp4"], shared)
    yield from _rest([item for name, item in items.items() if name.endswith(".mpg")])
    yield from _apex_key(items, shared)
    yield "Proposed neutral: " + ", ".join(f"{n} {propose_neutral(items[n])}" for n in VIDEOS)


def photo_line(study: Study, shared: Path) -> str:
    (item,) = Snapshot.of(study).tracks
    truth = pd.read_csv(shared / "stills" / "genki.csv", index_col="file")
    truth = truth.loc[list(study.frame_index(item.media).files)].reset_index()
    measures = pd.DataFrame(face_measures(study, item.track))
    smiles = f1(_offered(item, [12]).suggested[12], truth.smile.to_numpy() > 0)
    angles = (f"{a} {measures[a].corr(truth[a]):.2f}" for a in ("yaw", "pitch", "roll"))
    found = f"faces on {measures.x.notna().mean():.1%}, AU12 F1 {smiles:.2f}"
    return f"GENKI photos, labelled by people: {found}, r of {', '.join(angles)}"


def _offered(item: TrackSnapshot, aus: Sequence[int], spans: Sequence = ()) -> TrackSuggestions:
    """In a study of this track alone."""
    scheme = [scheme_entry(au) for au in aus]
    snapshot = Snapshot(0, scheme, [replace(item, spans=spans)], built_in=True)
    return Trainer().train(snapshot).for_track(item.track.uuid, spans)


def _frames(items: dict[str, TrackSnapshot], shared: Path) -> Iterator[str]:
    for typed in (0, 1):
        suggested, truth = [], []
        for name in VIDEOS[:2]:
            table = pd.read_csv(shared / "model-labels" / "by-eye" / f"{Path(name).stem}.csv")
            labels = table[[f"AU{au}" for au in BY_EYE]].to_numpy(copy=True)
            spans = []
            for au, lane in zip(BY_EYE, labels.T, strict=True):
                for first, last in runs(lane == 1)[:typed]:
                    spans.append(code(items[name], au, first, last))
                    lane[first : last + 1] = np.nan
            found = _offered(items[name], BY_EYE, spans).suggested
            suggested.append(np.stack([found[au][table.frame] for au in BY_EYE], 1) & (labels >= 0))
            truth.append(labels == 1)
        scores = f1(np.vstack(suggested), np.vstack(truth))
        each = ", ".join(f"AU{au} {score:.2f}" for au, score in zip(BY_EYE, scores, strict=True))
        yield f"Model-labelled video, {typed} typed for each AU: F1 {scores.mean():.3f} ({each})"


def _blinks(item: TrackSnapshot, shared: Path) -> str:
    marks = pd.read_csv(shared / "human-labels" / "talking_face_blinks.csv").frame.to_numpy()
    events = np.array(runs(_offered(item, [45]).suggested[45]))
    inside = (events[:, :1] - BLINK_FRAMES <= marks) & (marks <= events[:, 1:] + BLINK_FRAMES)
    hits = min(inside.any(0).sum(), inside.any(1).sum())
    return (
        f"Blinks labelled by a person: {hits} of {len(marks)} found among {len(events)},"
        f" event F1 {2 * hits / sum(inside.shape):.2f}"
    )


def _rest(talkers: Sequence[TrackSnapshot]) -> Iterator[str]:
    """They speak with a plain face. The stray code is on a fifth of a second."""
    for strays in ([None], NOT_AT_REST):
        shares = []
        for item, stray in ((item, stray) for item in talkers for stray in strays):
            found = _offered(item, NOT_AT_REST, [code(item, stray, 40, 44)] if stray else [])
            shares.append(np.any(list(found.suggested.values()), 0).mean())
        yield (
            f"Six talkers, {'one stray code' if strays[0] else 'no code'}: AU4, 6, 12 or 15 on"
            f" {np.mean(shares):.1%} of frames, and at most {max(shares):.1%} in one clip"
        )


def _apex_key(items: dict[str, TrackSnapshot], shared: Path) -> Iterator[str]:
    table = pd.read_csv(shared / "model-labels" / "by-eye" / "events.csv", dtype={"notation": str})
    curves = {name: _offered(items[name], AUS).probability for name in table.media.unique()}
    right, wrong = 0, []
    for name, notation, first, last in table.itertuples(index=False):
        (term,) = parse(notation)
        unit = action_unit(term.au)
        if unit.group in ("Upper face", "Lower face"):
            item, middle = items[name], (first + last) // 2
            found = propose_event(item, middle, unit.region, curves[name].get(term.au))
            reach = EDGE_SECONDS * item.media.fps
            if found and np.abs(np.subtract(found, (first, last))).max() <= reach:
                right += 1
            else:
                wrong.append(f"AU{term.au} {first}–{last} as {found}")
    yield f"Apex key on model-labelled events: both edges right in {right} of {right + len(wrong)}"
    yield f"The others: {', '.join(wrong)}"
