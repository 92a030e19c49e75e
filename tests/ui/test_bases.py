import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from tests.cli.test_commands import table


def click(plot, tile):
    centre = plot.boxes[tile].center().toPoint()
    QTest.mouseClick(plot, Qt.MouseButton.LeftButton, pos=centre)


def test_a_basis_leads_to_its_curve_its_frames_and_files(coder, tmp_path):
    coder.session.position.set_au(25)
    explore = coder.window.explore
    view, faces = explore.bases, explore.bases.links.faces
    explore.present(view)
    view.controls.rank.setValue(5)
    coder.wait(lambda: len(view.page.bases.tiles) == 5 and view.page.rebuilt.tiles)

    click(view.page.bases, 0)
    coder.wait(lambda: faces.extra_curve)
    title, curve = faces.extra_curve
    labels = coder.session.position.snapshot().labels([25])[:, 0]
    assert title == "Basis 1 of AU25"
    assert np.nanmean(curve[labels > 0]) > 3 * np.nanmean(curve[labels < 0])

    click(view.page.strongest, 0)
    first, last = coder.playback.loop
    assert coder.session.position.snapshot().labels([25])[(first + last) // 2, 0] == 1
    coder.playback.pause()

    for name in ("bases.png", "bases.csv"):
        view.export(tmp_path / name)
        coder.wait((tmp_path / name).exists)
    assert QImage(str(tmp_path / "bases.png")).width() > 2000
    assert [row["au"] for row in table(tmp_path / "bases.csv")] == ["25"] * 5

    coder.session.position.set_au(45)
    coder.wait(lambda: view.fits[0].au == 45)
    assert faces.extra_curve is None
    assert coder.errors == []
