"""Where an AU lives in the face: a GDONTF fit on the study's coded frames."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceau_gui.imports import ONE_IMPORT_AT_A_TIME
from faceau_gui.learning.bases.mean_face import Images
from faceau_gui.progress import Progress, silent
from faceau_gui.study.names import counted, listing
from faceau_gui.study.snapshot import Snapshot
from faceau_gui.tools.explore.basis_contrast import FEWEST_EVENTS, Doubts, contrast
from faceau_gui.tools.explore.basis_sample import REST, CodedFaces

if TYPE_CHECKING:
    from faceau_gui.learning.gdontf import GDONTF

MOST_RANK, MOST_WEIGHT = 48, 100.0
_NOISE = 0.3
# The heights in the crop within which a region's AUs act. They check a map, and never shape it.
_REACH = {"brows": (0, 0.5), "eyes": (0, 0.5), "cheeks": (0.25, 0.8)}
_REACH |= {"mouth": (0.5, 1), "chin": (0.5, 1)}
_LEAST_IN_REACH = 0.6


@dataclass(frozen=True)
class BasisSettings:
    rank: int = 12
    alpha: float = 1.0
    beta: float = 4.0
    orthogonality: float = 3.0  # at the paper's 1, a clear AU's bases come out as copies
    seed: int = 0


DEFAULTS = BasisSettings()


@dataclass(frozen=True)
class Basis:
    """`separation` is d′ between the class `against` and rest: above 0 if the basis rises."""

    column: int  # in the model's features
    image: Images
    separation: float
    against: str
    tone: str  # whether the face is brighter or darker there than at rest, or both


@dataclass(frozen=True)
class BasisImages:
    """Bases, best first, and the faces behind them. No `au` means combinations."""

    au: int | None
    model: "GDONTF"
    bases: list[Basis]
    weights: Images  # by which each pixel's change was scaled
    counts: dict[str, int]
    subjects: int
    doubts: Doubts
    places: list[tuple[str, int]]  # track and frame, for each row of `faces` and `features`
    faces: Images
    features: Images
    region: str  # as in the scheme

    @property
    def name(self) -> str:
        return "the commonest combinations" if self.au is None else f"AU{self.au}"

    def describe(self) -> str:
        pattern = "{0} ({1})" if self.au is None else "{1} {0}"
        classes = listing(pattern.format(*pair) for pair in self.counts.items())
        return (
            f"GDONTF bases for {self.name}: {classes} faces of {counted(self.subjects, 'subject')}"
        )

    def cautions(self) -> list[str]:
        """Sentences on what the codes leave open."""
        doubts, name, said = self.doubts, self.name, []
        if doubts.events < FEWEST_EVENTS:
            said.append(
                f"Too few codes for {name} to trust this:"
                f" {counted(doubts.events, 'event')}, where {FEWEST_EVENTS} are needed."
            )
        elif doubts.by_chance:
            said.append(f"No part of the face differs with {name} by more than chance.")
        if doubts.companions:
            aus = listing(f"AU{au}" for au in sorted([self.au or 0, *doubts.companions]))
            said.append(f"The codes cannot tell {aus} apart, so they show together.")
        elif not said and self.share_in_reach() < _LEAST_IN_REACH:
            said.append(
                f"The map of {name} lies largely away from the {self.region}, so it shows what"
                f" comes with {name}. Code it in weak expressions too, or alone."
            )
        if doubts.blanked:
            masks = listing(doubts.blanked)
            said.append(f"{name} needs faces coded {masks}, so the hidden part is left out.")
        if doubts.pooled:
            said.append(f"Nobody is coded both ways for {name}, so looks may pass for action.")
        return said

    def share_in_reach(self) -> float:
        """Of the bases' energy, or of the summary's if less, the share where the AU can act.

        Codes say nothing of how strong the other AUs are. So an AU that is coded only in strong
        expressions takes the credit for their strength, and no test of the codes can show that.
        """
        size = len(self.weights)
        rows = slice(*(round(height * size) for height in _REACH.get(self.region, (0, 1))))
        energy = np.square([self.summary(), *(basis.image for basis in self.bases)]).sum(2)
        shares = (energy[:, rows].sum(1) + 1e-12) / (energy.sum(1) + 1e-12)
        return float(min(shares[0], shares[1:].mean()))

    def summary(self) -> Images:
        """The bases as one map, each with its peak at d′², and negative where it falls."""
        weighted = (b.separation * abs(b.separation) * b.image / b.image.max() for b in self.bases)
        return np.sum(list(weighted), axis=0)

    def strongest_first(self, basis: Basis) -> NDArray[np.intp]:
        """Many faces do not show a basis at all; of those, the stillest come last."""
        return np.lexsort((-self.features.sum(1), -self.features[:, basis.column]))


def fit_basis_images(
    snapshot: Snapshot,
    au: int | None,
    settings: BasisSettings = DEFAULTS,
    progress: Progress = silent,
) -> BasisImages | None:
    """None until two classes are coded on analysed faces."""
    return _fit(snapshot, CodedFaces(snapshot), au, settings, progress)


def fit_every_au(
    snapshot: Snapshot, settings: BasisSettings = DEFAULTS, progress: Progress = silent
) -> list[BasisImages]:
    coded, fits = CodedFaces(snapshot), []
    for done, au in enumerate(coded.aus):

        def report(*_: object, done: int = done) -> None:
            progress("Fitting basis images", done, len(coded.aus))

        fits.append(_fit(snapshot, coded, au, settings, report))
    return [fit for fit in fits if fit]


def _fit(
    snapshot: Snapshot,
    coded: CodedFaces,
    au: int | None,
    settings: BasisSettings,
    progress: Progress,
) -> BasisImages | None:
    names, classes = coded.classify(au)
    if (found := contrast(coded, au, classes, progress)) is None:
        return None
    with ONE_IMPORT_AT_A_TIME:
        from faceau_gui.learning.gdontf import GDONTF

    tensor = tensor_of(found.changes, au)
    model = GDONTF(**asdict(settings)).fit(tensor, found.classes, progress)
    features = model.transform(tensor).astype(np.float32)
    return BasisImages(
        au,
        model,
        _ranked(model, features, found.classes, names),
        found.weights,
        {names[kind]: count for kind, count in sorted(Counter(found.classes.tolist()).items())},
        found.subjects,
        found.doubts,
        found.places,
        found.faces,
        features,
        next((entry.region for entry in snapshot.scheme if entry.au == au), "face"),
    )


def tensor_of(changes: Images, au: int | None) -> Images:
    """Faces × (brighter, darker) × rows × columns. Combinations have no weights to still noise."""
    return np.maximum(np.stack([changes, -changes], axis=1) - _NOISE * (au is None), 0)


def _ranked(
    model: "GDONTF", features: Images, classes: NDArray[np.int8], names: list[str]
) -> list[Basis]:
    # Without the shared variance, a basis that hardly ever moves could come first.
    rest, shared = features[classes == REST], features.var(0).mean() + 1e-12
    kinds = np.unique(classes[classes > REST])
    separations = np.array(
        [
            (other.mean(0) - rest.mean(0)) / np.sqrt((other.var(0) + rest.var(0) + shared) / 2)
            for other in (features[classes == kind] for kind in kinds)
        ]
    )
    bases = []
    for column, best in enumerate(np.abs(separations).argmax(0)):
        brighter, darker = model.factors_[0][:, column]
        tone = (
            "brighter" if brighter > 2 * darker else "darker" if darker > 2 * brighter else "both"
        )
        image = model.bases_[column].sum(0)
        bases.append(
            Basis(column, image, float(separations[best, column]), names[kinds[best]], tone)
        )
    return sorted(bases, key=lambda basis: -abs(basis.separation))
