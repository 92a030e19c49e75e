"""Reliability in words and tables, the same for the command, the window and the report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from faceau_gui.formats.report import TextTable
from faceau_gui.study.names import counted, listing
from faceau_gui.tools.team.agreement_intervals import LEAST_UNITS
from faceau_gui.tools.team.reliability import PASSING_RATIO, Breakdown, Facts

INCLUDED = "Stretches that were coded with help are included, so the coders may not be independent."
IMPORTS = (
    "It is not known how imported codes were made. They count as independent, although they may"
    " be accepted suggestions or a copy of another coder's."
)
DEFINITIONS = (
    "Only frames that both coders coded present or absent count; unscorable frames are left out."
    " So is any stretch of an AU in which both coders had suggestions showing, or either had"
    " another coder's codes showing, with its events and its absences alike.",
    "Kappa is Cohen's, over frames: (observed − chance agreement) ÷ (1 − chance agreement). With a"
    " tolerance, a frame on which the coders differ counts as agreed if each coder's value occurs"
    " in the other's codes within the window. Chance agreement gets the same tolerance: it is the"
    " mean agreement over every circular shift of one coder's codes against the other's. So two"
    " unrelated coders score 0 at any tolerance.",
    "The other figures use no tolerance. ICC is ICC(3,1) over frames, with absent as 0 and A–E as"
    " 1–5; ICC A–E uses only frames that both graded. Side is the share of the frames present for"
    " both on which they gave the same side or none, and side kappa is Cohen's on those frames."
    " Onset and offset are mean absolute differences between overlapping events. The agreement"
    " ratio is 2 × the AUs that both scored ÷ all AUs scored, for each stretch in which either"
    " coder has a facial action present.",
    f"Brackets hold 95% intervals, from a Bayesian bootstrap of subjects if {LEAST_UNITS} or more"
    " show the AU, and otherwise of whole events.",
)
_WAYS = {
    "blind": "blind",
    "assisted": "with suggestions showing",
    "compared": "with another coder's codes showing",
    "imported": "imported",
}
_DETAILS = ("ICC", "ICC A–E", "Side", "Side kappa", "Onset / offset, s")
_NAMES = {"kappa": "kappa", "f1": "F1", "icc": "ICC", "icc_graded": "ICC A–E"}


def ways_of_working(counts: Mapping[str, int]) -> str:
    """From counts by the name of each `Working`. A share never rounds to none or to all."""
    total = sum(counts.values())

    def share(count: int) -> str:
        text = f"{count / total:.0%}"
        return "all" if count == total else {"0%": "under 1%", "100%": "over 99%"}.get(text, text)

    return listing(f"{share(counts[way])} {how}" for way, how in _WAYS.items() if counts.get(way))


def summary(facts: Facts) -> list[str]:
    """The headline figures, how each coder worked, and what was left out, as sentences."""
    share = facts["frames"] / max(facts["study_frames"], 1)
    lines = [
        f"{listing(facts['coders'])} are compared on {counted(facts['frames'], 'frame')}"
        f" of {counted(facts['media'], 'recording')} ({share:.0%} of the study)."
    ]
    if facts["agreement_ratio"] is None:
        lines.append(f"No agreement ratio: {facts['undefined']['agreement_ratio']}.")
    else:
        lines.append(
            f"The agreement ratio is {figure(facts, 'agreement_ratio')}, the mean of"
            f" {counted(facts['events'], 'event')};"
            f" {facts['events_passing']:,} reached {PASSING_RATIO:.2f}."
        )
    return lines + list(independence(facts))


def independence(facts: Facts) -> Iterator[str]:
    if facts["frames"] or facts["frames_left_out"]:
        first, second = (
            f"{name}'s work is {ways_of_working(own)}"
            for name, own in zip(facts["coders"], facts["worked"], strict=True)
        )
        yield f"Where both coded, {first}; {second}."
    if facts["assisted_included"]:
        yield INCLUDED
    elif places := facts["stretches_left_out"]:
        yield (
            f"Left out as not independent: {counted(facts['frames_left_out'], 'frame')} over all"
            f" AUs, in {counted(places, 'place')}."
        )
    if facts["frames_imported"]:
        yield IMPORTS


def figure(facts: Facts, name: str, form: str = "z.2f") -> str:
    """With its interval, if it has one."""
    if facts.get(name) is None:
        return "–"
    interval = facts.get("intervals", {}).get(name)
    brackets = f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    return format(facts[name], form) + brackets


def kappa_title(facts: Facts) -> str:
    return f"Kappa ±{facts['tolerance']:g} s" if facts["tolerance"] else "Kappa"


def reliability_sheet(facts: Facts) -> TextTable:
    """Except for kappa, a column in which no AU has a figure is left out."""
    aus = {name: au for name, au in facts["aus"].items() if au["frames"] or au["frames_left_out"]}
    columns: dict[str, Sequence[str]] = {
        kappa_title(facts): ("z.2f", "kappa"),
        "Kappa": ("z.2f", "kappa_exact"),
        "F1": (".2f", "f1"),
        "ICC": ("z.2f", "icc"),
        "ICC A–E": ("z.2f", "icc_graded"),
        "Side": (".0%", "side_agreement"),
        "Side kappa": ("z.2f", "side_kappa"),
        "Onset / offset, s": (".2f", "onset_difference", "offset_difference"),
        "Base rates": (".1%", "base_rate_a", "base_rate_b"),
        "Events": (",", "events_a", "events_b"),
        "Frames": (",", "frames"),
        "Left out": (",", "frames_left_out"),
    }
    columns = {
        title: (form, *keys)
        for title, (form, *keys) in columns.items()
        if title == kappa_title(facts)
        or any(au[key] is not None for au in aus.values() for key in keys)
    }
    return TextTable(
        f"Agreement of {listing(facts['coders'])}",
        ["AU", *columns],
        [
            [name]
            + [" / ".join(figure(au, k, form) for k in keys) for form, *keys in columns.values()]
            for name, au in aus.items()
        ],
        "\n".join([*_reasons(facts), *_resampling(facts)]),
    )


def reliability_sheets(facts: Facts) -> list[TextTable]:
    """The same in two halves, which fit on a page."""
    sheet = reliability_sheet(facts)
    first = [n for n, title in enumerate(sheet.header) if not n or title not in _DETAILS]
    second = [n for n, title in enumerate(sheet.header) if not n or title in _DETAILS]
    return [
        TextTable(
            title, [sheet.header[n] for n in own], [[r[n] for n in own] for r in sheet.rows], note
        )
        for own, title, note in (
            (first, sheet.title, sheet.note),
            (second, f"{listing(facts['coders'])} on intensity, side and timing", ""),
        )
        if own[1:]
    ]


def breakdown_sheet(facts: Facts, by: Breakdown) -> TextTable:
    aus = [name for name, au in facts["aus"].items() if au["events_a"] or au["events_b"]]
    return TextTable(
        f"{listing(facts['coders'])}, by {by}",
        [by.capitalize(), "Frames", "Left out", "Events", "Ratio", *aus],
        [
            [
                name,
                *(figure(own, key, ",") for key in ("frames", "frames_left_out", "events")),
                figure(own, "agreement_ratio"),
                *(figure(own["aus"].get(au, {}), "kappa") for au in aus),
            ]
            for name, own in facts[f"by_{by}"].items()
        ],
        f"Under each AU: {kappa_title(facts).lower()}, or a dash where it is undefined. A figure"
        " from a few events says little.",
    )


def _reasons(facts: Facts) -> list[str]:
    why: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, au in facts["aus"].items():
        for reason in dict.fromkeys(filter(None, map(au["undefined"].get, _NAMES))):
            lacking = tuple(_NAMES[key] for key in _NAMES if au["undefined"].get(key) == reason)
            why[reason][lacking].append(name)
    return [
        f"No {listing(lacking, 'or')} for {listing(names)}: {reason}."
        for reason, groups in why.items()
        for lacking, names in groups.items()
    ]


def _resampling(facts: Facts) -> Iterator[str]:
    units = defaultdict(list)
    for name, au in facts["aus"].items():
        if au["kappa_exact"] is not None:
            units[au["resampled"]].append(name)
    for unit, names in units.items():
        yield {
            "subjects": "The 95% intervals of {} allow for how subjects differ.",
            "events": "The 95% intervals of {} hold only for these subjects, as they are few.",
            None: f"No intervals for {{}}: fewer than {LEAST_UNITS} separate events.",
        }[unit].format(listing(names))
