"""Reading ELAN's .eaf files."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.formats.delimited import read_bytes
from faceau_gui.formats.entries import ORIGINS, Entry, EventFile, Recording, Timing
from faceau_gui.formats.players.played import Played
from faceau_gui.formats.players.tiers import name_by_tier

COMMENT_TYPE, ORIGIN_TYPE = "FACS comment", "FACS origin"
LANE_PROPERTY = "Lane that is no AU"

_Times = tuple[float, float, bool]
"""Start and end in milliseconds, and whether they are estimated."""


def read(path: Path) -> EventFile:
    content = read_bytes(path, limits.ELAN_BYTES)
    if content.count(b"<") + content.count(b"=") > limits.ELAN_PARTS:
        raise FaceauError(
            f"{path}: more than the limit of {limits.ELAN_PARTS:,} tags and attributes"
        )
    try:
        root = fromstring(content, forbid_dtd=True)
        if root.tag != "ANNOTATION_DOCUMENT":
            raise FaceauError(f"{path}: this is not an ELAN file")
        lanes = [p.text or "" for p in root.iterfind(f"HEADER/PROPERTY[@NAME='{LANE_PROPERTY}']")]
        return EventFile(str(path), list(_entries(path, root)), lanes=lanes)
    except DefusedXmlException:
        raise FaceauError(f"{path}: it has a DOCTYPE, which ELAN never writes") from None
    except (ParseError, ValueError, LookupError, OverflowError, RecursionError) as error:
        raise FaceauError(f"{path}: this ELAN file is damaged ({error})") from error


def _entries(path: Path, root: Element) -> Iterator[Entry]:
    header = root.find("HEADER[@TIME_UNITS]")
    if header is not None and header.get("TIME_UNITS") != "milliseconds":
        raise FaceauError(f"{path}: its times are not in milliseconds; save it again with ELAN")
    recording, times = _recording(root), _timer(root)
    attached: dict[str, dict[str | None, str]] = {COMMENT_TYPE: {}, ORIGIN_TYPE: {}}
    tiers = []
    for tier in root.iterfind("TIER"):
        if (texts := attached.get(tier.get("LINGUISTIC_TYPE_REF", ""))) is None:
            tiers.append(tier)
        else:
            texts |= {note.get("ANNOTATION_REF"): _value(note) for note in _annotations(tier)}
    for tier in tiers:
        title, entries = tier.attrib["TIER_ID"], []
        for annotation in _annotations(tier):
            identity = annotation.attrib["ANNOTATION_ID"]
            start, end, estimated = times(identity)
            entry = Entry(
                _value(annotation).strip(),
                seconds=Timing(start / 1000, end / 1000),
                where=f"tier {title}, annotation {identity}",
                estimated=estimated,
                recording=recording,
                subject=tier.get("PARTICIPANT", ""),
                coder=tier.get("ANNOTATOR", ""),
                origin=ORIGINS.get(attached[ORIGIN_TYPE].get(identity, "")),
                comment=attached[COMMENT_TYPE].get(identity, ""),
            )
            entries.append(entry)
        yield from name_by_tier(title, entries)


def _annotations(tier: Element) -> list[Element]:
    return tier.findall("ANNOTATION/*")


def _value(annotation: Element) -> str:
    return annotation.findtext("ANNOTATION_VALUE", "")


def _recording(root: Element) -> Recording:
    """TIME_ORIGIN is the time in the media at which the annotations' clock starts."""
    linked = root.findall("HEADER/MEDIA_DESCRIPTOR")
    first, *others = [
        Played(
            re.sub(r"^file:/*", "/", address),
            shift=int(media.get("TIME_ORIGIN", 0)) / 1000,
        )
        for media in sorted(linked, key=lambda m: m.get("MIME_TYPE", "").startswith("audio"))
        for address in _spellings(media.get("MEDIA_URL", ""))
    ] or [Played()]
    return replace(first, others=tuple(others))


def _spellings(address: str) -> list[str]:
    """`%20` may stand for a space, or be part of the file's name."""
    return list(dict.fromkeys((unquote(address), address)))


def _timer(root: Element) -> Callable[[str], _Times]:
    """Annotations that divide another and have no times share its time evenly, as ELAN shows."""
    slots = {s.get("TIME_SLOT_ID"): s.get("TIME_VALUE") for s in root.iterfind("TIME_ORDER/*")}
    stated = {slot: float(int(value)) for slot, value in slots.items() if value is not None}
    placed = dict(stated)
    own: dict[str, _Times] = {}
    shares: dict[str, tuple[str, int, int]] = {}
    for tier in root.iterfind("TIER"):
        aligned = tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")
        following = {a.get("TIME_SLOT_REF1"): a.get("TIME_SLOT_REF2") for a in aligned}
        for start in [slot for slot in following if slot in placed]:
            chain = [following.pop(start)]
            while chain[-1] not in placed and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if chain[-1] in placed:
                step = (placed[chain[-1]] - placed[start]) / len(chain)
                placed |= {slot: placed[start] + n * step for n, slot in enumerate(chain[:-1], 1)}
        for annotation in aligned:
            ends = annotation.get("TIME_SLOT_REF1"), annotation.get("TIME_SLOT_REF2")
            own[annotation.attrib["ANNOTATION_ID"]] = (
                placed.get(ends[0], -math.inf),
                placed.get(ends[1], math.inf),
                any(slot not in stated for slot in ends),
            )
        children = defaultdict(list)
        for child in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            children[child.attrib["ANNOTATION_REF"]].append(child.attrib["ANNOTATION_ID"])
        for parent, siblings in children.items():
            shares |= {child: (parent, n, len(siblings)) for n, child in enumerate(siblings)}

    def times(annotation: str) -> _Times:
        if annotation in own:
            return own[annotation]
        parent, place, count = shares[annotation]
        start, end, estimated = times(parent)
        if count == 1 or math.isinf(step := (end - start) / count):
            return start, end, estimated
        return start + place * step, start + (place + 1) * step, True

    return times
