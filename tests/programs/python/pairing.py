"""pairing.py SECONDS BYTES [thread]: short functions in turn, each with a native leaf of its own."""

import random
import sys
import threading
import time
import zlib

noise = random.Random(1)
DATA = bytes(noise.choices(b"abcdefgh", k=int(sys.argv[2])))
MORE = DATA * 30
PACKER = zlib.compressobj()


def pack():
    PACKER.compress(DATA)
    PACKER.flush(zlib.Z_FULL_FLUSH)


def check():
    zlib.adler32(MORE)


def key(item):
    return zlib.crc32(MORE)


def count():
    for _ in range(len(DATA) // 2):
        pass


def first():
    pack()


def second():
    count()
    check()


def third():
    sorted([1, 2], key=key)


def main():
    end = time.thread_time() + float(sys.argv[1])
    while time.thread_time() < end:
        for _ in range(10):
            first()
            second()
            third()


if sys.argv[3:]:
    threading.Thread(target=main).start()
else:
    main()
