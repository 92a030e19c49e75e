"""python -m benchmarks.power_cuts: cut the power just after each kind of work says it is done.

The study is on a disk image. A copy of the image holds what the file system has written to its
disk, and nothing that it still has in memory. Mounting needs Linux and root.
"""

import argparse
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from faceau_gui.facs.spans import State
from faceau_gui.store.backups import back_up, backups_of
from faceau_gui.store.restoring import restore
from faceau_gui.study.project import Study
from faceau_gui.tools.exchange.code_export import export
from faceau_gui.tools.exchange.exporting import exported_coder
from faceau_gui.tools.exchange.import_plan import ImportOptions
from faceau_gui.tools.exchange.importing import import_files
from tests.store.kill_targets import PROJECT, codes
from tests.store.kills import prepare
from tests.studies import lane_of

_DISK_BYTES = 320 * 2**20  # the least that XFS takes
_EDITS = 20


def work(folder: Path) -> Iterator[str]:
    """Names each piece of work once it has returned."""
    with Study(folder / PROJECT) as study:
        for frame in range(_EDITS):
            lane_of(study, 2).mark((2 * frame, 2 * frame), State.PRESENT)
            yield "edit"
        study.undo()
        yield "undo"
        backup = back_up(study.path, "manual")
        yield "backup"
        import_files(study, [folder / "codes.csv"], ImportOptions(coder="Ann"))
        yield "import"
        export(study, folder / "exports" / "ann.csv", [exported_coder(study, "Ann")])
        yield "export"
    restore(folder / PROJECT, backup.path)
    yield "restore"


def holdings(folder: Path) -> object:
    with Study(folder / PROJECT, writable=False) as study:
        backups = [backup.path.read_bytes() for backup in backups_of(study.path)]
        return codes(study), backups, [file.read_bytes() for file in folder.glob("exports/*.csv")]


@contextmanager
def mounted(image: Path) -> Iterator[Path]:
    folder = image.with_suffix("")
    folder.mkdir(exist_ok=True)
    # XFS refuses to mount the copy of a mounted disk.
    options = "loop,nouuid" if image.suffix == ".xfs" else "loop"
    subprocess.run(["mount", "-o", options, image, folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)


def cuts(folder: Path, system: str) -> Iterator[tuple[str, bool]]:
    """Each piece of work, and whether all that had been done survived the cut after it."""
    prepare(folder, seed=0, frames=60)
    disk, cut = folder / f"disk.{system}", folder / f"cut.{system}"
    subprocess.run(["truncate", "--size", str(_DISK_BYTES), disk], check=True)
    subprocess.run([f"mkfs.{system}", "-q", disk], check=True)
    with mounted(disk) as live:
        shutil.copytree(folder / "fresh", live / "study")
        subprocess.run(["sync", "--file-system", live], check=True)
        for done in work(live / "study"):
            subprocess.run(["cp", "--sparse=always", disk, cut], check=True)
            with mounted(cut) as after:
                yield done, holdings(after / "study") == holdings(live / "study")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.power_cuts")
    parser.add_argument("system", nargs="?", choices=("ext4", "xfs"), default="ext4")
    with TemporaryDirectory() as folder:
        results = list(cuts(Path(folder), parser.parse_args().system))
    lost = Counter(done for done, survived in results if not survived)
    for done, count in Counter(done for done, _ in results).items():
        print(f"{done}: {lost[done]} of {count} cuts lost something")
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
