"""Writing a frames file, of codes, suggestions or measures."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceau_gui.facs.labels import CELLS, Cells
from faceau_gui.formats.frames import KEY_COLUMNS
from faceau_gui.formats.numbers import number_cells
from faceau_gui.formats.table import guard_formula, write_table


@dataclass(frozen=True)
class TrackColumns:
    """One track's part of an export. `times` is None for stills, which have no times."""

    media: str
    subject: str
    frame_count: int
    times: NDArray[np.float64] | None
    columns: Mapping[str, Sequence[str]]
    design: Mapping[str, Sequence[str]]


def write_frames(
    path: Path, columns: Sequence[str], design: Sequence[str], tracks: Iterable[TrackColumns]
) -> None:
    guarded = lru_cache(guard_formula)

    def rows() -> Iterator[Sequence[object]]:
        for track in tracks:
            times = repeat("") if track.times is None else map("{:.6f}".format, track.times.data)
            yield from zip(
                repeat(guard_formula(track.media)),
                range(track.frame_count),
                times,
                repeat(guard_formula(track.subject)),
                *(track.columns.get(name, repeat("")) for name in columns),
                *(map(guarded, track.design[name]) for name in design),
                strict=False,
            )

    def typed(row: Sequence[object]) -> list[object]:
        """A workbook tells numbers from text. A media or a subject may be named 007."""
        media, frame, time, subject, *cells = row
        values, names = cells[: len(columns)], cells[len(columns) :]
        return [media, frame, _typed(time), subject, *map(_typed, values), *names]

    is_workbook = path.suffix.lower() == ".xlsx"
    header = [*KEY_COLUMNS, *map(guard_formula, columns), *design]
    write_table(path, header, map(typed, rows()) if is_workbook else rows())


def code_header(names: Iterable[str], with_side: Collection[str]) -> list[str]:
    return [name + end for name in names for end in (("", "_side") if name in with_side else ("",))]


def code_columns(name: str, cells: Cells) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = {name: np.array(CELLS, object)[cells.values].tolist()}
    return columns | ({f"{name}_side": cells.sides.tolist()} if (cells.sides != "").any() else {})


def suggestion_header(aus: Iterable[int]) -> list[str]:
    return [f"AU{au}{end}" for au in aus for end in ("_p", "_suggested")]


def suggestion_columns(
    au: int, probability: NDArray[np.floating], suggested: NDArray[np.bool_]
) -> dict[str, Sequence[str]]:
    known = np.isfinite(probability)
    return {
        f"AU{au}_p": number_cells(probability, 4),
        f"AU{au}_suggested": np.where(known, np.where(suggested, "1", "0"), "").tolist(),
    }


@lru_cache(maxsize=2**14)
def _typed(cell: str) -> float | str:
    return float(cell) if cell.lstrip("-")[:1].isdigit() else cell
