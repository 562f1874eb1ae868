"""60, 30 and 10% of the CPU time in three functions with one bytecode, in threads and in children."""

import multiprocessing
import threading
import time


def sixty(end):
    while time.thread_time() < end:
        for _ in range(5000):
            pass


def thirty(end):
    while time.thread_time() < end:
        for _ in range(5000):
            pass


def ten(end):
    while time.thread_time() < end:
        for _ in range(5000):
            pass


PARTS = {sixty: 0.15, thirty: 0.075, ten: 0.025}


def in_thread(*parts):
    for part in parts:
        part(time.thread_time() + PARTS[part])


def in_fork():
    for part, seconds in PARTS.items():
        part(time.thread_time() + seconds)


def in_spawn():
    for part, seconds in PARTS.items():
        part(time.thread_time() + seconds)


def wait_for(*workers):
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


if __name__ == "__main__":
    wait_for(threading.Thread(target=in_thread, args=[sixty]), threading.Thread(target=in_thread, args=[thirty, ten]))
    wait_for(multiprocessing.get_context("fork").Process(target=in_fork))
    wait_for(multiprocessing.get_context("spawn").Process(target=in_spawn))
