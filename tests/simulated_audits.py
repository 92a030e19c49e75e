"""Footage whose truth is known, models of it, and audits of it."""

from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from faceau_gui.facs.labels import runs
from faceau_gui.facs.spans import Origin, Span, State
from faceau_gui.learning.events.decoding import Prediction
from faceau_gui.store.records import Change
from faceau_gui.study.coders import choose_coder
from faceau_gui.study.snapshot import Snapshot, TrackSnapshot, frames_of
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.suggest.track_suggestions import EventDecoder
from faceau_gui.tools.accuracy.audit import draw_audit
from faceau_gui.tools.results.estimates import cross_fitting
from faceau_gui.tools.results.estimates.row_estimates import estimate_rows
from faceau_gui.tools.results.estimates.statistics import Clips, Seconds, estimate_share
from faceau_gui.tools.results.result_codes import ResultCodes
from faceau_gui.tools.results.rows import rows_of

MODELS = ("good", "biased", "useless")
# The share of time, and the mean length in frames, at 10 frames a second.
EVENTS = {"brief": (0.06, 3), "common": (0.2, 20), "rare": (0.01, 10), "long": (0.2, 200)}


def painted(frames, firsts, lengths):
    steps = np.zeros(frames + 1)
    np.add.at(steps, firsts.clip(0, frames), 1)
    np.add.at(steps, (firsts + lengths).clip(0, frames), -1)
    return steps.cumsum()[:frames] > 0


def events(random, frames, share, length):
    count = random.poisson(share * frames / length)
    lengths = random.lognormal(np.log(length) - 0.25, 0.7, count).round().clip(1)
    return random.integers(0, frames, count), lengths.astype(int)


def footage(random, frames, share, length, model):
    """The truth and the suggestions. A biased model misses 40%, overruns, and invents events."""
    firsts, lengths = events(random, frames, share, length)
    truth = painted(frames, firsts, lengths)
    if model == "useless":
        return truth, painted(frames, *events(random, frames, 0.15, 15))
    found, stretch, false = (0.92, 1, 0.05) if model == "good" else (0.6, 1.5, 0.5)
    kept = random.random(len(firsts)) < found
    early, longer = random.normal(0, 0.1 * min(length, 20), (2, kept.sum())).round().astype(int)
    lengths = (lengths[kept] * stretch + longer).clip(1).astype(int)
    alarms = painted(frames, *events(random, frames, share * false, length))
    return truth, painted(frames, firsts[kept] + early, lengths) | alarms


def sampled(random, truth, suggested, clips, length):
    """The interval from a plain random audit, with no project; and the clips' true shares."""
    y, f = (lane.reshape(-1, length).mean(1) for lane in (truth, suggested))
    drawn, weight = random.permutation(len(y))[:clips], np.full(clips, len(y) / clips)
    total = Seconds(0, 0, f.sum(), len(y), 0, 0, y[drawn].sum(), clips, len(y) - clips)
    audit = Clips(weight, weight, y[drawn] * weight, f[drawn] * weight, 1 / weight)
    return estimate_share(total, audit), y[drawn]


def code_truly(study, truth, places, origin=Origin.BLIND, au=12, coder=None):
    """`truth` is by track, and each place is a track, a first and a last frame."""
    coder, spans = choose_coder(study, coder).uuid, []
    for track, first, last in places:
        lane = truth[track][first : last + 1]
        for state, mask in ((State.PRESENT, lane), (State.ABSENT, ~lane)):
            spans += [
                Span(track, coder, au, first + a, first + b, state, origin) for a, b in runs(mask)
            ]
    study.commit("Code", [Change(None, span) for span in spans])


def places_of(audits):
    return [(audit.track, audit.first, audit.last) for audit in audits]


def model_of(suggested, au=12):
    def predict(track):
        if track not in suggested:
            return None
        return Prediction(np.where(suggested[track], 9, -9).astype(np.float32)[:, None], 25)

    return Suggestions(predict=predict, decoder=EventDecoder.plain([au]))


def estimated(study, suggestions, by="study", code="AU12"):
    codes = ResultCodes.read(study, study.tracks)
    codes = replace(codes, codes=codes.named([code]))
    return [row[code] for row in estimate_rows(study, rows_of(study, by), codes, suggestions).rows]


def taught_after_the_draw(study, seed, clips):
    """The worst case: a model finds half of a rare AU's events, and then learns by heart 70% of
    those outside the audit. Gives the true share and its interval, and undoes its edits.
    """
    random, (track,) = np.random.default_rng(seed), study.tracks
    frames = study.media_of(track).frame_count
    firsts, lengths = events(random, frames, 0.03, 12)
    truth, easy = painted(frames, firsts, lengths), random.random(len(firsts)) < 0.5

    def train(snapshot, progress=None):
        (item,) = snapshot.tracks
        by_heart = (item.labels([12])[:, 0] > 0) & ~item.audited()
        return model_of({track.uuid: painted(frames, firsts[easy], lengths[easy]) | by_heart})

    places = places_of(draw_audit(study, clips, 2.0, seed))
    outside = runs(truth & ~frames_of((place[1:] for place in places), frames))
    taught = [(track.uuid, *event) for event in outside if random.random() < 0.7]
    code_truly(study, {track.uuid: truth}, places + taught)
    with (
        patch.object(cross_fitting, "Trainer", lambda: SimpleNamespace(train=train)),
        patch.object(TrackSnapshot, "cached_blocks", lambda _: ["analysed"]),
    ):
        (found,) = estimated(study, train(Snapshot.of(study)))
    for _ in range(2):
        study.undo()
    return truth.mean(), found.interval
