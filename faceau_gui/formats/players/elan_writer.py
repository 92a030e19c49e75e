"""Writing ELAN's .eaf files, format 3.0: a tier for each AU of each subject and coder."""

import mimetypes
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path, PurePath
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from faceau_gui.facs.notation import Term
from faceau_gui.facs.spans import State
from faceau_gui.files import replacing
from faceau_gui.formats.entries import SIDE_WORDS, Code, Timing, whole_milliseconds
from faceau_gui.formats.players.elan import COMMENT_TYPE, LANE_PROPERTY, ORIGIN_TYPE
from faceau_gui.formats.table import xml_text

_CODE_TYPE, _PART_TYPE = "FACS code", "FACS part"
_CONSTRAINTS = {
    _CODE_TYPE: None,
    _PART_TYPE: "Included_In",
    COMMENT_TYPE: "Symbolic_Association",
    ORIGIN_TYPE: "Symbolic_Association",
}
_DESCRIPTIONS = {
    "Included_In": "Stretches inside the parent annotation",
    "Symbolic_Association": "One value for each parent annotation",
}
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def write(path: Path, video: Path | None, codes: Sequence[Code]) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if video:
        _link(header, path, video)
    order, numbers = SubElement(root, "TIME_ORDER"), count(1)
    slots: list[tuple[int, Element, str]] = []
    tiers: dict[str, Element] = {}

    def annotate(
        code: Code, title: str, kind: str, value: str, at: Timing | str, **tier: str
    ) -> str:
        """`at` is a stretch of time, or the annotation that this one describes."""
        if title not in tiers:
            people = {"PARTICIPANT": code.entry.subject, "ANNOTATOR": code.entry.coder}
            tiers[title] = SubElement(
                root, "TIER", people | tier, LINGUISTIC_TYPE_REF=kind, TIER_ID=title
            )
        holder, identity = SubElement(tiers[title], "ANNOTATION"), f"a{next(numbers)}"
        if isinstance(at, str):
            made = SubElement(holder, "REF_ANNOTATION", ANNOTATION_ID=identity, ANNOTATION_REF=at)
        else:
            made = SubElement(holder, "ALIGNABLE_ANNOTATION", ANNOTATION_ID=identity)
            slots.append((whole_milliseconds(at.onset), made, "TIME_SLOT_REF1"))
            slots.append((whole_milliseconds(at.offset), made, "TIME_SLOT_REF2"))
        SubElement(made, "ANNOTATION_VALUE").text = xml_text(value)
        return identity

    for name in dict.fromkeys(code.lane for code in codes if code.lane):
        SubElement(header, "PROPERTY", NAME=LANE_PROPERTY).text = name
    for (name, ending), lane in _lanes(codes).items():
        title = f"{name}{ending}"
        for code in lane:
            assert code.seconds is not None
            value = _value(code, code.term) if code.state is State.PRESENT else str(code.state)
            parent = annotate(code, title, _CODE_TYPE, value, code.seconds)
            children: list[tuple[str, str, str, Timing | str]] = [
                *((part, _PART_TYPE, _value(code, term), at) for part, term, at in code.parts),
                ("comment", COMMENT_TYPE, code.entry.comment, parent),
                ("origin", ORIGIN_TYPE, str(code.entry.origin), parent),
            ]
            for word, kind, text, at in children:
                if text:
                    annotate(code, f"{name} {word}{ending}", kind, text, at, PARENT_REF=title)

    for number, (time, annotation, edge) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        annotation.set(edge, f"ts{number}")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(next(numbers) - 1)
    _declare_types(root)
    indent(root)
    with replacing(path) as draft:
        ElementTree(root).write(draft, encoding="UTF-8", xml_declaration=True)


def _value(code: Code, term: Term) -> str:
    if code.lane:
        return f"{SIDE_WORDS.get(term.side, '')} {term.intensity}".strip() or "present"
    return replace(code, term=term).notation


def _lanes(codes: Sequence[Code]) -> dict[tuple[str, str], list[Code]]:
    """By AU and the end of the tier's name. Left and right may overlap, and a tier's cannot."""
    subjects, coders = ({getattr(c.entry, who) for c in codes} for who in ("subject", "coder"))
    left = {code.term.au for code in codes if code.term.side == "L"}
    lanes = defaultdict(list)
    for code in sorted(codes, key=lambda code: (code.term.au, code.frames.onset)):
        words = [code.entry.subject] * (len(subjects) > 1) + [code.entry.coder] * (len(coders) > 1)
        words += ["right"] * (code.term.side == "R" and code.term.au in left)
        lanes[code.name, f" ({', '.join(words)})" if words else ""].append(code)
    return lanes


def address_of(video: PurePath) -> str:
    """A plain path after `file://`, with nothing escaped. A share's host follows at once."""
    path = video.as_posix()
    return f"file:{path}" if path.startswith("//") else f"file:///{path.lstrip('/')}"


def _link(header: Element, path: Path, video: Path) -> None:
    video, kind = video.resolve(), mimetypes.guess_type(video)[0] or "video/*"
    media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=address_of(video), MIME_TYPE=kind)
    with suppress(ValueError):  # there is no relative path to another drive
        relative = Path(os.path.relpath(video, path.resolve().parent)).as_posix()
        media.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")


def _declare_types(root: Element) -> None:
    for name, constraint in _CONSTRAINTS.items():
        timed = str(constraint != "Symbolic_Association").lower()
        kind = SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=name, TIME_ALIGNABLE=timed)
        if constraint:
            kind.set("CONSTRAINTS", constraint)
    for constraint, description in _DESCRIPTIONS.items():
        SubElement(root, "CONSTRAINT", STEREOTYPE=constraint, DESCRIPTION=description)
