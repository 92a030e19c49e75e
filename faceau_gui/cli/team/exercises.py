"""Commands for training a coder."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from faceau_gui.cli.options import AsJson, Project
from faceau_gui.cli.output import out, progress_bar
from faceau_gui.errors import FaceauError

app = Typer()


@app.command()
def exercise(
    project: Project,
    trainee: Annotated[str, Argument(metavar="TRAINEE")],
    media: Annotated[str, Argument(metavar="MEDIA", help="Its final data is the master.")],
    target: Annotated[Path, Argument(metavar="OUT", help="The exercise, e.g. kim.faceau.")],
    subject: Annotated[str, Option(metavar="NAME", help="Where the media shows two.")] = "",
) -> None:
    """Write an exercise, in which a trainee codes one clip against its master coding."""
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team.exercises import write_exercise

    with Study(project, writable=False) as study, progress_bar() as bar:
        write_exercise(study, TrackFinder(study).find(media, subject), trainee, target, bar)
    out.print(f"Wrote {target}. The trainee opens it, codes the clip and hands it in.")


@app.command()
def exercise_result(
    path: Annotated[Path, Argument(metavar="EXERCISE", help="One that has been handed in.")],
    as_json: AsJson = False,
) -> None:
    """Show a trainee's agreement with the master."""
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team import exercise_scores

    with Study(path, writable=False) as study:
        if (result := exercise_scores.result_of(study)) is None:
            raise FaceauError(f"{path}: the trainee has not handed it in yet")
        name = exercise_scores.pair_of(study)[1].name
    if as_json:
        print(json.dumps({"trainee": name, **asdict(result), "passes": result.passes}, indent=2))
    else:
        out.print(f"{name}: {result}")
