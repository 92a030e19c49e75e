"""An immutable view of a study at one revision, which is all that a worker gets."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.codes import NEUTRAL, is_au
from faceau_gui.facs.labels import Labels, label_matrix
from faceau_gui.facs.rules import hidden_stretches, masking_events, spoken_stretches
from faceau_gui.facs.spans import Span, State, Stretch
from faceau_gui.learning.classifiers.saved import SavedModel
from faceau_gui.learning.encoders.table import DEFAULT_ENCODER
from faceau_gui.store.records import Audit, MachineTrack, Media, SchemeEntry, Skip, Track, Trial
from faceau_gui.study.design.trials import keeps_to_trials, work_stretches
from faceau_gui.study.faces.blocks import BLOCK_FRAMES, FeatureBlock
from faceau_gui.study.model_choices import Starter, starter_of, uses_built_in
from faceau_gui.study.project import Study

Prior = Literal["centred", "paper", "off"]
PRIORS: tuple[Prior, ...] = get_args(Prior)
"""The values of the study setting "prior". The first is the default."""


@dataclass(frozen=True)
class TrackSnapshot:
    """Lanes that are no AUs are left out, as the model has nothing to do with them."""

    track: Track
    media: Media
    spans: Sequence[Span]
    audits: Sequence[Audit]
    blocks: Sequence[FeatureBlock]  # some may not be in the cache yet
    skips: Sequence[Skip] = ()
    machine: Sequence[MachineTrack] = ()
    added: int = 0  # how many tracks the study had before this one
    trials: Sequence[Stretch] = ()  # to which the work keeps; with none, it takes the whole media

    @classmethod
    def of(cls, study: Study, tracks: Sequence[Track]) -> list["TrackSnapshot"]:
        audits, skips = defaultdict(list), defaultdict(list)
        for audit in study.all(Audit):
            audits[audit.track].append(audit)
        for skip in study.all(Skip):
            skips[skip.track].append(skip)
        machine = defaultdict(list)
        for output in sorted(study.all(MachineTrack), key=lambda output: output.tool):
            machine[output.track].append(output)
        added = {track.uuid: number for number, track in enumerate(study.all(Track))}
        work = work_stretches(study, map(study.media_of, tracks)) if keeps_to_trials(study) else {}
        return [
            cls(
                track,
                study.media_of(track),
                [span for span in study.spans(track.uuid) if is_au(span.au)],
                audits[track.uuid],
                study.faces.feature_blocks(track.uuid),
                skips[track.uuid],
                machine[track.uuid],
                added[track.uuid],
                work.get(track.media, ()),
            )
            for track in tracks
        ]

    def labels(self, aus: Sequence[int]) -> Labels:
        return label_matrix(self.spans, aus, self.media.frame_count)

    def uncoded(self, aus: Sequence[int]) -> NDArray[np.bool_]:
        return uncoded(self.spans, aus, self.closed())

    def audited(self) -> NDArray[np.bool_]:
        return covered(self.audits, self.media.frame_count)

    @property
    def work(self) -> Sequence[Stretch]:
        return self.trials or [(0, self.media.frame_count - 1)]

    def closed(self) -> NDArray[np.bool_]:
        """The frames on which the model offers nothing: audits, and those outside the work."""
        return self.audited() | ~frames_of(self.work, self.media.frame_count)

    def cached_blocks(self) -> list[FeatureBlock]:
        return [block for block in self.blocks if block.path.exists()]

    @property
    def has_neutral(self) -> bool:
        coded = (span.au == NEUTRAL and span.state is State.PRESENT for span in self.spans)
        return self.track.neutral_frame is not None or any(coded)

    def neutral_faces(self, has_face: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The chosen neutral frame, or else those that are coded neutral outside the audit."""
        chosen = self.track.neutral_frame
        if chosen is not None and has_face[chosen]:
            return np.array([chosen])
        if not self.has_neutral:
            return np.zeros(0, np.int64)
        return np.flatnonzero(has_face & ~self.audited() & (self.labels([NEUTRAL])[:, 0] > 0))

    @property
    def sources(self) -> object:
        """Equal for two views of a track whose signals are the same. Other codes do not count."""
        neutral = [span for span in self.spans if span.au == NEUTRAL]
        audits = self.audits if neutral else ()
        return self.track, self.media, self.blocks, self.machine, neutral, audits

    @property
    def fps(self) -> float | None:
        """None for stills, which do not follow each other in time."""
        return None if self.media.stills else self.media.fps

    def cached(self) -> "TrackSnapshot":
        return replace(self, blocks=self.cached_blocks())

    @property
    def block_count(self) -> int:
        return -(-self.media.frame_count // BLOCK_FRAMES)


@dataclass(frozen=True)
class Snapshot:
    revision: int
    scheme: Sequence[SchemeEntry]
    tracks: Sequence[TrackSnapshot]
    prior: Prior = PRIORS[0]
    encoder: str = DEFAULT_ENCODER
    starter: Starter | None = None
    cache: Path | None = None  # the encoder's folder
    built_in: bool = False
    coder: str | None = None  # who is coding; the model learns from everyone

    @classmethod
    def of(cls, study: Study) -> "Snapshot":
        tracks = TrackSnapshot.of(study, study.tracks)
        prior = study.setting("prior", None)
        prior = prior if prior in PRIORS else PRIORS[0]
        encoder, starter = study.faces.cache.encoder, starter_of(study)
        cache = study.faces.cache.suggestions.parent
        return cls(
            study.revision,
            [entry for entry in study.scheme if is_au(entry.au)],
            tracks,
            prior,
            encoder,
            starter,
            cache,
            uses_built_in(study),
            study.project.coder,
        )

    @property
    def aus(self) -> list[int]:
        return [entry.au for entry in self.scheme]

    @property
    def started(self) -> list[int]:
        """The AUs that the starting model knows. It rests while the study has another encoder."""
        model = self.starter.model if self.starter else None
        known = model.aus if model and model.encoder == self.encoder else []
        return [au for au in self.aus if au in known]

    @property
    def starting_model(self) -> SavedModel | None:
        return self.starter.model if self.starter and self.started else None

    def digest(self) -> str:
        """Equal for two snapshots from which the same model would be learned."""
        scheme = [(entry.au, entry.region) for entry in self.scheme]
        digest = hashlib.sha256(repr((scheme, self.prior, self.starter, self.built_in)).encode())
        for item in self.tracks:
            blocks = [block.path.name for block in item.cached_blocks()]
            spans = sorted(map(repr, item.spans))
            digest.update(repr((item.track, item.media.fps, item.audits, blocks, spans)).encode())
            digest.update(repr(item.machine).encode())
        return digest.hexdigest()


def covered(stretches: Iterable[Audit | Skip | Span | Trial], frames: int) -> NDArray[np.bool_]:
    return frames_of(((stretch.first, stretch.last) for stretch in stretches), frames)


def frames_of(stretches: Iterable[Stretch], frames: int) -> NDArray[np.bool_]:
    mask = np.zeros(frames, bool)
    for first, last in stretches:
        mask[first : last + 1] = True
    return mask


def uncoded(
    spans: Sequence[Span], aus: Sequence[int], audited: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Frames × AUs that the model may put before a coder.

    That rules out any code, hidden regions, the speech rule, and audits, which are coded blind.
    """
    free = np.tile(~audited, (len(aus), 1))
    lanes, masks = dict(zip(aus, free, strict=True)), masking_events(spans)
    for span in spans:
        if span.au in lanes:
            lanes[span.au][span.first : span.last + 1] = False
    for au, lane in lanes.items():
        for first, last in hidden_stretches(masks, au) + spoken_stretches(masks, au):
            lane[first : last + 1] = False
    return free.T
