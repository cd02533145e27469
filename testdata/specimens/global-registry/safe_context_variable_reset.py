# outcome: freed
"""The context variable is reset with its token in finally."""

import contextvars
import weakref

_transaction = contextvars.ContextVar("transaction", default=None)


class Transaction:
    def run(self, work):
        token = _transaction.set(self)
        try:
            return work()
        finally:
            _transaction.reset(token)


def scenario():
    transaction = Transaction()
    assert transaction.run(_transaction.get) is transaction
    return weakref.ref(transaction)
