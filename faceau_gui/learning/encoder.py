"""DINOv2 features of face crops, as a small grid that does not depend on the project."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import Dinov2Model
from transformers.utils import logging

from faceau_gui.errors import FaceauError
from faceau_gui.learning.recipe import GRID, LAYER_CHANNELS

_IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]) * 255
_IMAGENET_STD = torch.tensor([0.229, 0.224, 0.225]) * 255
_WIDTH = 384


class Encoder:
    """Loads `facebook/dinov2-small` from a folder with its config and safetensors files."""

    def __init__(self, folder: Path) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._model, report = Dinov2Model.from_pretrained(
                folder, local_files_only=True, use_safetensors=True, output_loading_info=True
            )
        except Exception as error:  # each file's parser has its own errors
            raise FaceauError(f"{folder}: the DINOv2 model cannot be loaded: {error}") from error
        if report["missing_keys"] or self._model.config.hidden_size != _WIDTH:
            raise FaceauError(f"{folder}: this is not the facebook/dinov2-small model")
        self._projections = {
            layer: _orthogonal(channels, seed=layer) for layer, channels in LAYER_CHANNELS.items()
        }

    @torch.inference_mode()
    def encode(self, crops: NDArray[np.uint8]) -> NDArray[np.float32]:
        """(faces, size, size, RGB) → (faces, GRID, GRID, channels)."""
        pixels = ((torch.from_numpy(crops) - _IMAGENET_MEAN) / _IMAGENET_STD).permute(0, 3, 1, 2)
        layers = self._model(pixels, output_hidden_states=True).hidden_states
        side = crops.shape[1] // self._model.config.patch_size
        grids = []
        for layer, projection in self._projections.items():
            patches = self._model.layernorm(layers[layer][:, 1:]).unflatten(1, (side, side))
            pooled = functional.adaptive_avg_pool2d(patches.permute(0, 3, 1, 2), GRID)
            grids.append(pooled.permute(0, 2, 3, 1) @ projection)
        return torch.cat(grids, dim=-1).numpy()


def _orthogonal(channels: int, seed: int) -> torch.Tensor:
    # Cached features outlive numpy releases, and only RandomState promises the same numbers.
    q, r = np.linalg.qr(np.random.RandomState(seed).standard_normal((_WIDTH, channels)))
    return torch.from_numpy(q * np.sign(np.diag(r))).float()
