"""The manual, which ships with the app and so needs no connection."""

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase, QImage
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from faceau_gui.ui.manual_pages import anchor, contents, manual_folder, page_html
from faceau_gui.ui.state.session import Session
from faceau_gui.ui.theme import Role, colour
from faceau_gui.ui.widgets import row
from faceau_gui.ui.windows.side_window import SideWindow

_SIZE = QSize(940, 700)
_CONTENTS_WIDTH, _PICTURE_WIDTH = 190, 660


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Qt would draw a picture at its own size, or else shrink it coarsely."""
        image, ratio = QImage(manual_folder() / QUrl(name).path()), self.devicePixelRatioF()
        width = round(min(_PICTURE_WIDTH, image.width()) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class ManualWindow(SideWindow):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Manual", _SIZE, ())
        self._pages = contents()
        self.titles = QListWidget()
        self.titles.addItems(list(self._pages.values()))
        self.titles.setFixedWidth(_CONTENTS_WIDTH)
        self.text = _Page(openLinks=False)
        self.text.document().setDocumentMargin(18)
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(row(self.titles, self.text))
        self.titles.currentRowChanged.connect(lambda row: self._open(list(self._pages)[row]))
        self.text.anchorClicked.connect(self._follow)
        self.titles.setCurrentRow(0)

    def follow_blind_mode(self) -> None:
        """It tells nothing of the study."""

    def present(self, page: str = "", heading: str = "") -> None:
        if page:
            self.titles.setCurrentRow(list(self._pages).index(page))
        self.come_forward()
        self.text.setFocus()
        block = self.text.document().begin()
        while heading and block.isValid():
            if block.blockFormat().headingLevel() and anchor(block.text()) == heading:
                top = self.text.document().documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(round(top))
                return
            block = block.next()

    def _follow(self, link: QUrl) -> None:
        if link.scheme():
            QDesktopServices.openUrl(link)
        elif link.path() in ("", *self._pages):
            self.present(link.path(), link.fragment())
        else:
            self._say(f"{link.fileName()} is with the app’s source")

    def _open(self, page: str) -> None:
        self.text.document().setDefaultStyleSheet(_style())
        self.text.setHtml(page_html(page))


def _style() -> str:
    line, shade = (colour(role).name() for role in (Role.Mid, Role.Window))
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return f"""
        h1, h2, h3 {{ margin-top: 18px; margin-bottom: 8px }}
        p, li {{ line-height: 115%; margin-top: 6px; margin-bottom: 6px }}
        p.picture {{ line-height: 100% }}
        table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 6px }}
        th, td {{ border: 1px solid {line}; padding: 4px 6px }}
        th {{ background: {shade}; text-align: left }}
        td.code {{ background: {shade}; border: none; padding: 8px }}
        pre {{ white-space: pre-wrap; margin: 0 }}
        code {{ font-family: "{fixed}" }}
    """
