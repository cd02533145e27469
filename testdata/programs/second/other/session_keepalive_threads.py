# holder: Session|_active|catalogue
"""Queue consumer that reports on the schema of each tenant."""
import threading

RENEW_SECONDS = 300


class Session:
    """A connection to the warehouse that renews its own token."""

    def __init__(self, tenant):
        self.tenant = tenant
        self.catalogue = f"{tenant}.public.orders\n" * 50_000
        self.renewals = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keepalive, daemon=True)  # leak
        self._thread.start()  # leak

    def _keepalive(self):
        while not self._closed.wait(RENEW_SECONDS):
            self.renewals += 1

    def table_count(self):
        return self.catalogue.count("\n")

    def close(self):
        self._closed.set()
        self._thread.join()

    def __del__(self):
        self._closed.set()


def handle(event):
    session = Session(event["tenant"])  # leak
    return {"tenant": session.tenant, "tables": session.table_count()}


if __name__ == "__main__":
    for n in range(120):
        print(handle({"tenant": f"tenant{n % 7}"}))
