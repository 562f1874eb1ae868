#!/usr/bin/env python3
"""timem-mpi under strain: many launches, many real ranks, and many more from synthetic records."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LAUNCHERS = ["mpirun.openmpi", "mpirun.mpich"]
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}
HANG_S = 120
RANKS_PER_NODE = 100
MERGE_TARGET_S = 5
MERGE_TARGET_MIB = 1024


def launch(program: Path, launcher: str, ranks: int, scratch: Path) -> bool:
    """True if the launch gave one report, of every rank, and left nothing else behind."""
    record = scratch / "record.json"
    command = [launcher, "-n", str(ranks), str(program), "--json", str(record), "true"]
    result = subprocess.run(
        command, cwd=scratch, env=ENVIRONMENT, timeout=HANG_S, stdin=subprocess.DEVNULL,
        capture_output=True, text=True,
    )
    whole = record.exists() and len(json.loads(record.read_text())["ranks"]) == ranks
    record.unlink(missing_ok=True)
    return whole and result.returncode == 0 and result.stderr.count("timem: ") == 1 and not os.listdir(scratch)


def launches(program: Path, count: int, ranks: int) -> bool:
    met = True
    for launcher in filter(shutil.which, LAUNCHERS):
        with tempfile.TemporaryDirectory() as scratch:
            start = time.monotonic()
            lost = sum(not launch(program, launcher, ranks, Path(scratch)) for _ in range(count))
        seconds = (time.monotonic() - start) / count
        print(f"{launcher}: {count} x {ranks} ranks, {seconds:.2f} s each, {lost} lost", flush=True)
        met = met and lost == 0
    return met


def write_nodes(program: Path, directory: Path, nodes: int) -> None:
    """Copies of the record that a real rank leaves, with other figures."""
    subprocess.run([str(program), "-o", os.devnull, "--gather-dir", str(directory), "sleep", "2"], check=True)
    (sample,) = directory.glob("*/*.json")
    record = json.loads(sample.read_text())
    (rank,) = record["ranks"]
    sample.unlink()
    generator = random.Random(1)
    for node in range(nodes):
        record["size"] = nodes * RANKS_PER_NODE
        record["ranks"] = [
            {
                **rank,
                "rank": node * RANKS_PER_NODE + local,
                "host": f"node{node:04}",
                "binding": {"cpus": str(local), "cores": str(local)},
                "metrics": {
                    name: round(value * generator.uniform(100, 200), 6 if isinstance(value, float) else None)
                    for name, value in rank["metrics"].items()
                },
            }
            for local in range(RANKS_PER_NODE)
        ]
        (sample.parent / f"{node}.json").write_text(json.dumps(record, separators=(",", ":")))


def merge(program: Path, nodes: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        write_nodes(program, Path(scratch), nodes)
        merged = Path(scratch) / "merged"
        command = [str(program), "--merge", scratch, "--json", str(merged), "-o", os.devnull]
        start = time.monotonic()
        _, status, usage = os.wait4(os.posix_spawn(program, command, os.environ), 0)
        seconds, mebibytes = time.monotonic() - start, usage.ru_maxrss / 1024
        ranks = merged.read_text().count('"binding"')
    met = status == 0 and seconds < MERGE_TARGET_S and mebibytes < MERGE_TARGET_MIB
    print(
        f"{nodes * RANKS_PER_NODE} ranks on {nodes} nodes: {seconds:.2f} s"
        f" ({usage.ru_utime + usage.ru_stime:.2f} s of CPU), {mebibytes:.0f} MiB{'' if met else ' MISSED'}",
        flush=True,
    )
    return met and ranks >= nodes * RANKS_PER_NODE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory")
    parser.add_argument("--launches", type=int, default=1000)
    arguments = parser.parse_args()
    program = arguments.build.resolve() / "timem-mpi"
    results = [merge(program, nodes) for nodes in (10, 100, 1000)]
    if arguments.launches > 0:
        results += [launches(program, 3, 256), launches(program, arguments.launches, 8)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
