#!/usr/bin/env python3
"""timem-report on a long log, on a job of many ranks, and on files that it must refuse."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

RANKS_PER_NODE = 100
COMPILER = "gcc -DHAVE_CONFIG_H -I. -I../src -std=gnu11 -Wall -Wextra -Wshadow -g -O2 -MD -MP -c".split()
MIB = 1 << 20


def report(build: Path, title: str, status: int, *arguments: str | Path) -> bool:
    """Prints what timem-report took, as timem measures it. True if it ended with `status`."""
    with tempfile.NamedTemporaryFile("r") as cost:
        timem = [str(build / "timem"), "-q", "-o", cost.name, "-f", "%e %{cpu} %M"]
        command = [*timem, str(build / "timem-report"), *map(str, arguments)]
        result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        wall, cpu, kib = cost.read().split()
    print(f"{title:16} {wall:>6} s, {float(cpu):6.2f} s of CPU, {int(kib) / 1024:6.0f} MiB", flush=True)
    if result.returncode != status:
        print(f"status {result.returncode}: {result.stderr}", file=sys.stderr)
    return result.returncode == status


def real_record(program: Path, scratch: Path) -> Any:
    subprocess.run([program, "-qa", "--json", scratch / program.name, "sleep", "0.1"], check=True)
    return json.loads((scratch / program.name).read_text())


def long_log(build: Path, scratch: Path, count: int) -> bool:
    record, log = real_record(build / "timem", scratch), scratch / "log"
    with log.open("w") as out:
        for number in range(count):
            record["command"] = [*COMPILER, "-o", f"src/file{number}.o", f"../src/file{number}.c"]
            record["metrics"]["wall_s"] = round(random.expovariate(1), 6)
            print(json.dumps(record, separators=(",", ":")), file=out)
    print(f"{count} records, {log.stat().st_size / MIB:.0f} MiB")
    return all([
        report(build, "  table", 0, log),
        report(build, "  table of all", 0, "--top", "0", log),
        report(build, "  page", 0, "--html", "-", log),
        *(report(build, f"  {output}", 0, output, "-", log) for output in ["--csv", "--json", "--trace"]),
        report(build, "  --compare", 0, "--compare", log, log),
    ])


def wide_job(build: Path, scratch: Path, size: int) -> bool:
    record, job = real_record(build / "timem-mpi", scratch), scratch / "job.json"
    record["size"] = size
    record["ranks"] = [{**record["ranks"][0], "rank": rank, "host": f"node{rank // RANKS_PER_NODE}"} for rank in range(size)]
    job.write_text(json.dumps(record))
    print(f"{size} ranks, {job.stat().st_size / MIB:.0f} MiB")
    return report(build, "  report", 0, job)


def long_series(build: Path, scratch: Path, count: int) -> bool:
    path = scratch / "series.json"
    subprocess.run([build / "timem", "-q", "--repeat", "2", "--json", path, "true"], check=True)
    record = json.loads(path.read_text())
    record["runs"] *= count // 2
    record["repeat"].update(planned=count, counted=count)
    path.write_text(json.dumps(record, separators=(",", ":")))
    print(f"a series of {count} runs, {path.stat().st_size / MIB:.0f} MiB")
    return report(build, "  report", 0, path)


def refusals(build: Path, scratch: Path) -> bool:
    print("refusals")
    met = True
    for title, start, filling, count in [
        ("nesting", '{"a":', "[", MIB), ("values", '{"a":[', "0,", 20 * MIB), ("size", '{"a":"', "a", 600 * MIB),
    ]:
        (scratch / "bad").write_text(start + filling * count)
        met &= report(build, f"  {title}", 125, scratch / "bad")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the directory of the built programs")
    parser.add_argument("--count", type=int, default=100_000, help="records in the log, and ranks in the job")
    options = parser.parse_args()
    build = options.build.resolve()
    random.seed(1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        met = [*(case(build, scratch, options.count) for case in (long_log, wide_job, long_series)), refusals(build, scratch)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
