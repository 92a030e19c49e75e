"""Commands that share out the coding, and bring the coders' copies together again."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from faceau_gui.cli.options import AsJson, Project
from faceau_gui.cli.output import out, print_text_table, progress_bar
from faceau_gui.errors import FaceauError

if TYPE_CHECKING:
    from faceau_gui.study.project import Study

app = Typer()


@app.command()
def assign(
    project: Project,
    coder: Annotated[str, Argument(metavar="CODER", help="A new name starts a new coder.")],
    media: Annotated[
        list[str] | None, Argument(metavar="[MEDIA]...", help="By default, all media.")
    ] = None,
    share: Annotated[
        float | None, Option(metavar="PERCENT", help="Only a random share of the frames.")
    ] = None,
    seconds: Annotated[
        float, Option(metavar="LENGTH", help="Of each random piece; 0 draws whole media.")
    ] = 10,
    seed: Annotated[int, Option(metavar="N", help="The same seed draws the same pieces.")] = 0,
    blind: Annotated[
        bool | None, Option("--blind/--not-blind", help="Hide the model and the other coders.")
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take this work back; codes stay.")] = False,
) -> None:
    """Give a coder media, or a random share of it for double coding."""
    from faceau_gui.study.coders import require_coder
    from faceau_gui.study.names import TrackFinder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team import assignments

    if share is not None and share < 1:
        raise FaceauError(f"--share is a percentage from 1 to 100, not {share:g}")
    with Study(project) as study:
        named = {found.uuid for found in map(TrackFinder(study).find_media, media or ())}
        tracks = [track for track in study.tracks if not named or track.media in named]
        if remove:
            assignments.unassign(study, person := require_coder(study, coder), tracks)
        else:
            work = assignments.whole(study, tracks)
            if share is not None:
                work = assignments.random_share(study, tracks, share / 100, seconds, seed)
            person = assignments.assign(study, coder, work, blind=blind)
        work = assignments.assigned(study, person.uuid)
        lines = [
            f"{person.name}: {study.media_of(track).name}, frames "
            + ", ".join(f"{first}–{last}" for first, last in work[track.uuid])
            for track in study.tracks
            if work[track.uuid]
        ]
    out.print("\n".join(lines) or f"{person.name} has no assignments")


@app.command()
def handout(
    project: Project,
    coder: Annotated[str, Argument(metavar="CODER", help="As named in `faceau assign`.")],
    target: Annotated[Path, Argument(metavar="OUT", help="The new copy, e.g. b.faceau.")],
) -> None:
    """Write a copy that opens as one coder. A blind coder's holds only their own work."""
    from faceau_gui.study.coders import require_coder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team.handout import label_key, write_handout

    with Study(project, writable=False) as study, progress_bar() as bar:
        person = require_coder(study, coder)
        lines = [write_handout(study, person, target, bar), *label_key(study, person)]
    out.print("\n  ".join(lines))


@app.command()
def coder(
    project: Project,
    name: Annotated[str, Argument(metavar="CODER")],
    rename: Annotated[str | None, Option(metavar="NAME", help="Their new name.")] = None,
    join: Annotated[
        str | None, Option(metavar="OTHER", help="The same person, who gets CODER's work.")
    ] = None,
) -> None:
    """Rename a coder, or join two who are one person."""
    from faceau_gui.study.coders import rename_coder, require_coder
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team.joining import join_coders

    if (rename is None) == (join is None):
        raise FaceauError("give either --rename NAME or --join OTHER")
    with Study(project) as study:
        person = require_coder(study, name)
        if rename is not None:
            rename_coder(study, person, rename)
            out.print(f"{person.name} is now called {require_coder(study, rename).name}.")
        elif join is not None:
            join_coders(study, person, staying := require_coder(study, join))
            out.print(f"{staying.name} now has the codes and assignments of {person.name}.")
            _list_conflicts(study)


@app.command()
def progress(project: Project, as_json: AsJson = False) -> None:
    """Show how much is coded, by coder, media and AU."""
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team.coder_progress import coding_progress, progress_sheet

    with Study(project, writable=False) as study:
        rows = coding_progress(study)
    if as_json:
        facts = [
            {"coder": row.coder.name, "media": row.name, "assigned": row.is_assigned}
            | {
                "frames": row.frames,
                "coded": {row.code_names[au]: n for au, n in row.coded.items()},
            }
            for row in rows
        ]
        print(json.dumps(facts, indent=2))
    elif rows:
        print_text_table(progress_sheet(rows))
    else:
        out.print("Nothing is assigned or coded yet. `faceau assign` gives a coder work.")


@app.command()
def merge(
    project: Project,
    others: Annotated[list[Path], Argument(metavar="OTHER...", help="Other coders' copies.")],
    unnamed: Annotated[
        str | None, Option("--as", metavar="NAME", help="Who coded in OTHER, under another name.")
    ] = None,
    same_person: Annotated[
        bool | None,
        Option("--one-person/--two-people", help="Where the faces do not tell who is shown."),
    ] = None,
) -> None:
    """Bring in the work in other copies, which are only read."""
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team import merging
    from faceau_gui.tools.team.merge_steps.coder_matching import WhoCoded
    from faceau_gui.tools.team.merge_steps.track_matching import WhoIsShown

    if unnamed is not None and len(others) > 1:
        raise FaceauError("--as names the coder of one copy; merge the copies one at a time")
    with Study(project) as study:
        for other in others[1:]:
            merging.open_copy(study, other).close()
        for other in others:
            try:
                plan = merging.merge(study, other, unnamed, same_person)
            except WhoCoded as error:
                hint = 'with --as NAME, or --as "Coder 1" if it is the same person'
                raise FaceauError(f"{error} {hint}") from error
            except WhoIsShown as error:
                raise FaceauError(f"{error}, with --one-person or --two-people") from error
            out.print("\n  ".join([str(plan), *plan.notes]))
        _list_conflicts(study)


@app.command()
def conflicts(
    project: Project,
    numbers: Annotated[
        list[int] | None, Argument(metavar="[N]...", help="Which to settle; by default all.")
    ] = None,
    keep: Annotated[
        Literal["ours", "theirs"] | None, Option(help="Settle them for this copy or the other.")
    ] = None,
) -> None:
    """List what merging left open, or settle it."""
    from faceau_gui.study.project import Study
    from faceau_gui.tools.team.conflicts import open_conflicts, settle

    with Study(project, writable=keep is not None) as study:
        listed = dict(enumerate(open_conflicts(study), 1))
        if unknown := set(numbers or ()) - set(listed):
            raise FaceauError(f"{project}: there is no conflict {min(unknown)}")
        if keep:
            chosen = [conflict for n, conflict in listed.items() if not numbers or n in numbers]
            settle(study, chosen, theirs=keep == "theirs")
        if not _list_conflicts(study):
            out.print("No conflicts are open.")


def _list_conflicts(study: "Study") -> bool:
    from faceau_gui.tools.team.conflicts import describe_conflict, open_conflicts

    for number, conflict in enumerate(found := open_conflicts(study), 1):
        media, coder, au, frames, ours, theirs, source = describe_conflict(study, conflict).values()
        place = f"Conflict {number}: {media}, {coder}, {au}, frames {frames}"
        out.print(f"{place}\n  ours: {ours}\n  theirs, from {source}: {theirs}")
    if found:
        out.print(
            "Both versions are kept. Choose with `faceau conflicts PROJECT [N]... --keep"
            " ours|theirs`, or in the window's Lab menu."
        )
    return bool(found)
