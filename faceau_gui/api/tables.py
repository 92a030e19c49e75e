"""A study's design and results as pandas tables."""

import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd

from faceau_gui.study.blind import refuse_if_blind
from faceau_gui.study.design.trials import trials_by_media
from faceau_gui.study.project import Study
from faceau_gui.tools.results.rows import frame_edges, free_title
from faceau_gui.tools.results.tidy import Columns

_TRIAL_COLUMNS = ("media", "trial", "condition", "onset", "offset", "onset_frame", "offset_frame")
_WHOLE = ("events", "max_intensity", "pictures_scorable", "subjects", "clips", "more_clips")


def tidy_frame(columns: Columns) -> pd.DataFrame:
    return pd.DataFrame(columns).astype({name: "Int64" for name in _WHOLE if name in columns})


def trial_frame(study: Study) -> pd.DataFrame:
    refuse_if_blind(study, "the trials")
    trials, rows, factors = trials_by_media(study), [], []
    for media in dict.fromkeys(map(study.media_of, study.tracks)):
        edges = frame_edges(study, media) * (np.nan if media.stills else 1)
        for trial in trials[media.uuid]:
            ends = edges[trial.first], edges[trial.last + 1], trial.first, trial.last
            rows.append((media.name, trial.name, trial.condition, *ends))
            factors.append(trial.factors)
    table = pd.DataFrame(rows, columns=list(_TRIAL_COLUMNS))
    for name, levels in pd.DataFrame(factors).fillna("").items():
        table[free_title(str(name), table.columns)] = levels
    return table


def warn(messages: Iterable[str], depth: int = 3) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=depth)
