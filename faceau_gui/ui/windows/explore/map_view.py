"""The Map tab: where faces lie, as pixels and as the learner sees them."""

import html
from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from faceau_gui.facs.codes import is_au
from faceau_gui.learning.features.examples import TrackData, evenly
from faceau_gui.store.records import Track
from faceau_gui.study.names import counted
from faceau_gui.suggest.training import Trainer
from faceau_gui.tools.explore.charts import Table
from faceau_gui.tools.explore.face_map import FaceMap, lay_out
from faceau_gui.tools.explore.map_picture import AU, OUTLINE, SUBJECT, UNCERTAINTY, picture_of
from faceau_gui.tools.explore.scope import Scope
from faceau_gui.ui.charts.face_map import FaceMapPlot
from faceau_gui.ui.charts.plot import caption, on_chart_ground
from faceau_gui.ui.widgets import column, label, row
from faceau_gui.ui.windows.explore.choices import Choices
from faceau_gui.ui.windows.explore.view import SIDE_WIDTH, Figure, Links, View

_MOST_FOR_GALLERY = 120
_HOW = (
    "Each point is a face, and near points look alike. Point at one to see it, and click to go to"
    " its frame. Drag a loop around some to send them to the gallery."
)


class MapView(View):
    """Colours follow every edit. Points move only when the faces change."""

    def __init__(self, links: Links) -> None:
        super().__init__(links, delay_ms=300)
        session = self.session
        self.scatter = FaceMapPlot()
        self._key = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._key.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._note = caption()
        self.choices = choices = Choices(session, self._chosen)
        choices.add("by", "Colour", "What the colour of a point shows")
        choices.add("au", "AU", "The current AU, which the colours and the gallery are about")
        choices.add_filters("subject", "media", "group", "coder")
        self._map: FaceMap | None = None
        self._shown_for: object = None
        self._waiting = False
        side = QWidget()
        side.setFixedWidth(SIDE_WIDTH - 50)
        side.setLayout(column(choices, label(_HOW, muted=True, wrap=True), None, spacing=12))
        page = on_chart_ground(column(self.scatter, self._key, self._note, margin=6))
        self.setLayout(row(self.or_hint(page), side, margin=8, spacing=10))
        self.scatter.clicked.connect(self._go_to)
        self.scatter.lassoed.connect(self._send_to_gallery)
        self.session.visibility.hiding_changed.connect(self._start_over)
        # A job that was cancelled holds up the next layout until it has ended.
        for worker in (session.jobs.plotter, session.jobs.learner.worker):
            worker.idle.connect(self._resume)
        for signal in (
            session.position.codes_changed,
            session.position.au_changed,
            session.jobs.paced.advanced,
            session.jobs.learner.fitted,
        ):
            signal.connect(self.invalidate)

    def figure(self) -> Figure:
        assert self.scatter.picture
        return self.scatter.picture.save

    def table(self) -> Table:
        assert self.scatter.map
        return self.scatter.map.table()

    def refresh(self) -> None:
        session, choices, hidden = self.session, self.choices, self.session.visibility.model_hidden
        scheme = [entry for entry in session.study.scheme if is_au(entry.au)]
        kinds = [SUBJECT]
        if scheme:
            kinds += [AU] if hidden else [AU, UNCERTAINTY]
        choices.offer("by", {kind: kind for kind in kinds})
        choices.offer("au", {entry.au: f"AU{entry.au} {entry.name}" for entry in scheme})
        choices.choose("au", session.position.au)
        scope = Scope.of(session.study, choices.filter())
        regions = [] if hidden else [entry.region for entry in scheme]
        tracks = [item.track for item in scope.tracks]
        # The analyser remembers what is cached, where asking the disk would pause the window.
        analysed = list(map(session.jobs.analyser.share_done, tracks))
        wanted = tracks, regions, analysed, [item.blocks for item in scope.tracks]
        if self._map and [item.track for item in self._map.scope.tracks] == tracks:
            suggestions = None if hidden else session.jobs.learner.suggestions
            colour = partial(self._map.coloured, scope, session.position.au, suggestions)
            self.session.jobs.plotter.submit((self, "colours"), colour, self._coloured)
        elif self._map:
            self._start_over()
        busy = session.jobs.learner.worker.busy("map") or session.jobs.plotter.busy(
            (self, "layout")
        )
        self._waiting = wanted != self._shown_for and busy
        if wanted != self._shown_for and not busy:
            self._lay_out(scope, regions, wanted)

    def hideEvent(self, event: object) -> None:
        """A layout takes seconds, and the other views share its thread."""
        self._cancel()
        self.invalidate()

    def _lay_out(self, scope: Scope, regions: list[str], wanted: object) -> None:
        """One at a time, so that a map still arrives while analysis goes on."""
        if self._map is None:
            self.show_hint("Laying out the faces…")

        def done(found: FaceMap | None) -> None:
            self._map, self._shown_for = found, wanted
            if found is None:
                self.show_hint(
                    "The map needs analysed faces. Add a video, or choose more of the study."
                )
            self.invalidate()

        def embed(data: Mapping[str, TrackData]) -> None:
            self.session.jobs.plotter.submit(
                (self, "layout"), partial(lay_out, scope, regions, data), done
            )

        if regions:
            self.session.jobs.learner.ask("map", Trainer.tracks, embed)
        else:
            embed({})

    def _coloured(self, found: FaceMap) -> None:
        if self._map and found.frames is self._map.frames:
            picture = picture_of(found, self.choices.value("by"))
            self._key.setText(" &nbsp; ".join(_key_entry(*entry) for entry in picture.key.items()))
            self._note.setText(picture.note)
            self.scatter.show_picture(picture)
            self.show_hint("")

    def _resume(self) -> None:
        if self._waiting:
            self.invalidate()

    def _cancel(self) -> None:
        self.session.jobs.learner.worker.cancel("map")
        for job in ("layout", "colours"):
            self.session.jobs.plotter.cancel((self, job))

    def _start_over(self) -> None:
        self._cancel()
        self._map = self._shown_for = None
        self.scatter.show_picture(None)
        self.show_hint("Laying out the faces…")
        self.invalidate()

    def _chosen(self) -> None:
        if (au := self.choices.value("au")) is not None:
            self.session.position.set_au(au)
        self.invalidate()

    def _go_to(self, face: int) -> None:
        assert self.scatter.map
        clip = self.scatter.map.clip(face)
        with self.session.reporting():
            self.session.position.open_track(self.session.study.get(Track, clip.track), clip.frame)

    def _send_to_gallery(self) -> None:
        found, chosen = self.scatter.map, self.scatter.chosen
        if found and chosen:
            sent = evenly(np.array(chosen), _MOST_FOR_GALLERY).tolist()
            self.links.show_faces([found.clip(face) for face in sent])
            part = f"{len(sent)} of " if len(sent) < len(chosen) else ""
            self.session.informed.emit(f"Sent {part}{counted(len(chosen), 'face')} to the gallery")


def _key_entry(name: str, fill: str | None) -> str:
    mark = f"<font color='{fill}'>●</font>" if fill else f"<font color='{OUTLINE}'>✕</font>"
    return f"{mark}&nbsp;{html.escape(name).replace(' ', '&nbsp;')}"
