"""`faceau media`: whom each media shows."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import Project
from faceau_gui.cli.output import print_table

app = Typer()


@app.command("media")
def media_table(
    project: Project,
    media: Annotated[
        list[str] | None, Argument(metavar="[MEDIA...]", help="Names in the project.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="A new name for the media.")
    ] = None,
    subject: Annotated[str | None, Option(metavar="NAME", help="Who is shown.")] = None,
    group: Annotated[
        str | None, Option(metavar="NAME", help='The subject\'s group; "" for none.')
    ] = None,
    neutral: Annotated[
        str | None, Option(metavar="FRAME", help='The neutral frame, from 0; "" for none.')
    ] = None,
    person: Annotated[
        str, Option(metavar="SUBJECT", help="Which one, where a media shows two people.")
    ] = "",
    load: Annotated[
        Path | None,
        Option(metavar="SHEET", help="Read columns media, subject, group and neutral."),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="SHEET", help="Write the table as .csv or .xlsx.")
    ] = None,
) -> None:
    """List each media's subject, group and neutral frame, or set them."""
    from faceau_gui.study.blind import refuse_if_blind
    from faceau_gui.study.media import media_table as table
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.study.project import Study

    values = name, subject, group, neutral
    editing = any(value is not None for value in values)
    if editing and not media:
        raise BadParameter("name the media that this is for")
    with Study(project, writable=editing or bool(load)) as study:
        refuse_if_blind(study, "subjects and groups")
        finder = TrackFinder(study)
        chosen = [finder.find(each, person) for each in media or ()]
        cells = table.read_media_sheet(study, load) if load else []
        cells += [cell for track in chosen for cell in table.row_cells(track, *values)]
        table.set_cells(study, cells)
        if save:
            from faceau_gui.tools.exchange.exporting import refuse_to_overwrite

            refuse_to_overwrite(study, save)
            table.write_media_sheet(study, save)
        wanted = {track.uuid for track in chosen}
        tracks = (track for track in study.tracks if track.uuid in wanted or not wanted)
        print_table(table.COLUMNS, [table.media_row(study, track) for track in tracks])
