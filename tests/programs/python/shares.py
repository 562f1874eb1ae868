"""60, 30 and 10% of the CPU time in three functions with one bytecode, in threads and in children."""

import multiprocessing
import threading
import time


def sixty(steps):
    for _ in steps:
        for _ in range(5000):
            pass


def thirty(steps):
    for _ in steps:
        for _ in range(5000):
            pass


def ten(steps):
    for _ in steps:
        for _ in range(5000):
            pass


PARTS = {sixty: 0.15, thirty: 0.075, ten: 0.025}


def steps_for(seconds):
    """A virtual machine that is held up charges the gap to the running thread, so no step counts for more than 1 ms."""
    while seconds > 0:
        start = time.thread_time()
        yield
        seconds -= min(time.thread_time() - start, 0.001)


def in_thread(*parts):
    for part in parts:
        part(steps_for(PARTS[part]))


def in_fork():
    for part, seconds in PARTS.items():
        part(steps_for(seconds))


def in_spawn():
    for part, seconds in PARTS.items():
        part(steps_for(seconds))


def wait_for(*workers):
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


if __name__ == "__main__":
    wait_for(threading.Thread(target=in_thread, args=[sixty]), threading.Thread(target=in_thread, args=[thirty, ten]))
    wait_for(multiprocessing.get_context("fork").Process(target=in_fork))
    wait_for(multiprocessing.get_context("spawn").Process(target=in_spawn))
