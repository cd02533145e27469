# outcome: freed
"""A descriptor keeps each instance's number under a weak key."""

import weakref


class Percentage:
    def __init__(self):
        self._values = weakref.WeakKeyDictionary()

    def __get__(self, instance, owner):
        return self._values.get(instance, 0)

    def __set__(self, instance, value):
        self._values[instance] = min(100, value)


class Exam:
    grade = Percentage()


def scenario():
    exam = Exam()
    exam.grade = 120
    assert exam.grade == 100
    return weakref.ref(exam)
