import pytest

from faceau_gui.errors import FaceauError
from faceau_gui.facs.labels import CELLS
from faceau_gui.formats.entries import Layout
from faceau_gui.formats.reading import read_file

PLAIN = "media,frame,AU1,AU12,AU12_side\nZoë.mp4,0,0,C,L\nZoë.mp4,7,1,,\n"


def read_frames(path):
    ((_, file),) = read_file(path, Layout("frames"))
    return file.groups, file.unused


def read(tmp_path, content):
    path = tmp_path / "codes.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_frames(path)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(PLAIN.replace(",", delimiter) for delimiter in (";", "\t", " , ")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\n,,,,\n\n", ",,\n")),
        "".join('"' + line.replace(",", '";"') + '"\n' for line in PLAIN.split()),
        '"Smile" study\n\n' + PLAIN,
        PLAIN.replace("frame,AU1,", "Frame,au01,").replace("C,L", "c,l"),
        PLAIN.replace(",7,1,,", ",7.0,1.0,NA,NA"),
        PLAIN.replace(",1,,", ",1"),
        PLAIN.replace("L\n", f"L\n{PLAIN.split()[0]}\n"),
    ],
)
def test_the_same_codes_however_they_were_saved(tmp_path, content):
    (rows,), ignored = read(tmp_path, content)
    cells = {au: [CELLS[value] for value in lane.values] for au, lane in rows.cells.items()}
    assert (rows.media, rows.frames.tolist(), ignored) == ("Zoë.mp4", [0, 7], [])
    assert cells == {1: ["0", "1"], 12: ["C", ""]}
    assert rows.cells[12].sides.tolist() == ["L", ""]


def test_a_long_file_keeps_its_rows_with_their_media_and_lines(tmp_path):
    body = "".join(f"{'ab'[n % 2]},{n},{'0XE'[n % 3]},\n" for n in range(5000))
    (_, rows), ignored = read(tmp_path, f"media,frame,AU4,notes\n{body}b,1e+05,1,\n")
    assert rows.frames.tolist() == [*range(1, 5000, 2), 100_000]
    assert rows.lines.tolist() == [*range(3, 5002, 2), 5002]
    assert "".join(CELLS[value] for value in rows.cells[4].values) == "X0E" * 833 + "X1"
    assert ignored == ["notes"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("frame,AU1\n", "no rows"),
        ("frame,smile\n0,1", "no AU column"),
        ("frame,AU1,AU01\n0,1,1", "two columns for AU1"),
        ("frame,AU1,AU2_side\n0,1,L", "AU2_side has no AU2"),
        ("frame,AU12L\n0,1", "AU12L should look like"),
        ("title\nframe,AU1\n0,1\n1,3", "line 4: AU1 is '3'"),
        ("frame,AU1,AU1_side\n0,1,Q", "line 2: AU1_side is 'Q'"),
        *(
            (f"frame;AU1\n{n};1", "line 2: frame is")
            for n in ("-1", "1.5", "1.000", "1.23E+05", "")
        ),
        ("frame,time,AU1\n1,0,04,1", "line 2: more cells"),
        ('frame,AU1,notes\n0,1,\n1,1,"hm\n2,1,\n3,0,', "line 3: a quotation mark"),
        ("frame,AU1_p,AU1_suggested\n0,0.9,1", "model's output"),
        ("frame,AU01,input\n0,1.0,a.mp4", "model's output"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(FaceauError, match=rf"codes\.csv.*{cause}"):
        read(tmp_path, content)


def test_detectors_are_never_read_as_codes(shared_data):
    formats = shared_data / "formats"
    detectors = [*formats.glob("openface/*.csv"), *formats.glob("py-feat/*.csv")]
    assert len(detectors) >= 4
    for path in detectors:
        with pytest.raises(FaceauError, match="model's output"):
            read_frames(path)
