"""The study's media, with each one's subject and state of analysis."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from faceau_gui.store.records import Track
from faceau_gui.study.names import counted
from faceau_gui.ui.panels.panel import Panel
from faceau_gui.ui.session import Session
from faceau_gui.ui.widgets import TwoLines, column, row, tool_button, tooltip


class MediaList(Panel):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__(session)
        self.list = QListWidget()
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setUniformItemSizes(True)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions([actions[name] for name in ("details", "add_person", "remove_media")])
        self.list.itemPressed.connect(
            lambda item: session.open_track(self._tracks[self.list.row(item)])
        )
        self._tracks: list[Track] = []
        adding = row(
            tool_button(actions["add_videos"], "Add videos"), tool_button(actions["add_images"])
        )
        adding.setContentsMargins(4, 0, 4, 4)
        self.setLayout(column(self.or_hint(self.list), adding, spacing=4))
        analyser = session.analyser
        for signal in (
            session.media_changed,
            session.track_opened,
            analyser.changed,
            analyser.advanced,
        ):
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        session, study = self.session, self.session.study
        self._tracks = study.tracks
        while self.list.count() != len(self._tracks):
            if self.list.count() < len(self._tracks):
                self.list.addItem(QListWidgetItem())
            else:
                self.list.takeItem(0)
        for index, track in enumerate(self._tracks):
            media, subject = study.media_of(track), study.subject_of(track)
            who = "" if subject.name == media.name else f"{subject.name} · "
            item = self.list.item(index)
            item.setText(media.name)
            item.setData(TwoLines.DETAIL, who + self._state(track))
            facts = (
                media.name,
                f"Subject: {subject.name}" + (f", group {subject.group}" if subject.group else ""),
                f"{counted(media.frame_count, 'frame')}, {media.width} × {media.height}",
                f"A face on {counted(study.frames_with_face(track), 'frame')}",
                f"Face finder: {study.finder_of(track) or 'not run yet'}",
                session.analyser.failures.get(track.uuid, ""),
            )
            item.setToolTip(tooltip("\n".join(filter(None, facts))))
            if track == session.track and self.list.currentRow() != index:
                self.list.setCurrentRow(index)
        self.show_hint(
            "" if self._tracks else "No media yet. Add a video, or drop one on the window."
        )

    def _state(self, track: Track) -> str:
        study, analyser = self.session.study, self.session.analyser
        media, share = study.media_of(track), analyser.share_done(track)
        if not study.locate(media).exists():
            return "file not found"
        if share == 1:
            faces = study.frames_with_face(track)
            unit = "still" if media.stills else "frame"
            return counted(media.frame_count, unit) if faces else "no face found"
        if track.uuid in analyser.failures:
            return "analysis failed"
        doing = "analysing" if track.uuid == analyser.current else "waiting"
        return f"{'paused' if analyser.paused else doing}, {share:.0%}"
