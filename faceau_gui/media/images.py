"""Folders of images. FFmpeg decodes them: OpenCV's libpng and libjpeg write to stderr."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from natsort import natsorted, ns
from numpy.typing import NDArray

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.media.decoding import CONVERT_PHOTOS, naming, open_file
from faceau_gui.media.depth import bits_used, frames_to_sample, is_deep
from faceau_gui.media.index import MediaIndex
from faceau_gui.media.pictures import DECODER_OPTIONS, Orientation, Renderer
from faceau_gui.progress import Progress

SUFFIXES = (".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
# Of a camera's raw file, FFmpeg would show the thumbnail.
_RAW = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"}
_UNREAD = _RAW | {".avif", ".dcm", ".exr", ".heic", ".heif", ".hif", ".j2k", ".jfif", ".jpe"}
_UNREAD |= {".jxl", ".pbm", ".pnm", ".tga"}
# These may be the folder's own film or picture, or a preview of it.
_DOUBTFUL = {".gif", ".psd", ".svg"}
_MOST_NAMED = 5

# The first bytes choose the decoder, because suffixes are often wrong.
_SIGNATURES = {
    "bmp": rb"BM",
    "jpeg2000": rb"\0\0\0\x0cjP|\xff\x4f",
    "mjpeg": rb"\xff\xd8",
    "png": rb"\x89PNG",
    "ppm": rb"P[1-6]",
    "tiff": rb"II\*\0|MM\0\*",
    "webp": rb"(?s)RIFF....WEBP",
}
_THREADS = 4


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def list_images(folder: Path) -> list[Path]:
    """A folder's images in natural order: frame2 comes before frame10."""
    # Sorting first settles ties, such as 01.png and 1.png, alike on every system.
    names = sorted(
        file.name
        for file in folder.iterdir()
        if is_image(file) and not file.name.startswith(".") and not file.is_dir()
    )
    if not names:
        raise FaceauError(f"{folder} holds no images ({', '.join(SUFFIXES)}).")
    return [folder / name for name in natsorted(names, alg=ns.PATH | ns.IGNORECASE)]


def check_not_raw(path: Path) -> None:
    if path.suffix.lower() in _RAW:
        raise FaceauError(f"{path} is a camera's raw file, which cannot be read. {CONVERT_PHOTOS}")


def check_left_out(folder: Path) -> tuple[str, ...]:
    """Refuse a folder with photos that cannot be read: without them, every later frame shifts.

    One with a readable copy beside it is no loss. Returns a remark on any that may be one.
    """
    files = natsorted(f for f in folder.iterdir() if not f.name.startswith(".") and not f.is_dir())
    copies = {file.stem.casefold() for file in files if is_image(file)}
    lost = [file for file in files if file.stem.casefold() not in copies]
    if unread := _named(lost, _UNREAD):
        raise FaceauError(
            f"{folder} holds pictures that cannot be read: {unread}. Save a JPEG or PNG of the"
            " same name beside each, or move them out of the folder."
        )
    return (f"it is added without {names}",) if (names := _named(lost, _DOUBTFUL)) else ()


def _named(files: list[Path], suffixes: set[str]) -> str:
    names = [file.name for file in files if file.suffix.lower() in suffixes]
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def index_images(files: list[Path], fps: float | None, progress: Progress) -> MediaIndex:
    """Check that every image decodes. Without a frame rate they are stills."""
    hashes, facts = [], []
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for done, (image_hash, fact) in enumerate(pool.map(_described, files)):
            progress(f"Checking {files[0].parent.name}", done, len(files))
            hashes.append(image_hash)
            facts.append(fact)
    finally:
        pool.shutdown(cancel_futures=True)
    widths, heights, bits = np.array(facts, np.int64).T
    seek = {"checksum": np.array(list(map(_checksum, hashes)), np.int64)}
    if np.ptp(widths) or np.ptp(heights):
        seek |= {"width": widths, "height": heights}
    if bits.any():
        seek["bits"] = bits.max(keepdims=True)
    return MediaIndex(
        kind="stills" if fps is None else "sequence",
        fingerprint=hashlib.sha256(b"".join(hashes)).hexdigest(),
        width=int(widths[0]),
        height=int(heights[0]),
        times=np.arange(len(files), dtype=np.float64) / (fps or 1),
        seek=seek,
        files=tuple(file.name for file in files),
    )


def holds_its_images(path: Path, index: MediaIndex, progress: Progress) -> bool:
    """Whether some are there, and none has given its name to another. Nothing is decoded."""
    checksums, found = index.seek.get("checksum"), False
    for frame, file in enumerate(_files(path, index)):
        progress(f"Checking {path.name}", frame, len(index.files))
        with suppress(FaceauError, OSError), open_file(file) as image:
            found = True
            if checksums is None:
                break
            data = image.read(min(file.stat().st_size, limits.IMAGE_BYTES))
            if checksums[frame] != _checksum(hashlib.sha256(data).digest()):
                return False
    return found


class ImageSource:
    """The images that were indexed, each at its own size, whatever was added to their folder."""

    def __init__(self, path: Path, index: MediaIndex) -> None:
        self._files, self._checksums = _files(path, index), index.seek.get("checksum")
        self._index = index

    def picture(self, frame: int, *, keep: bool) -> NDArray[np.uint8] | None:
        try:
            image_hash, picture = _load(self._files[frame])
        except FaceauError:
            return None
        if self._checksums is not None and self._checksums[frame] != _checksum(image_hash):
            raise FaceauError(
                f"{self._files[frame]} is not the image that was added: its content differs."
                " Put that one back, or relink the folder if its images were moved or renamed."
            )
        own_scale = self._index.kind == "stills" or not is_deep(picture.format)
        return _upright(picture, bits_used(picture) if own_scale else self._bits)

    @cached_property
    def _bits(self) -> int:
        """One scale for a sequence, or it would flicker."""
        found = [0, *self._index.seek.get("bits", [])]
        if len(found) == 1:
            for frame in frames_to_sample(len(self._files)):
                with suppress(FaceauError):
                    found.append(bits_used(_load(self._files[frame])[1]))
        return int(max(found))

    def name(self, frame: int) -> str:
        return self._files[frame].name

    def close(self) -> None:
        """Nothing stays open between images."""


def _files(path: Path, index: MediaIndex) -> list[Path]:
    path.stat()  # Raises if it is missing.
    if path.is_dir():
        return [path / name for name in index.files]
    if len(index.files) == 1:
        return [path]
    raise FaceauError(f"{path} is not a folder of images.")


def _checksum(image_hash: bytes) -> int:
    return int.from_bytes(image_hash[:4])


def _upright(picture: av.VideoFrame, bits: int) -> NDArray[np.uint8]:
    orientation = Orientation.of(picture)
    size = orientation.turned(picture.width, picture.height)
    return Renderer(*size, orientation, bits=bits)(picture)


def _described(path: Path) -> tuple[bytes, tuple[int, int, int]]:
    """A file's hash, and its picture's width, height and bits."""
    image_hash, picture = _load(path)
    size = Orientation.of(picture).turned(picture.width, picture.height)
    return image_hash, (*size, bits_used(picture))


def _load(path: Path) -> tuple[bytes, av.VideoFrame]:
    """A file's hash and its picture."""
    with naming(path), open_file(path) as file:
        start = file.read(12)
        name = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start)), None)
        if name is None:
            raise FaceauError(f"{path} is not an image.")
        if path.stat().st_size > limits.IMAGE_BYTES:
            raise FaceauError(f"{path} is too large: over {limits.IMAGE_BYTES // limits.MB:,} MB.")
        data = start + file.read()
    packet = av.Packet(len(data))  # av.Packet(data) would lack the padding that FFmpeg reads.
    packet.update(data)
    codec = av.CodecContext.create(name, "r")
    assert isinstance(codec, av.VideoCodecContext)
    # A cut JPEG is otherwise filled out silently. TIFF's decoder would explode at any unknown tag.
    codec.options = DECODER_OPTIONS | ({"err_detect": "explode"} if name == "mjpeg" else {})
    codec.thread_count = 1
    try:
        picture, *_ = codec.decode(packet) + codec.decode(None)
    except (av.FFmpegError, ValueError) as error:
        raise FaceauError(
            f"{path} is damaged, or is too large (over {limits.PIXELS // 10**6} megapixels)."
        ) from error
    return hashlib.sha256(data).digest(), picture
