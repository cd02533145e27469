# outcome: forever
import weakref
from .base import Model
def model_for(table):
    class Row(Model):  # leak
        name = table
    return Row


def scenario():
    obj = model_for("users")
    return weakref.ref(obj)
