"""Loading the 20 FORCE 2020 wells in ASSAY_DATA/force as one table."""

import os
from pathlib import Path

from workload import Job, Size, Stopwatch, Workload


def prepare(_: Size) -> Job:
    """The filter counts the few rows of high gamma ray, as a check on the values."""
    directory = Path(os.environ.get("ASSAY_DATA", "."), "force").resolve()
    if not any(directory.glob("*.las")):
        raise FileNotFoundError(f"put the FORCE 2020 LAS files in {directory} (ASSAY_DATA/force)")
    config = f"""stages:
  data:  {{use: load, path: '{directory}/*.las', source: well}}
  check: {{use: filter, where: GR > 200}}
"""
    return Job(config, directory)


def read_header(path: Path) -> tuple[list[str], int]:
    """Return a LAS file's curve names, and the number of lines before its data."""
    names, section = [], ""
    with path.open(encoding="utf-8") as lines:
        for line_count, line in enumerate(lines, 1):
            if line.startswith("~"):
                section = line[1]
            elif section == "C" and not line.startswith("#"):
                names.append(line.split(".")[0].strip())
            if section == "A":
                return names, line_count
    raise ValueError(f"{path} has no ~A section")


def pandas(job: Job, watch: Stopwatch) -> float:
    """Only the data sections are timed: not the headers, the nulls or the stacking."""
    import pandas as pd

    headers = {path: read_header(path) for path in sorted(job.data.glob("*.las"))}
    with watch:
        wells = [
            pd.read_csv(path, sep=r"\s+", names=names, skiprows=line_count)
            for path, (names, line_count) in headers.items()
        ]
    return float(sum((well.GR > 200).sum() for well in wells))


WELLS = Workload("wells", prepare, "check.rows", target=3, peers={"pandas": pandas})
