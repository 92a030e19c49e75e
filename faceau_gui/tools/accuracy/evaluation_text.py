"""An evaluation in words and rows, the same for the window and the command."""

from collections.abc import Sequence

from faceau_gui.study.names import counted, listing
from faceau_gui.tools.accuracy.evaluation import AuditedAccuracy, Evaluation
from faceau_gui.tools.accuracy.evaluation_scores import Estimate
from faceau_gui.tools.accuracy.held_out import Accuracy

HEADER = ("AU", "Events", "Present", "Absent", "Precision", "Recall", "F1", "Verdict")
LEGEND = "Present and Absent count frames, and brackets are 95% intervals."
CAUTION = "The frames that a coder or a query chose are not a random sample: quote the audit."
_TRIFLE = 0.005


def rows(accuracy: Accuracy) -> list[Sequence[str]]:
    return [
        (
            f"AU{score.au}",
            *(f"{n:,}" for n in (score.events, score.hits + score.misses, score.absent)),
            *(figure.text() for figure in (score.precision, score.recall, score.f1)),
            f"{score.verdict}: {score.precision.reason or score.why}",
        )
        for score in accuracy.aus
    ]


def held_out_line(result: Evaluation) -> str:
    return _or_why_not(result, method_line(result))


def plain_line(result: Evaluation) -> str:
    """`held_out_line` in a coder's words."""
    f1 = result.held_out.mean_f1
    figure = f"agrees with the codes at {f1.text()}" if f1.reason is None else f"has {_mean(f1)}"
    return _or_why_not(result, f"On {result.split} that it did not learn from, the model {figure}.")


def method_line(result: Evaluation) -> str:
    method = f"Whole {result.split} held out, {counted(result.folds, 'fold')}"
    return (
        f"{method}, {counted(result.held_out.frames, 'frame')}: {_mean(result.held_out.mean_f1)}."
    )


def _or_why_not(result: Evaluation, line: str) -> str:
    held_out, aus = result.held_out, [f"AU{au}" for au in result.unaided_only]
    unaided = aus and (
        f" Many events of {listing(aus)} were accepted from the model, so only media that were"
        " coded with no help can test it there."
    )
    if not held_out.frames and aus:
        return f"No figure, since {held_out.mean_f1.reason}.{unaided}"
    if not held_out.frames:
        return "Nothing to test on yet: code some AUs present and absent on analysed faces."
    return line + (unaided or "")


def audit_line(audit: AuditedAccuracy) -> str:
    done = f", {audit.finished:,} of {counted(audit.stretches, 'clip')} coded"
    done += " for every AU" * (audit.finished < audit.stretches)
    line = f"Random audit{done * bool(audit.stretches)}: {_mean(audit.mean_f1)}."
    return " ".join([line, *audit_cautions(audit)])


def audit_cautions(audit: AuditedAccuracy) -> list[str]:
    helped = f"This leaves out {counted(audit.helped, 'code')} made with help, and their clips."
    imported = f"It uses {counted(audit.imported, 'imported code')}, which may not be blind."
    return [helped] * bool(audit.helped) + [imported] * bool(audit.imported)


def prior_line(result: Evaluation) -> str:
    gain = result.prior_gain
    if gain.low is None or gain.high is None:
        return f"The prior's gain is not known: {gain.reason}."
    sense = "a gain" if gain.low > 0 else "a loss" if gain.high < 0 else "no clear difference"
    if max(gain.high, -gain.low) < _TRIFLE:
        sense = "too small to matter"
    return f"The {result.compared} prior against none, in mean F1: {gain.text('+.3f')}, {sense}."


def _mean(f1: Estimate) -> str:
    return f"mean F1 {f1.text()}" if f1.reason is None else f"no figure, since {f1.reason}"
