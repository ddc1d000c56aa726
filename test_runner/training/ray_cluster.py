"""A Ray cluster on loopback, whose nodes have folders of their own and cannot open the trainer's."""

import os
import secrets
import sys
import tempfile
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class LocalCluster:
    """Its head has no CPU, and stands for the trainer's machine."""

    def __init__(self, cluster, folder):
        self._cluster = cluster
        self._folder = folder
        self.trainers_folder = folder / "trainer"
        self.trainers_folder.mkdir()
        self.folders = {}
        """Each node that is alive has its folder here."""

    def add_node(self, has_landlock=True, **options):
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        (folder / "tmp").mkdir()
        (folder / "work").mkdir()
        # Ray itself may be found only through the caller's path.
        paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
        variables = {
            "STEELENV_CACHE": str(folder / "cache"),
            "TMPDIR": str(folder / "tmp"),
            "PYTHONPATH": os.pathsep.join(paths),
            "TRAINERS_FOLDERS": os.pathsep.join([str(self.trainers_folder), os.environ["STEELENV_CACHE"]]),
            "HAS_LANDLOCK": "yes" if has_landlock else "",
        }
        with chdir(folder / "work"):
            node = _start_node(self._cluster, env_vars=variables, **options)
        self.folders[node] = folder
        return node

    def kill(self, node):
        del self.folders[node]
        self._cluster.remove_node(node, allow_graceful=False)

    def is_listed(self, node):
        """Return whether Ray takes the node to be alive, as it does for a while after a kill."""
        import ray

        return any(each["NodeID"] == node.node_id and each["Alive"] for each in ray.nodes())

    def node_that_wrote(self, name):
        """Return the node on which a script that is still running has made that file, if there is one."""
        for node, folder in self.folders.items():
            if any(name in names for _, _, names in os.walk(folder / "tmp")):
                return node
        return None


def _start_node(cluster, **options):
    start = partial(cluster.add_node, node_ip_address="127.0.0.1", **options)
    try:
        return start()
    except Exception as error:  # Ray gives a node only seconds to start, which a busy machine may miss.
        if "timed out during startup" not in str(error):
            raise
        return start()


@contextmanager
def local_cluster():
    """Yield a cluster that this process has joined. Nothing in it reaches beyond this machine."""
    # A socket's path may have only 107 bytes, which pytest's own folders pass.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(dir="/tmp") as folder:
        # Ray reads this as it is imported. Otherwise it finds its address by a route to a public DNS server.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # Otherwise it writes one in the user's home.
        patch.setenv("RAY_TMPDIR", folder)
        import ray
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
        # Even with no dashboard and no usage stats, this server asks three clouds' metadata addresses which
        # cloud it is on, and tells Ray's makers that the stats are off. No job needs the server.
        patch.setattr(node.Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster()
        try:
            _start_node(cluster, num_cpus=0, include_dashboard=False, no_monitor=True)
            hook = "test_runner.training.ray_cluster.set_up_worker"
            ray.init(address=cluster.address, runtime_env={"worker_process_setup_hook": hook})
            yield LocalCluster(cluster, Path(folder))
        finally:
            ray.shutdown()
            cluster.shutdown()


def set_up_worker():
    """Make one of Ray's workers behave as it would on its own machine."""
    trainers_folders = tuple(os.environ["TRAINERS_FOLDERS"].split(os.pathsep))

    def hide(event, arguments):
        if event in ("open", "os.scandir", "os.listdir") and str(arguments[0]).startswith(trainers_folders):
            raise FileNotFoundError(f"{arguments[0]} is on another machine")

    sys.addaudithook(hide)
    if not os.environ["HAS_LANDLOCK"]:
        from steelenv.sandbox.client import Sandbox
        from steelenv.sandbox.isolation import ConfinementError

        def refuse(_):
            raise ConfinementError("This kernel has no Landlock.", weaker=("process",))

        Sandbox._probe = refuse
