"""Two Ray nodes on loopback. Prints the address; a line on stdin kills the second node."""

import sys
from pathlib import Path

from ray.cluster_utils import Cluster

# Without this file, Ray asks the clouds' metadata services where it runs, even with its usage
# statistics off. It looks in the home folder, which the test makes the one given here.
Path(sys.argv[1], "ray_bootstrap_config.yaml").write_text("max_workers: 1\n", encoding="utf-8")

NODE = {
    "node_ip_address": "127.0.0.1",
    "num_cpus": 1,
    "num_gpus": 0,
    "resources": {"TPU": 0},
    "object_store_memory": 80 * 2**20,
    "include_log_monitor": False,
}
cluster = Cluster()
try:
    cluster.add_node(**NODE, include_dashboard=False, no_monitor=True)
    second = cluster.add_node(**NODE)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        print("lost", flush=True)
finally:
    cluster.shutdown()
