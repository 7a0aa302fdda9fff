"""A Ray cluster of two nodes on the loopback. It prints its address, and runs until its input ends.

Each line of input kills the workers that are judging, and is answered with their number.
"""

# ruff: noqa: T201

import sys
from contextlib import suppress

from ray.cluster_utils import Cluster


def kill_workers():
    import psutil  # Ray brings it

    killed = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "ray::MapWorker" in " ".join(process.cmdline()):
                process.kill()
                killed += 1
    return killed


if __name__ == "__main__":
    cluster = Cluster()
    node = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 200_000_000}
    cluster.add_node(**node, include_dashboard=False, no_monitor=True, ray_client_server_port=None)
    cluster.add_node(**node)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        print(kill_workers(), flush=True)
    cluster.shutdown()
