"""Times assay against the fastest libraries. See README.md."""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from statistics import median

from measure import RunError, Sample, call_worker, run_assay, run_peer, write_config
from workload import BENCH, WORK, Size

ASSAY = "assay"
HEADER = """\
| Workload | Program | Time (s) | Peak memory (MB) | Quality | Ratio | Target |
| --- | --- | ---: | ---: | --- | ---: | --- |"""


@dataclass(frozen=True)
class Result:
    """Every run of one workload, by program."""

    workload: str
    metric: str
    target: float
    samples: dict[str, list[Sample]]

    def get_median_seconds(self, program: str) -> float:
        """Return a program's median time."""
        return median(s.seconds for s in self.samples[program])

    def compute_ratio(self) -> float | None:
        """Return how many times as fast as the fastest peer assay is, if both ran."""
        peers = [self.get_median_seconds(p) for p in self.samples if p != ASSAY]
        return (
            min(peers) / self.get_median_seconds(ASSAY) if peers and ASSAY in self.samples else None
        )

    def format_markdown(self) -> str:
        """Return a table row for each program."""
        lines = []
        for program, samples in self.samples.items():
            verdict = ["", ""]
            if program == ASSAY and (ratio := self.compute_ratio()) is not None:
                met = "met" if ratio >= self.target else "**missed**"
                verdict = [f"{ratio:.2f}x", f"{self.target:g}x, {met}"]
            cells = [
                self.workload,
                program,
                f"{self.get_median_seconds(program):.3f}",
                f"{max(s.peak_bytes for s in samples) / 1e6:.0f}",
                f"{self.metric.rpartition('.')[2]} {median(s.quality for s in samples):.7g}",
                *verdict,
            ]
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)


def compare_programs(name: str, size: Size, args: argparse.Namespace) -> Result:
    """Run the programs in turn, so that a drift in the machine's speed hits all alike."""
    spec, _ = call_worker(size, name)
    config = write_config(name, spec["config"])
    programs = [p for p in [ASSAY, *spec["peers"]] if not args.only or p in args.only]
    samples: dict[str, list[Sample]] = {p: [] for p in programs}
    for repeat in range(args.repeats):
        for program in programs:
            if program == ASSAY:
                sample = run_assay(args.assay, config, spec["metric"], spec["cache"])
            else:
                sample = run_peer(size, name, program)
            samples[program].append(sample)
            print(f"{name} {repeat + 1}: {program} {sample.seconds:.3f} s", file=sys.stderr)
    return Result(name, spec["metric"], spec["target"], samples)


def build_assay() -> str:
    """Build assay from this checkout."""
    binary = str(WORK / "assay")
    subprocess.run(["go", "build", "-o", binary, "./cmd/assay"], cwd=BENCH.parent, check=True)
    return binary


def save_samples(results: list[Result], size: Size) -> None:
    """Keep every sample, with what is needed to make sense of it."""
    record = {
        "platform": platform.platform(),
        "cpus": os.cpu_count(),
        "godebug": os.environ.get("GODEBUG", ""),
        "size": asdict(size),
        "results": [asdict(r) | {"ratio": r.compute_ratio()} for r in results],
    }
    path = WORK / time.strftime("results-%Y%m%d-%H%M%S.json")
    path.write_text(json.dumps(record, indent=1), encoding="utf-8")
    print(f"Samples: {path}", file=sys.stderr)


def main() -> int:
    """Return 1 if a program failed. A missed target is a finding, not a failure."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="default: all")
    add("--scale", type=float, default=1.0, help="multiplies the number of rows")
    add("--columns", type=int, metavar="N", help="replaces the number of features")
    add("--repeats", type=int, default=3, help="runs of each program (default: 3)")
    add("--assay", metavar="BINARY", help="default: build this checkout")
    add("--only", action="append", metavar="PROGRAM", help="assay or a peer; may be repeated")
    args = parser.parse_args()
    if args.scale <= 0 or args.repeats < 1 or (args.columns is not None and args.columns < 1):
        parser.error("--scale, --columns and --repeats must be above 0")

    WORK.mkdir(exist_ok=True)
    size = Size(args.scale, args.columns)
    known, _ = call_worker(size)
    if unknown := [name for name in args.workloads if name not in known]:
        parser.error(f"no workload {', '.join(unknown)}; the choices are {', '.join(known)}")
    if not args.assay and (not args.only or ASSAY in args.only):
        args.assay = build_assay()

    results, failed = [], False
    for name in args.workloads or known:
        try:
            results.append(compare_programs(name, size, args))
        except (RunError, OSError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
    print(HEADER, *(r.format_markdown() for r in results), sep="\n")
    save_samples(results, size)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
