"""Settings stay with each copy, so that no coder's choice changes the study's data."""

from faceau_gui.store.records import AUDIT_DRAW, Coder, Setting
from faceau_gui.study.design.trials import KEEP_TO_TRIALS
from faceau_gui.study.final import PRIMARY
from faceau_gui.tools.team.merge_steps.draft import Draft


def merge_settings(draft: Draft, coders: dict[str, str]) -> None:
    """Only what an audit was drawn from comes along, and to a handout the keeping to trials."""
    names = {coder.uuid: coder.name for coder in draft.all(Coder)}
    ours = {setting.name: setting.value for setting in draft.all(Setting)}
    for setting in draft.other.all(Setting):
        past = draft.ours.versions[setting.uuid]
        coder = coders.get(str(setting.value)) if setting.name.startswith(PRIMARY) else None
        if coder in names and coder != ours.get(setting.name) and setting not in past:
            draft.notes.append(f"That copy names {names[coder]} as a primary coder; this does not")
        is_handed_on = setting.name == KEEP_TO_TRIALS and draft.study.project.handout
        is_new = not (past or setting.name in ours)
        if is_new and (is_handed_on or setting.name.startswith(AUDIT_DRAW)):
            draft.add(setting)
