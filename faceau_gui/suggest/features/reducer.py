"""From a block's grids to its reduced features, kept beside it at about a byte each."""

import hashlib
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceau_gui.analysis.cache import read_block, read_grids
from faceau_gui.analysis.derived_files import Arrays, derived, path_and_key, read_derived
from faceau_gui.facs.labels import Mask
from faceau_gui.learning.features.examples import Frames
from faceau_gui.learning.features.regions import RegionSpace
from faceau_gui.learning.priors.inference import Array
from faceau_gui.study.faces.blocks import FeatureBlock

# Of the first component; later ones vary less, and get finer steps. The steps are the same in
# every block, so a face that is reduced alone has the values that it has in its block.
_STEP = 1 / 24


class Reduced(NamedTuple):
    """One block. `low + levels` counts steps, keyframes × regions × dimensions."""

    has_face: Mask
    keyframes: Frames
    low: Array
    levels: NDArray[np.unsignedinteger]


class Reducer:
    """Applies `spaces`, in files that end in `name`. A `part` is a position among the spaces."""

    def __init__(self, name: str, spaces: Sequence[RegionSpace]) -> None:
        self._name, self.spaces = name, spaces
        widths = [space.dimensions for space in spaces]
        self._dimensions = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
        self._steps = [(_STEP / np.sqrt(np.arange(n) + 1)).astype(np.float32) for n in widths]
        digest = hashlib.sha256(b"reduced 3")
        for space in spaces:
            digest.update(space.projection_.contiguous().numpy().data)
        self._key = digest.hexdigest()

    def read(self, block: FeatureBlock) -> Reduced:
        return Reduced(**derived(block, self._name, self._key, lambda: self._reduce(block)))

    def kept(self, block: FeatureBlock) -> Reduced | None:
        """None if `read` would have to reduce it first."""
        arrays = read_derived(*path_and_key(block, self._name, self._key))
        return Reduced(**arrays) if arrays else None

    def values(self, block: Reduced, rows: Frames | slice, part: int) -> Array:
        values = block.levels[rows, :, self._dimensions[part]].astype(np.float32)
        values += block.low[:, self._dimensions[part]]
        values *= self._steps[part]
        return values

    def values_of(self, grids: Array, part: int) -> Array:
        """As `values`, straight from some faces' grids."""
        return self._counted(grids, part) * self._steps[part]

    def _counted(self, grids: Array, part: int) -> Array:
        return (self.spaces[part].transform(grids) / self._steps[part]).round()

    def _reduce(self, block: FeatureBlock) -> Arrays:
        has_face, keyframes = read_block(block, "has_face", "keyframes")
        grids = read_grids(block)
        steps = np.concatenate([self._counted(grids, n) for n in range(len(self.spaces))], 2)
        low = steps.min(0) if len(steps) else steps.sum(0)
        steps -= low
        levels = steps.astype(np.min_scalar_type(int(steps.max(initial=0))))
        return Reduced(has_face, keyframes, low, levels)._asdict()
