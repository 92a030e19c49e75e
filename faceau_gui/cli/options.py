"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from faceau_gui.cli.blind import guard_names

EncoderName = Literal["dinov2", "paper"]
Project = Annotated[
    Path,
    Argument(metavar="PROJECT", callback=guard_names, help="The project file, e.g. study.faceau."),
]
Models = Annotated[
    Path | None, Option(metavar="DIR", help="A folder of pretrained models, in place of downloads.")
]
Encoder = Annotated[
    EncoderName | None,
    Option(help="`paper` needs no download. The study keeps the choice; at first, dinov2."),
]
Device = Annotated[
    str,
    Option(
        metavar="auto|cpu|cuda|cuda:N|mps",
        help="Where faces are embedded; by default on a GPU if there is one.",
        show_default=False,
    ),
]
Coder = Annotated[str | None, Option(metavar="NAME", help="Whose codes these are.")]
OneCoder = Annotated[
    str | None, Option(metavar="NAME", help="This coder's codes, not the final data.")
]
CodeNames = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="An AU, lane or definition; repeat it. By default, all."),
]
MediaName = Annotated[str, Argument(metavar="MEDIA", help="The media's name in the project.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
