import sys

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QVBoxLayout, QWidget


class Toast(QDialog):
    def __init__(self, text, parent):
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.attachment = text.encode() * 40_000
        QVBoxLayout(self).addWidget(QLabel(text))
        QTimer.singleShot(2, self.close)


class Inbox(QWidget):
    def __init__(self, expected):
        super().__init__()
        self.remaining = expected
        self.dismissed = 0
        self.poller = QTimer(self)
        self.poller.timeout.connect(self.poll)
        self.poller.start(4)

    def poll(self):
        if not self.remaining:
            QApplication.exit(0)
            return
        self.remaining -= 1
        toast = Toast(f"Message {self.remaining} arrived", self)
        toast.finished.connect(self.on_dismissed)
        toast.show()

    def on_dismissed(self, result):
        self.dismissed += 1


if __name__ == "__main__":
    app = QApplication(sys.argv)
    inbox = Inbox(200)
    inbox.show()
    app.exec()
    print(inbox.dismissed)
