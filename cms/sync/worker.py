"""One worker process: groups of cursors in on stdin, pieces out on stdout."""

import gc
import os
import pickle
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    from cms.sync.tail import read_piece

    gc.disable()  # parsing makes millions of objects; the few cycles are collected below
    gc.freeze()
    if sys.platform != "win32":
        os.nice(10)  # the writer is the bottleneck, so it goes first
    try:
        while True:
            group, exclude = pickle.load(sys.stdin.buffer)
            answer = pickle.dumps([read_piece(cursor, exclude) for cursor in group])
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
            sys.stdout.buffer.flush()
            gc.collect(0)
    except (EOFError, BrokenPipeError):
        os._exit(0)  # the parent is done, or gone


if __name__ == "__main__":
    main()
