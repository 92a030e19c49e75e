"""The command that says whose codes are the study's data."""

from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import Project
from faceau_gui.cli.output import out, print_table, warn

app = Typer()


@app.command()
def primary(
    project: Project,
    coder: Annotated[
        str | None, Argument(metavar="[CODER]", help="With none, it lists who is primary.")
    ] = None,
    media: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only for this media. It can be repeated.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Take the name back.")] = False,
) -> None:
    """Name the coder whose codes are the final data where there is no consensus."""
    from faceau_gui.store.records import Media
    from faceau_gui.study import final
    from faceau_gui.study.coders import require_coder
    from faceau_gui.study.names import TrackFinder, listing
    from faceau_gui.study.project import Study

    if clear and coder is not None:
        raise BadParameter("it cannot go with a coder", param_hint="--clear")
    with Study(project, writable=clear or coder is not None) as study:
        chosen = [TrackFinder(study).find_media(name) for name in media or ()]
        if clear or coder is not None:
            person = None if coder is None else require_coder(study, coder)
            places: list[Media | None] = [*chosen] or [None]
            final.name_primaries(study, dict.fromkeys(places, person))
        tracks = [track for track in study.tracks if not chosen or study.media_of(track) in chosen]
        rows = [
            [
                study.media_of(track).name,
                study.subject_of(track).name,
                listing([person.name for person in final.coders_of(study, track)] or ["no one"]),
                final.describe_primary(study, track),
            ]
            for track in tracks
        ]
        named = final.named_primary(study)
        out.print(f"The study's primary coder is {named.name if named else 'not named'}.")
        print_table(["Media", "Subject", "Coded by", "Primary"], rows)
        try:
            final.require_primary(study, tracks)
        except final.NoPrimaryCoder as error:
            warn([str(error)])
