"""How loud the sound is, under the ruler."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from faceau_gui.progress import Progress
from faceau_gui.ui import preferences
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import Role, colour, faded
from faceau_gui.ui.timeline.headers import MIDDLE, draw_rule, draw_title
from faceau_gui.ui.timeline.ruler import Scrubber
from faceau_gui.ui.timeline.shapes import areas, fill
from faceau_gui.ui.timeline.viewport import HEADER, Scale, Viewport

_HEIGHT = 30
_KEPT = 16  # videos, at 1.4 MB an hour
_QUIETEST = 0.02  # fainter sound is not blown up to the full height

Peaks = NDArray[np.float32]


class Waveform(Scrubber):
    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(session.position, session.selection, viewport)
        self._worker = session.jobs.sound_reader
        self.wanted = preferences.recall("waveform") is True
        self._heard: dict[str, Peaks | str] = {}  # by media: the peaks, or why there are none
        self._reading: str | None = None
        self.setFixedHeight(_HEIGHT)
        viewport.changed.connect(self.redraw)
        for signal in (session.position.track_opened, session.position.media_changed):
            signal.connect(self._listen)
        self.hide()

    @property
    def heard(self) -> Peaks | str:
        media = self.position.media
        return self._heard.get(media.uuid if media else "", "Reading the sound…")

    def toggle(self) -> None:
        self.wanted = not self.wanted
        preferences.remember("waveform", self.wanted)
        self._listen()

    def draw_header(self, painter: QPainter) -> None:
        draw_title(painter, _HEIGHT, "Sound")
        draw_rule(painter, _HEIGHT)

    def draw_frames(self, painter: QPainter, scale: Scale) -> None:
        if isinstance(heard := self.heard, str):
            painter.drawText(QRectF(HEADER + 8, 0, self.width(), _HEIGHT), MIDDLE, heard)
            return
        heights = np.maximum(1, self.by_pixel(heard, scale) * (_HEIGHT - 4))
        bars = areas(HEADER + np.arange(len(heights)), (_HEIGHT - 1 - heights) / 2, 1, heights)
        fill(painter, bars, faded(colour(Role.Text), 0.55))

    def by_pixel(self, peaks: Peaks, scale: Scale) -> Peaks:
        """Through each frame's own time, so that it stays in step where the rate varies."""
        from faceau_gui.media.envelope import STEPS_PER_SECOND

        times = self.position.playback.times
        frames = scale.start + np.arange(max(1, scale.right - HEADER) + 1) / scale.pixels_per_frame
        low, high = int(frames[0]), int(frames[-1]) + 2
        edges = np.append(times[low:high], len(peaks) / STEPS_PER_SECOND)
        seconds = np.interp(frames - low, np.arange(len(edges)), edges)
        steps = (seconds * STEPS_PER_SECOND).astype(np.intp).clip(0, len(peaks) - 1)
        return np.maximum.reduceat(peaks[: steps[-1] + 1], steps[:-1])

    def _listen(self) -> None:
        media = self.position.media
        media = media if self.wanted and media and media.kind == "video" else None
        self.setVisible(media is not None)
        if self._reading == (media and media.uuid):
            return
        self._worker.cancel()
        self._reading = None
        if media is None or isinstance(self._heard.get(media.uuid), np.ndarray):
            return
        path = self.position.study.locate(media)
        seconds = float(self.position.playback.times[-1]) + 1 / media.fps

        def read(progress: Progress) -> Peaks | str:
            from faceau_gui.media.envelope import sound_envelope

            if not path.exists():
                return "The video's file was not found"
            if (peaks := sound_envelope(path, seconds, progress)) is None:
                return "This video has no sound"
            # One bang must not flatten all the speech.
            return np.minimum(1, peaks / max(_QUIETEST, float(np.quantile(peaks, 0.999))))

        def show(heard: Peaks | str) -> None:
            self._heard = dict([*self._heard.items()][-_KEPT:]) | {media.uuid: heard}
            self._reading = None
            self.redraw()

        self._reading = media.uuid
        self._worker.submit("sound", read, show, lambda _: show("The sound cannot be read"))
