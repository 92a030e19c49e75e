"""Reliability as a table for a statistics program: a row for each AU, subject and media."""

from collections.abc import Iterator
from pathlib import Path

from faceau_gui.formats.table import guard_formula, write_table
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.exporting import refuse_to_overwrite
from faceau_gui.tools.results.tidy import check_table_name
from faceau_gui.tools.team.reliability import BREAKDOWNS, Facts
from faceau_gui.tools.team.reliability_text import independence

_PLACE = ("coder_a", "coder_b", "tolerance", "level", "name", "au")
_WITH_INTERVALS = (
    *("kappa", "kappa_exact", "f1", "icc", "icc_graded", "side_kappa", "agreement_ratio"),
)
_PLAIN = (
    *("resampled", "observed_agreement", "chance_agreement", "side_agreement"),
    *("onset_difference", "offset_difference", "onset_bias", "offset_bias"),
    *("base_rate_a", "base_rate_b", "frames", "both", "only_a", "only_b", "neither"),
    *("within_tolerance", "frames_left_out", "frames_imported"),
    *("events", "events_passing", "events_a", "events_b", "events_matched"),
)


def write_reliability(study: Study, path: Path, facts: Facts) -> None:
    refuse_to_overwrite(study, path)
    check_table_name(path)
    figures = (name + end for name in _WITH_INTERVALS for end in ("", "_low", "_high"))
    write_table(path, [*_PLACE, *figures, *_PLAIN, "undefined", "independence"], _rows(facts))


def _rows(facts: Facts) -> Iterator[list[object]]:
    groups = [("study", "", facts)]
    groups += [(by, name, own) for by in BREAKDOWNS for name, own in facts[f"by_{by}"].items()]
    # On every row, so that it stays with any rows that are picked out.
    how = " ".join(independence(facts))
    for level, name, group in groups:
        for au, own in {"all": group, **group["aus"]}.items():
            cells = [*facts["coders"], facts["tolerance"], level, name, au]
            for key in _WITH_INTERVALS:
                cells += [own.get(key), *own.get("intervals", {}).get(key, (None, None))]
            reasons = (f"{key}: {why}" for key, why in own["undefined"].items())
            cells += [*map(own.get, _PLAIN), "; ".join(reasons), how]
            yield [guard_formula(cell) if isinstance(cell, str) else cell for cell in cells]
