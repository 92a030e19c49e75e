"""Projects whose faces are textured squares, with stand-ins for the pretrained models."""

from functools import cache
from unittest.mock import patch

import cv2
import numpy as np

from faceau_gui.analysis.cache import read_block
from faceau_gui.analysis.pipeline import AnalysisJob, analyse
from faceau_gui.learning.encoders.recipe import GRID, LAYER_CHANNELS, THUMBNAIL_SIZE
from faceau_gui.progress import silent
from faceau_gui.study.faces.following import boxes_job
from faceau_gui.study.media.adding import AddOptions, add_sources, inspect_sources


@cache
def texture(seed, height, width):
    noise = np.random.default_rng(seed).integers(0, 256, (height // 6, width // 6), np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


def scene(*faces, findable=True, size=(180, 320)):
    """Grey textured squares on a textured ground. Findable ones have a full blue channel."""
    image = np.dstack([texture(0, *size) // 2] * 3)
    for x, y, side in faces:
        square = image[y - side // 2 : y + side // 2, x - side // 2 : x + side // 2]
        square[...] = texture(side, side, side)[..., None]
        square[..., 2] = 255 if findable else 254
    return image


class SquareModels:
    """Takes the place of `Pretrained`, and counts the faces that it embeds."""

    name, batch, landmarker = "squares", 8, None

    def __init__(self):
        self.finder = self.encoder = self
        self.batches = []

    def fetch_encoder(self):
        pass

    def find(self, image, near=None, *, quick=False):
        stats = cv2.connectedComponentsWithStats((image[..., 2] == 255).astype(np.uint8))[2][1:]
        boxes = np.array([(x + w / 2, y + h / 2, h) for x, y, w, h, _ in stats]).reshape(-1, 3)
        if near is not None:
            boxes = boxes[np.hypot(*(boxes[:, :2] - near[:2]).T) < near[2] / 2]
        return boxes[np.argsort(-boxes[:, 2])].astype(np.float32)

    def encode(self, crops):
        self.batches.append(len(crops))
        cells = np.array([cv2.resize(crop, (GRID, GRID)) for crop in crops], np.float32)
        return np.tile(cells, sum(LAYER_CHANNELS.values()) // 3)


def add_images(study, images, **options):
    """Add the images as one media, at 25 a second unless they are stills."""
    folder = study.path.with_suffix("")
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number:04}.bmp"), image[..., ::-1])
    options = AddOptions(**options, fps=None if options.get("stills") else 25)
    ((track, _),) = add_sources(study, inspect_sources([folder], options)[0])
    return track


def analysed(study, track, progress=silent):
    """Finish the analysis. Returns how many faces had to be embedded."""
    models = SquareModels()
    # Small crops keep these tests quick.
    with patch("faceau_gui.analysis.embedding.CROP_SIZE", THUMBNAIL_SIZE):
        analyse(AnalysisJob.of(study, track), models, study.faces.save_boxes, progress)
    assert study.faces.is_analysed(track)
    return sum(models.batches)


def track_boxes(study, track):
    return boxes_job(study, track)()


def cached(study, track):
    """Every cached array of a track, as bytes that can be compared."""
    names = "has_face", "keyframes", "grids", "thumbnails", "steps"
    blocks = study.faces.feature_blocks(track.uuid)
    return [[array.tobytes() for array in read_block(block, *names)] for block in blocks]
