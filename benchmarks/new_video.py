"""From dropping a real video on the window to its first suggestions, while it plays."""

import time
from collections.abc import Iterator
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.memory import FPS, repeated
from benchmarks.projects import as_the_app, opened, wait
from benchmarks.responsiveness import playing
from faceau_gui.study.project import Study

_PLAYED_SECONDS = 18


def run(shared: Path) -> Iterator[str]:
    clips = [shared / "videos" / name for name in ("expressive.mp4", "talking_face.mp4")]
    if not all(map(Path.exists, clips)):
        yield f"needs {clips[0].parent}"
        return
    with TemporaryDirectory() as name:
        hour = repeated(clips[0], Path(name) / "an hour of expressive.mp4", 3600 * FPS)
        for clip in (*clips, hour):
            with Study(Path(name) / f"{clip.stem}.faceau", create=True) as study:
                yield clip.name
            yield from as_the_app(_dropped, study.path, clip)


def _dropped(project: Path, clip: Path) -> Iterator[str]:
    """In a fresh process, so no model has been loaded."""
    with opened(project) as window:
        session, start = window.session, time.perf_counter()
        window.files.add([clip])
        wait(lambda: session.position.track)
        added, track = time.perf_counter() - start, session.position.track
        first, behind = [], set()

        def analysed() -> float:
            return session.jobs.analyser.share_done(track) * session.position.media.frame_count

        def done() -> bool:
            spent, frame = time.perf_counter() - start, session.playback.frame
            if not first and session.visibility.suggestions.events:
                first.append(spent)
            if first and np.isnan(session.visibility.suggestions.probability[12][frame]):
                behind.add(frame)
            return spent > _PLAYED_SECONDS

        session.playback.toggle_mute()
        shown = playing(window, done)
        yield f"  open after {added:.1f} s, first suggestions after {min(first, default=inf):.1f} s"
        yield f"  {shown}"
        yield (
            f"  then {len(behind)} frames were played before their suggestions; playback ended on"
            f" frame {session.playback.frame}, and {analysed():.0f} were analysed"
        )
