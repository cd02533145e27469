import signal


def load(step):
    if step % 8 == 7:
        signal.raise_signal(signal.SIGUSR2)
    return b"x" * (200_000 + step)


def main():
    return len([load(step) for step in range(32)])  # holder: <unnamed>:list


main()
