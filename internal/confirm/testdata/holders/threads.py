import queue, signal, threading

NEVER = threading.Event()
STARTED = threading.Semaphore(0)


def renew(number):
    token = b"x" * (200_000 + number)
    STARTED.release()
    NEVER.wait()
    return token


class Watch(threading.Thread):
    def run(self):
        seen = b"x" * (200_000 + threading.active_count())
        STARTED.release()
        NEVER.wait()
        return seen


def serve(jobs):
    done = []
    while True:
        done.append(b"x" * (200_000 + jobs.get()))  # holder: serve():done
        STARTED.release()


def main():
    jobs = queue.Queue()
    for _ in range(2):
        threading.Thread(target=serve, args=(jobs,), daemon=True).start()
    for step in range(32):
        threading.Thread(target=renew, args=(step,), daemon=True).start()  # holder: renew():token
        Watch(daemon=True).start()  # holder: run():seen
        jobs.put(step)
        for _ in range(3):
            STARTED.acquire()
        if step % 8 == 7:
            signal.raise_signal(signal.SIGUSR2)


main()
