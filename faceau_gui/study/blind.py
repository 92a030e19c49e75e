"""What is refused while a project is set to a blind coder."""

from faceau_gui.errors import NotHere
from faceau_gui.study.project import Study


def refuse_if_blind(study: Study, secret: str, *, blind_copy_too: bool = True) -> None:
    """A blind copy has neutral names and no groups, so it can allow what shows only those."""
    name = study.path.name
    if study.is_blind_copy:
        if blind_copy_too:
            raise NotHere(f"{name} is a blind coder's copy, which does not show {secret}")
    elif study.labels.are_neutral:
        raise NotHere(
            f"{name} is set to a blind coder, and blind mode hides {secret}. The lab's lead can"
            " choose another coder in Lab ▸ Who is coding, or add --unblind to a command"
        )
