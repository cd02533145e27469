import os
import sys

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMainWindow, QVBoxLayout


class PreviewDialog(QDialog):
    def __init__(self, number, parent):
        super().__init__(parent)
        self.setWindowTitle(f"Photo {number}")
        self.original = QPixmap(800, 600)
        self.original.fill(QColor.fromHsv(number * 7 % 360, 180, 220))
        label = QLabel()
        label.setPixmap(self.original.scaled(160, 120, Qt.AspectRatioMode.KeepAspectRatio))
        QVBoxLayout(self).addWidget(label)


class Gallery(QMainWindow):
    def __init__(self, photos):
        super().__init__()
        self.remaining = photos
        self.timer = QTimer(self, interval=2)
        self.timer.timeout.connect(self.show_next)
        self.timer.start()

    def show_next(self):
        dialog = PreviewDialog(self.remaining, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.show()
        dialog.close()
        self.remaining -= 1
        if self.remaining == 0:
            self.timer.stop()
            QApplication.quit()


if __name__ == "__main__":
    app = QApplication(sys.argv)
    window = Gallery(photos=100)
    window.show()
    app.exec()
