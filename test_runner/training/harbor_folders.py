"""Takes Harbor's steps in an exported task's own folder, which stands for the root of each container."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from steelenv.training.harbor.verifier import verify


def run_script(*command, **variables):
    variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def moved(text, root):
    """Return a command with its container's paths moved into the folder."""
    return re.sub(r"(?<!\S)/(?=app|handed-in|sidecar)", f"{root}/", text)


def collect(root):
    [hook] = tomllib.loads((root / "task.toml").read_text())["verifier"]["collect"]
    subprocess.run(["sh", "-c", moved(hook["command"], root)], check=True)


def verified(root):
    verify(root / "tests" / "key.json", root / "handed-in", root / "logs" / "verifier")
    return float((root / "logs" / "verifier" / "reward.txt").read_text())


def reward_in(root):
    collect(root)
    return verified(root)
