"""Every mark of the package timem."""

import asyncio
import inspect
import threading
import time

import timem


class Touchy:
    def __repr__(self):
        raise SystemExit("repr was called")


def leaf(value=None):
    return value


@timem.region("decorated")
def decorated(value, *, more=1):
    """Its text."""
    return leaf(value) + more


@timem.profile()
def profiled(other):
    with timem.region("threads"):
        timem.pause()
        other.start()
        other.join()
        timem.resume()
    return [leaf(1), leaf(2), decorated(3)]


@timem.profile(arguments=True)
def described(number, text, *rest, **named):
    leaf(number)
    leaf(number)
    leaf(Touchy())


@timem.region("generator")
def generator():
    try:
        got = yield 1
        yield got
    finally:
        print("closed")


@timem.region("async generator")
async def counter():
    for number in range(2):
        await asyncio.sleep(0)
        yield number


@timem.region("coroutine")
async def coroutine():
    total = 0
    async for number in counter():
        total += number
    return total


async def both():
    return await asyncio.gather(coroutine(), coroutine())


with timem.region("outer"):
    print(decorated(1, more=2), decorated.__name__, decorated.__doc__, inspect.signature(decorated))
    try:
        with timem.region("größe"):
            raise KeyError
    except KeyError:
        print("caught")
with timem.region("paused"):
    timem.pause()
    time.sleep(0.1)
    timem.resume()
thread = threading.Thread(target=leaf)
print(profiled(thread))
leaf()
described(7, "x" * 100, [1], flag=True)
steps = generator()
with timem.region("caller"):
    print(next(steps))
print(steps.send("sent"), steps.close())
print(asyncio.run(both()), inspect.iscoroutinefunction(coroutine), inspect.isasyncgenfunction(counter))
