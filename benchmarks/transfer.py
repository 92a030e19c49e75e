"""What a saved model gives a second study of other people, with no built-in knowledge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from faceau_gui.analysis.batch import analyse_tracks
from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Origin, Span, State
from faceau_gui.practice.script import expressions, write_script
from faceau_gui.study.media.adding import AddOptions, add_sources, inspect_sources
from faceau_gui.study.model_choices import Starter
from faceau_gui.study.practice import practice_project
from faceau_gui.study.project import Study
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.accuracy.held_out import suggested_frames
from faceau_gui.tools.exchange.import_plan import ImportOptions
from faceau_gui.tools.exchange.importing import import_files
from tests.datasets import f1_of

FRAMES_CODED, SEEDS = (0, 10, 40, 160), 3


def run(shared: Path) -> Iterator[str]:
    tables = sorted((shared / "model-labels").glob("*.csv"))
    videos = [next((shared / "videos").glob(f"{table.stem}.*")) for table in tables]
    with TemporaryDirectory() as folder:
        with Study(Path(folder) / "real.faceau", create=True) as study:
            add_sources(study, inspect_sources(videos, AddOptions())[0])
            import_files(study, tables, ImportOptions())
            yield from real(study)
        with Study(practice_project(Path(folder))) as study:
            yield from drawn(study)


def real(study: Study) -> Iterator[str]:
    """From the six talkers to the expressive clip."""
    for snapshot in _with_each_encoder(study):
        items = sorted(snapshot.tracks, key=lambda item: "expressive" in item.media.name)
        truth = [item.labels(snapshot.aus) for item in items]
        yield from _measure("Real video, model-labelled", snapshot, items, truth, len(items) - 1)


def drawn(study: Study) -> Iterator[str]:
    """From two drawn faces to the other two."""
    for snapshot in _with_each_encoder(study):
        frames = snapshot.tracks[0].media.frame_count
        acted = [expressions(write_script(n, frames), frames) for n in range(len(snapshot.tracks))]
        truth = [
            np.int8([[1 if row[au] else -1 for au in snapshot.aus] for row in rows])
            for rows in acted
        ]
        yield from _measure("Synthetic video", snapshot, snapshot.tracks, truth, 2)


def _with_each_encoder(study: Study) -> Iterator[Snapshot]:
    for encoder in ("dinov2", "paper"):
        study.faces.use_cache_of(encoder)
        analyse_tracks(study, study.tracks)
        yield replace(Snapshot.of(study), built_in=False)


def _measure(
    name: str, whole: Snapshot, items: Sequence[TrackSnapshot], truth: list[np.ndarray], first: int
) -> Iterator[str]:
    """Frames are coded in the even seconds of the second study, and tested in the odd ones."""
    aus = whole.aus
    taught = [_coded(*pair, aus) for pair in zip(items[:first], truth, strict=False)]
    starter = Starter.of("first", Trainer().saved_model(replace(whole, tracks=taught)).to_bytes())
    items, truth = items[first:], truth[first:]
    odd = [np.arange(len(t)) // round(items[0].media.fps) % 2 == 1 for t in truth]
    offered = [(n, f) for n, t in enumerate(truth) for f in np.flatnonzero(t.any(1) & ~odd[n])]
    for start in (None, starter):
        trainer, means = Trainer(), []
        for count in FRAMES_CODED:
            scores = []
            for seed in range(SEEDS if count else 1):
                shown = [np.zeros_like(labels) for labels in truth]
                for n, frame in np.random.default_rng(seed).permutation(offered)[:count]:
                    shown[n][frame] = truth[n][frame]
                tracks = [_coded(*pair, aus) for pair in zip(items, shown, strict=True)]
                found = trainer.train(replace(whole, tracks=tracks, starter=start))
                counts = np.zeros((2, len(aus)))
                for item, labels, tested in zip(items, truth, odd, strict=True):
                    said = suggested_frames(found, item.track.uuid, aus, len(labels))[tested]
                    present, known = labels[tested] > 0, labels[tested] != 0
                    counts += [(said & present).sum(0), (said & known).sum(0) + present.sum(0)]
                scores.append(np.nanmean(f1_of(counts)))
            means.append(f"{np.mean(scores):.2f} with {count}")
        how = "from the saved model" if start else "from scratch"
        yield f"{name}, {whole.encoder}, {how}: mean F1 {', '.join(means)} frames coded"


def _coded(item: TrackSnapshot, labels: np.ndarray, aus: Sequence[int]) -> TrackSnapshot:
    spans = [
        Span(item.track.uuid, "coder", au, first, last, state, Origin.BLIND)
        for au, lane in zip(aus, labels.T, strict=True)
        for state, value in ((State.PRESENT, 1), (State.ABSENT, -1))
        for first, last in runs(lane == value)
    ]
    return replace(item, spans=spans)
