"""A small, valid file in every format that can be imported."""

import io
import zipfile

_ELAN = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0"><HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///a/SN001.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="40"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="80"/><TIME_SLOT TIME_SLOT_ID="t2"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="400"/></TIME_ORDER>
<TIER TIER_ID="AU12" PARTICIPANT="SN001" ANNOTATOR="Ann" LINGUISTIC_TYPE_REF="code"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>L12C</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3">
<ANNOTATION_VALUE>absent</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="AU12 apex" ANNOTATOR="Ann" LINGUISTIC_TYPE_REF="part"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="a3" ANNOTATION_REF="a1"><ANNOTATION_VALUE>L12</ANNOTATION_VALUE>
</REF_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""

SAMPLES = {
    "frames.csv": "media,frame,subject,AU1,AU12,AU12_side\nSN001.mp4,3,p,0,C,L\nSN001.mp4,4,p,X,1,",
    "events.csv": (
        "media,coder,notation,state,onset_frame,apex_frame,offset_frame,origin,intensity_by_frame,"
        'comment\nSN001.mp4,Ann,L12C,present,2,3,4,blind,BC-,"a, b"\n'
        "SN001.mp4,Bob,4,absent,0,,9,,,\n"
    ),
    "SN001.tsv": "Start (s)\tDuration\tAU\tIntensity\tSide\n0:00.2\t0,3\t4+7\t3\tleft\n0.3\t1\t50",
    "boris.csv": (
        "Observation id,Media file name,Total length,Time offset (s),Subject,Behavior,Modifier #1,"
        "Behavior type,Start (s),Stop (s)\no,SN001.mp4,2.0,0,p,AU12,B|left,STATE,0.2,0.6\n"
        "o,SN001.mp4,2.0,0,p,AU12 apex,,POINT,0.4,0.4\n"
    ),
    "tabular.csv": (
        "Observation id,SN001\nTime offset (s),0.1\n\nTime,Behavior,Status\n"
        "0.2,AU6,START\n0.9,AU6,STOP\n1.0,70,POINT\n"
    ),
    "observer.csv": (
        "Time_Relative_sf;Duration_sf;Observation;Behavior;Modifier_1;Event_Type\n"
        "0.2;0.5;SN001;AU4;2;State start\n0.7;0;SN001;AU4;2;State stop\n"
    ),
    "SN001_au12.txt": "1,0\n2,3\n3,5\n7,1\n",
    "SN001.csv": "0,1,2,12\n1,0,1,9\n2,1,1,0\n5,1,0,0\n",
    "SN001_00000011_facs.txt": "  1.2000000e+01  3.0000000e+00\n  6.0000000e+00  0.0000000e+00\n",
    "SN001.txt": (
        "frame, face_id, success, x_30, y_30, AU01_r, AU01_c, AU28_c\n"
        "1, 0, 1, 20.5, 30.5, 1.50, 1.00, 0.00\n2, 0, 0, 0, 0, 0.00, 0.00, 0.00\n"
    ),
    "feat.csv": (
        "FaceRectX,FaceRectY,FaceRectWidth,FaceRectHeight,AU01,AU12,input,frame\n"
        "1,2,30,30,0.25,1e-05,SN001.mp4,0\n,,,,,,SN001.mp4,1\n"
    ),
    "in.eaf": _ELAN,
}


def parts_of(archive: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(archive)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(parts: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return packed.getvalue()
