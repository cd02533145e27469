import weakref


def on_collect(target, action):
    finalizer = weakref.finalize(target, action)
    finalizer.atexit = False
    return finalizer
