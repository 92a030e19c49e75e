"""Commands that train and question the model."""

from typer import Typer

from faceau_gui.cli.options import Models, Project
from faceau_gui.cli.output import out, progress_bar, warn

app = Typer()


@app.command()
def train(project: Project, models: Models = None) -> None:
    """Finish any analysis, and learn from the codes."""
    from faceau_gui.study import batch
    from faceau_gui.study.project import Study

    with Study(project) as study, progress_bar() as progress:
        suggestions, failures = batch.train(study, progress, models)
    warn(failures)
    for au, readiness in suggestions.readiness.items():
        out.print(f"AU{au}: {readiness}")
    out.print(f"{suggestions.summary()}.")
