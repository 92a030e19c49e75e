"""Writing codes, suggestions, measures and single frames to files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Final, Literal

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import Cells
from faceau_gui.facs.masking import as_read
from faceau_gui.facs.spans import Span, by_au
from faceau_gui.files import replacing, require_suffix
from faceau_gui.formats import frames_writer
from faceau_gui.formats.numbers import number_cells
from faceau_gui.formats.table import TABLE_SUFFIXES
from faceau_gui.formats.workbook import check_room
from faceau_gui.progress import Progress, silent
from faceau_gui.store.records import Coder, Media, Track
from faceau_gui.study.coders import coder_for, coders_with_codes, require_coder
from faceau_gui.study.design.scheme import code_name, scheme_aus
from faceau_gui.study.final import final_spans, require_primary
from faceau_gui.study.names import TrackFinder, listing
from faceau_gui.study.project import Study
from faceau_gui.suggest.suggestions import Suggestions
from faceau_gui.tools.exchange.design_columns import DesignColumns

Columns = Mapping[str, Sequence[str]]
FINAL: Final = "final"
Whose = Sequence[Coder] | Literal["final"]


def exported_coder(study: Study, name: str | None) -> Coder:
    """The named coder; or else the only one with codes; or else the current one."""
    if name is not None:
        return require_coder(study, name)
    active, current = coders_with_codes(study), coder_for(study, None)
    if len(active) > 1 and current not in active:
        names = listing(coder.name for coder in active)
        raise FaceauError(f"{study.path.name} has codes by {names}; choose one with --coder")
    return active[0] if len(active) == 1 else current


def read_codes(study: Study, tracks: Sequence[Track], whose: Whose) -> dict[Track, list[Span]]:
    """Each track's codes as they are read: the final data, or these coders' own."""
    if whose == FINAL:
        require_primary(study, tracks)
        return {track: final_spans(study, track) for track in tracks}
    return {
        track: [span for coder in whose for span in as_read(study.spans(track.uuid, coder.uuid))]
        for track in tracks
    }


def export_code_frames(
    study: Study,
    files: Mapping[Path, Sequence[Track]],
    codes: Mapping[Track, Sequence[Span]],
    progress: Progress,
) -> None:
    """Frames files of these tracks. Each has a column for every AU in the scheme or in `codes`."""
    spans = [span for own in codes.values() for span in own]
    aus = sorted({entry.au for entry in study.scheme} | {span.au for span in spans})
    names = {au: code_name(study, au) for au in aus}

    def columns(track: Track) -> Iterator[Columns]:
        frames = study.media_of(track).frame_count
        for au, lane in by_au(codes[track]).items():
            yield frames_writer.code_columns(names[au], Cells.of(lane, frames))

    sided = {names[span.au] for span in spans if span.side}
    header = frames_writer.code_header(names.values(), sided)
    for done, (path, tracks) in enumerate(files.items()):
        progress(f"Writing {path.name}", done, len(files))
        _write(study, path, header, columns, silent if len(files) > 1 else progress, tracks)


def export_suggestions(
    study: Study,
    path: Path,
    suggestions: Suggestions,
    progress: Progress = silent,
    tracks: Sequence[Track] | None = None,
) -> None:
    """The model's view of every frame, coded or not. No code is ever written here."""

    def columns(track: Track) -> Iterator[Columns]:
        found = suggestions.for_track(track.uuid, study.spans(track.uuid))
        for au, probability in found.probability.items():
            yield frames_writer.suggestion_columns(au, probability, found.suggested[au])

    _write(
        study, path, frames_writer.suggestion_header(scheme_aus(study)), columns, progress, tracks
    )


def export_measures(
    study: Study, path: Path, progress: Progress = silent, tracks: Sequence[Track] | None = None
) -> None:
    """The face's place, pose and geometry on every frame that has been analysed."""
    from faceau_gui.analysis.face_measures import COLUMNS, face_measures

    def columns(track: Track) -> Iterator[Columns]:
        found = face_measures(study, track, progress)
        yield {name: number_cells(values, 3) for name, values in found.items()}

    _write(study, path, COLUMNS, columns, progress, tracks)


def export_pictures(study: Study, media_name: str, numbers: Sequence[int], folder: Path) -> None:
    """Write `folder`/N.png for each frame N, as the player shows it."""
    import cv2

    from faceau_gui.media.reader import open_reader

    media = TrackFinder(study).find_media(media_name)
    targets = {number: folder / f"{number}.png" for number in sorted(numbers)}
    if folder.is_dir() and any(map(folder.samefile, _sources(study))):
        raise FaceauError(f"{folder}: this is part of the study, and is never written to")
    for number in targets:
        media.require_frames(number)
    refuse_to_overwrite(study, *targets.values())
    # No picture takes its name until all of them have been read.
    with (
        open_reader(study.locate(media), study.frame_index(media)) as reader,
        ExitStack() as drafts,
    ):
        for number, target in targets.items():
            png = cv2.imencode(".png", cv2.cvtColor(reader.read(number), cv2.COLOR_RGB2BGR))[1]
            drafts.enter_context(replacing(target)).write_bytes(png.tobytes())


def refuse_to_overwrite(study: Study, *targets: Path) -> None:
    """No export may replace the project, a video, or an image of a folder that is coded."""

    def identity(path: Path) -> tuple[int, int]:
        return (status := path.stat()).st_dev, status.st_ino

    existing = {identity(target): target for target in targets if target.exists()}
    for folder in {target.resolve().parent for target in existing.values()}:
        for source in _sources(study, folder):
            if target := existing.get(identity(source)):
                raise FaceauError(f"{target}: this is part of the study, and is never written over")


def _sources(study: Study, folder: Path | None = None) -> Iterator[Path]:
    """The project and its media, and the images in `folder` if that is one of them."""
    paths = [study.path]
    for media in study.all(Media):
        paths.append(path := study.locate(media))
        if folder and path.is_dir() and path.samefile(folder):
            paths += [path / name for name in study.frame_index(media).files]
    return filter(Path.exists, paths)


def _write(
    study: Study,
    path: Path,
    header: Sequence[str],
    columns: Callable[[Track], Iterator[Columns]],
    progress: Progress,
    only: Sequence[Track] | None,
) -> None:
    refuse_to_overwrite(study, path)
    require_suffix(path, TABLE_SUFFIXES)
    tracks = study.tracks if only is None else only
    check_room(path, sum(study.media_of(track).frame_count for track in tracks))

    design = DesignColumns(study)

    def tables() -> Iterator[frames_writer.TrackColumns]:
        for done, track in enumerate(tracks):
            progress(f"Writing {path.name}", done, len(tracks))
            media = study.media_of(track)
            yield frames_writer.TrackColumns(
                media.name,
                study.subject_of(track).name,
                media.frame_count,
                None if media.stills else study.frame_index(media).times,
                {name: cells for part in columns(track) for name, cells in part.items()},
                design.of_frames(track),
            )

    frames_writer.write_frames(path, header, design.titles, tables())
