"""Known numbers of calls: in the main thread, in another, and in children by fork and by spawn."""

import json
import multiprocessing
import threading
import time


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def items():
    yield 1
    yield 2


def fail():
    raise KeyError


def größe(item):
    return item


def nap():
    time.sleep(0.02)


def work():
    fib(10)
    sum(items())
    sorted([3, 1, 2], key=größe)
    try:
        fail()
    except KeyError:
        nap()


if __name__ == "__main__":
    work()
    for worker in (threading.Thread(target=work),
                   *(multiprocessing.get_context(how).Process(target=work) for how in ("fork", "spawn"))):
        worker.start()
        worker.join()
    print(json.dumps("done"))
