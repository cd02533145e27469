import sys

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow


class Theme(QObject):
    changed = Signal(str)


class PreviewPane(QLabel):
    def __init__(self, name, theme):
        super().__init__(name)
        self.pixels = bytearray(name.encode()) * 100_000
        theme.changed.connect(self.restyle)

    def restyle(self, colour):
        self.setStyleSheet(f"background: {colour}")


class Viewer(QMainWindow):
    def __init__(self, files):
        super().__init__()
        self.theme = Theme(self)
        self.files = iter(files)
        self.preview = None
        self.timer = QTimer(self)
        self.timer.timeout.connect(self.show_next)
        self.timer.start(1)

    def show_next(self):
        name = next(self.files, None)
        if name is None:
            QApplication.quit()
            return
        if self.preview is not None:
            self.preview.close()
        self.preview = PreviewPane(name, self.theme)
        self.preview.show()


if __name__ == "__main__":
    app = QApplication(sys.argv)
    viewer = Viewer(f"IMG_{n:04}.jpg" for n in range(130))
    viewer.show()
    sys.exit(app.exec())
