"""Analysis per frame, after start-up: ours beside finding and embedding every frame at 224 px."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch
from transformers import Dinov2Model

from faceau_gui.analysis.cache import read_block
from faceau_gui.analysis.faces.finders import CASCADE
from faceau_gui.analysis.pipeline import AnalysisJob, analyse
from faceau_gui.analysis.pretrained import Pretrained
from faceau_gui.learning.encoders.dinov2 import SIGNAL
from faceau_gui.practice.clips import write_clip
from faceau_gui.practice.script import write_script
from faceau_gui.progress import silent
from faceau_gui.study.media.adding import AddOptions, add_sources, inspect_sources
from faceau_gui.study.project import Study

REAL_CLIPS = ("expressive.mp4", "subj01_timepoint01.mp4", "pwij3p.mpg", "face_leaves_vfr.mov")
REAL_CLIPS += ("webcam.mp4", "talking_face.mp4")
# The baseline does the same work on every frame, so a sample gives its mean.
BASELINE_FRAMES, BATCH = 48, 8


def run(shared: Path) -> Iterator[str | tuple[str, float, float]]:
    models = Pretrained(silent, device="cpu")
    _ = models.encoder, models.landmarker
    yield f"face finder: {models.finder.name}; the baseline uses the Haar cascade"
    with TemporaryDirectory() as name, Study(Path(name) / "a.faceau", create=True) as study:
        drawn = Path(name) / "synthetic.mp4"
        write_clip(drawn, 5, write_script(5, 750), 750)
        for clip in filter(Path.exists, [*(shared / "videos" / n for n in REAL_CLIPS), drawn]):
            ((track, _),) = add_sources(study, inspect_sources([clip], AddOptions())[0])
            media = study.media_of(track)
            start = time.perf_counter()
            analyse(AnalysisJob.of(study, track), models, study.faces.save_boxes)
            ours = (time.perf_counter() - start) / media.frame_count
            yield clip.name, ours, _baseline(clip)
            blocks = study.faces.feature_blocks(track.uuid)
            embedded = (
                sum(len(read_block(block, "grids")[0]) for block in blocks) / media.frame_count
            )
            hourly = (
                sum(b.path.stat().st_size for b in blocks) * 3600 * media.fps / media.frame_count
            )
            yield (
                f"  {1 / ours:.0f} frames/s, {1 / ours / media.fps:.1f}× real time,"
                f" {embedded:.0%} of frames embedded, {hourly / 1e6:.0f} MB of cache an hour"
            )


@torch.inference_mode()
def _baseline(clip: Path) -> float:
    model = Dinov2Model.from_pretrained(SIGNAL.repository)
    cascade, capture = cv2.CascadeClassifier(str(CASCADE)), cv2.VideoCapture(str(clip))
    model(torch.zeros(1, 3, 224, 224))
    start, crops = time.perf_counter(), []
    for _ in range(BASELINE_FRAMES):
        image = capture.read()[1]
        least = image.shape[0] // 8
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        faces = cascade.detectMultiScale(grey, minSize=(least, least))
        x, y, width, height = faces[0] if len(faces) else (0, 0, *image.shape[1::-1])
        crops.append(cv2.resize(image[y : y + height, x : x + width], (224, 224)))
        if len(crops) == BATCH:
            model(torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2) / 255)
            crops.clear()
    capture.release()
    return (time.perf_counter() - start) / BASELINE_FRAMES
