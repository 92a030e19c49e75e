from hypothesis import given, settings
from hypothesis import strategies as st

from faceau_gui.facs.spans import State
from faceau_gui.store.records import Change, Coder
from faceau_gui.study.project import Study
from tests.studies import drawn, lane_of, new_study

MARKS = {"1": State.PRESENT, "0": State.ABSENT, "X": State.UNSCORABLE}
ACTIONS = [*MARKS, ".", "accept", "reject", "undo", "undo", "redo", "reopen"]
steps = st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9), st.integers(0, 9))


def edit(lane, model, action, first, last):
    """Make the edit, and return what the frames should then hold."""
    inside = model[first : last + 1]
    if action in ("accept", "reject"):
        getattr(lane, action)((first, last))
        inside = inside.replace(".", "1" if action == "accept" else "0")
    elif action == ".":
        lane.clear((first, last))
        inside = "." * len(inside)
    else:
        lane.mark((first, last), MARKS[action])
        inside = action * len(inside)
    return model[:first] + inside + model[last + 1 :]


@settings(max_examples=15)
@given(steps=st.lists(steps, min_size=15, max_size=25))
def test_edits_undo_redo_and_reopening_follow_a_per_frame_model(tmp_path_factory, steps):
    study = new_study(tmp_path_factory.mktemp("undo"), "a.mp4")
    model, past, future = "." * 10, [], []
    for action, *ends in [*steps, ("reopen",)]:
        spans = lane_of(study).spans
        if action == "reopen":
            study.close()
            study, past, future = Study(study.path), [], []
            assert lane_of(study).spans == spans
        elif action in ("undo", "redo"):
            source, target = (past, future) if action == "undo" else (future, past)
            assert bool(getattr(study, action)()) == bool(source)
            if source:
                target.append((model, spans))
                model, spans = source.pop()
            assert lane_of(study).spans == spans
        elif (edited := edit(lane_of(study), model, action, *sorted(ends))) != model:
            model, past, future = edited, [*past, (model, spans)], []
        assert drawn(lane_of(study)) == model
    study.close()


def test_an_edit_that_only_adds_a_person_does_not_block_undo(tmp_path):
    with new_study(tmp_path, "a.mp4") as study:
        lane_of(study).mark((0, 1), State.PRESENT)
        study.commit("Add a coder", [Change(None, Coder("Ann"))])
        while study.undo():
            pass
        assert drawn(lane_of(study)) == ".........."
