import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QVBoxLayout, QWidget


class ResultsPanel(QWidget):
    def __init__(self):
        super().__init__()
        self.rows = QVBoxLayout(self)
        self.searches = 0

    def reset(self):
        while (item := self.rows.takeAt(0)) is not None:
            item.widget().deleteLater()

    def search(self):
        self.reset()
        for rank in range(3):
            cover = QPixmap(400, 240)
            cover.fill(QColor.fromHsv((self.searches + rank * 40) % 360, 200, 200))
            card = QLabel(self)
            card.setPixmap(cover)
            card.linkActivated.connect(self.setWindowTitle)
            self.rows.addWidget(card)
        self.searches += 1
        QTimer.singleShot(1, self.search if self.searches < 160 else QApplication.quit)


app = QApplication([])
panel = ResultsPanel()
panel.show()
QTimer.singleShot(0, panel.search)
app.exec()
print(panel.searches, "searches")
