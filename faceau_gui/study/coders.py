"""The study's coders, and who is coding now."""

from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Change, Coder
from faceau_gui.study.names import clean_name, listing
from faceau_gui.study.project import Study

FIRST_CODER = "Coder 1"
CONSENSUS = Coder("Consensus", uuid="c" * 32)
"""Holds what adjudication decides. It is the same coder in every project."""
EXERCISE = "exercise"
"""The setting that makes a project one trainee's exercise; see tools.team.exercises."""


def find_coder(study: Study, name: str) -> Coder | None:
    wanted = clean_name(name, "coder").casefold()
    return next((coder for coder in study.all(Coder) if coder.name.casefold() == wanted), None)


def coder_for(study: Study, name: str | None) -> Coder:
    """The named coder, or else the current one. A new coder is not saved yet."""
    if name is None and study.project.coder:
        return study.get(Coder, study.project.coder)
    name = FIRST_CODER if name is None else name
    new = Coder(clean_name(name, "coder"))
    is_consensus = new.name.casefold() == CONSENSUS.name.casefold()
    return find_coder(study, name) or (CONSENSUS if is_consensus else new)


def require_coder(study: Study, name: str) -> Coder:
    if coder := find_coder(study, name):
        return coder
    known = [coder.name for coder in study.all(Coder)] or ["no one yet"]
    raise FaceauError(f"{study.path.name} has no coder named {name!r}; it has {listing(known)}")


def refuse_consensus(*coders: Coder) -> None:
    if any(coder.uuid == CONSENSUS.uuid for coder in coders):
        raise FaceauError(f"{CONSENSUS.name} holds what adjudication decides, and is no person")


def coders_with_codes(study: Study) -> list[Coder]:
    active = {span.coder for track in study.tracks for span in study.spans(track.uuid)}
    return [coder for coder in study.all(Coder) if coder.uuid in active]


def people_in(study: Study) -> list[Coder]:
    return [coder for coder in study.all(Coder) if coder.uuid != CONSENSUS.uuid]


def is_exercise(study: Study) -> bool:
    return study.setting(EXERCISE, None) is not None


def choose_coder(study: Study, name: str | None = None) -> Coder:
    """Say who is coding. With no name and no one chosen yet, it is the only one with codes."""
    coder, project = _likely_coder(study) if name is None else coder_for(study, name), study.project
    if is_exercise(study) and coder.uuid != project.coder:
        raise FaceauError("An exercise is one trainee's. Lab ▸ Training starts another")
    if name is not None or not project.coder:
        # The copy stays its owner's once they have coded in it, whoever takes a turn later.
        owner = study.owner
        kept = owner and (project.handout or _has_coded_here(study, owner))
        owner = owner if kept or coder.uuid == CONSENSUS.uuid else coder.uuid
        now = replace(project, coder=coder.uuid, owner=owner, place=study.file.place)
        changes = [Change(project, now)]
        changes += [] if coder in study.all(Coder) else [Change(None, coder)]
        study.commit(f"Code as {coder.name}", changes, undoable=False)
    return coder


def must_ask_who(study: Study) -> bool:
    """Whether the window could show one coder's work to another, or take it under their name."""
    project = study.project
    is_new_handout = project.handout and not project.place
    if project.place == study.file.place or is_new_handout or is_exercise(study):
        return False
    return len({_likely_coder(study).uuid, *(coder.uuid for coder in people_in(study))}) > 1


def rename_coder(study: Study, coder: Coder, name: str) -> None:
    named = coder_for(study, name)
    if CONSENSUS.uuid in (coder.uuid, named.uuid):
        raise FaceauError(f"The name {CONSENSUS.name} is kept for what adjudication decides")
    if named != coder and named in study.all(Coder):
        raise FaceauError(f"There is already a coder named {named.name}; join them if they are one")
    name = clean_name(name, "coder")
    study.alter(f"Rename {coder.name} to {name}", coder, name=name)


def _likely_coder(study: Study) -> Coder:
    if not study.project.coder and len(active := coders_with_codes(study)) == 1:
        return active[0]
    return coder_for(study, None)


def _has_coded_here(study: Study, coder: str) -> bool:
    """The default name does not count, as it gives way to the person's own."""
    named = any(each.uuid == coder and each.name != FIRST_CODER for each in study.all(Coder))
    return named and bool(study.file.coding_here(coder))
