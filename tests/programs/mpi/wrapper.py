"""Stands in for timem-mpi's side of abi/finalize.h, and writes what it saw to seen.RANK.json.

Usage: wrapper.py TIMEM RANK:BEHAVIOUR PROGRAM [ARGUMENT...]
"""

import json
import os
import socket
import struct
import subprocess
import sys
import threading

timem, fault, *program = sys.argv[1:]
rank = int(os.environ.get("OMPI_COMM_WORLD_RANK") or os.environ["PMI_RANK"])
behaviour = fault.split(":")[1] if fault.startswith(f"{rank}:") else "normal"
seen = {"records": [], "success": False}


def record_of(number):
    """Those of odd ranks are larger than a socket's buffer, and than any MPI sends eagerly."""
    return struct.pack("=I", number) * (300_000 if number % 2 else 1 + number)


def serve(listener):
    connection = listener.accept()[0]
    with connection, connection.makefile("rb") as stream:
        if behaviour == "silent":
            stream.read()
            return
        if behaviour == "oversized":
            connection.sendall(struct.pack("=Q", 1 << 40))
            return
        if behaviour == "not-reading":
            connection.shutdown(socket.SHUT_RD)
        record = b"" if behaviour == "declining" else record_of(rank)
        connection.sendall(struct.pack("=Q", len(record)) + record)
        while header := stream.read(8):
            message = stream.read(*struct.unpack("=Q", header))
            if message:
                number = struct.unpack_from("=I", message)[0]
                seen["records"].append(number if message == record_of(number) else "damaged")
            seen["success"] = not message


def main():
    if behaviour == "unwrapped":
        os.execv(program[0], program)
    name = f"timem-test-{os.urandom(8).hex()}"
    listener = socket.socket(socket.AF_UNIX)
    server = threading.Thread(target=serve, args=[listener], daemon=True)
    if behaviour != "unreachable":
        listener.bind("\0" + name)
        listener.listen()
        server.start()
    status = subprocess.call([timem, "-q", "--preload=mpi", "--json", f"record.{rank}.json", *program],
                             env={**os.environ, "TIMEM_GATHER_SOCKET": name}, close_fds=False)
    if server.is_alive():
        server.join(10)
    with open(f"seen.{rank}.json", "w") as file:
        json.dump(seen, file)
    return status


sys.exit(main())
