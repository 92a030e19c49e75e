from types import SimpleNamespace

import numpy as np
import pytest

from faceau_gui.tools.explore.map_picture import SUBJECT, picture_of


@pytest.mark.parametrize(("subjects", "in_key", "on_map"), [(8, 8, 0), (40, 0, 40), (200, 0, 0)])
def test_subjects_are_named_only_while_the_names_can_be_read(subjects, in_key, on_map):
    each = np.arange(subjects)
    faces = SimpleNamespace(
        subjects=list(map(str, each)), frames=each, labels=each, uncertainty=each
    )
    picture = picture_of(faces, SUBJECT)
    assert (len(picture.key), len(picture.named)) == (in_key, on_map)
    assert ("share 8 colours" in picture.coloured_by) == (subjects == 200)
