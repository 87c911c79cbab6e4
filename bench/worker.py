"""The part of the harness that imports workloads. Each call is a process of its own.

A child's peak memory starts at its parent's, so run.py must import no library.
"""

import json
import sys

from workload import Size, Stopwatch, discover_workloads


def handle_request(size: Size, name: str | None, peer: str | None) -> object:
    """List the workloads, or prepare one, or run one of its peers."""
    workloads = discover_workloads()
    if name is None:
        return list(workloads)
    workload = workloads[name]
    job = workload.prepare(size)
    if peer is None:
        return {
            "config": job.config,
            "metric": workload.metric,
            "target": workload.target,
            "cache": workload.cache,
            "peers": list(workload.peers),
        }
    watch = Stopwatch()
    quality = workload.peers[peer](job, watch)
    return {"seconds": watch.seconds, "quality": float(quality)}


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    reply = handle_request(Size(**request["size"]), request["name"], request["peer"])
    print("\n" + json.dumps(reply))
