# outcome: freed
"""What the callee returns is never the exception that it raises."""
import io
import weakref


def checked(replies):
    reply = replies.pop()
    if isinstance(reply, OSError):
        raise reply  # note ULK014
    return reply


def fetch(buffer: io.BytesIO):
    reply = checked([b"ok"])
    buffer.write(reply)


def scenario():
    buffer = io.BytesIO()
    fetch(buffer)
    return weakref.ref(buffer)
