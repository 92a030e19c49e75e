"""Commands that say how a media is shown."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from faceau_gui.cli.options import Project
from faceau_gui.cli.output import out, print_table, progress_bar
from faceau_gui.errors import FaceauError

app = Typer()


@app.command()
def turn(
    project: Project,
    media: Annotated[list[str], Argument(metavar="MEDIA...", help="Their names in the project.")],
    degrees: Annotated[
        int, Option(metavar="0|90|180|270", help="Clockwise, from how the file shows it.")
    ],
) -> None:
    """Turn pictures upright, for the coder and the model. The codes and the files stay."""
    from faceau_gui.study.media.companions import find_media
    from faceau_gui.study.media.turning import turn_media
    from faceau_gui.study.project import Study

    with Study(project) as study:
        chosen = list(dict.fromkeys(find_media(study, name) for name in media))
        turn_media(study, chosen, degrees)
        for each in chosen:
            again = each.turn != degrees % 360 and study.tracks_of(each.uuid)
            outcome = f"turned {degrees % 360}° clockwise" if degrees % 360 else "not turned"
            later = "; the window or `faceau analyse` will analyse it again" if again else ""
            out.print(f"{each.name}: {outcome}{later}")


@app.command()
def beside(
    project: Project,
    media: Annotated[str, Argument(metavar="MEDIA", help="The name of the media that is coded.")],
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="The video to play beside it.")
    ] = None,
    start: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="The offset: when FILE starts on MEDIA's clock, negative if earlier."
            " By default it is found from the sound.",
        ),
    ] = None,
    stimulus: Annotated[bool, Option("--stimulus", help="Hide it from blind coders.")] = False,
    remove: Annotated[bool, Option("--remove", help="Stop playing FILE beside it.")] = False,
) -> None:
    """Play a second camera or the stimulus beside the face, in step, or list what does."""
    from faceau_gui.study.media import companions
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.study.project import Study

    if file is None and (remove or stimulus or start is not None):
        raise BadParameter("--start, --stimulus and --remove need a FILE")
    if remove and (stimulus or start is not None):
        raise BadParameter("--remove takes neither --start nor --stimulus")
    with Study(project, writable=file is not None) as study:
        coded = TrackFinder(study).find_media(media)
        if file and remove:
            companions.remove_companion(study, companions.named_companion(study, coded, str(file)))
        elif file:
            try:
                with progress_bar() as progress:
                    companions.show_beside(
                        study, coded, file, start, stimulus=stimulus, progress=progress
                    )
            except companions.NoMatch as error:
                raise FaceauError(f"{error} Nothing was changed; give --start SECONDS.") from error
        rows = [
            [row["name"], "stimulus" if row["stimulus"] else "camera", f"{row['start']:.3f}"]
            for row in companions.companion_facts(study, coded)
        ]
        if rows:
            print_table([f"beside {coded.name}", "kind", "starts at (s)"], rows, labels=2)
        else:
            out.print(f"Nothing plays beside {coded.name}.")
