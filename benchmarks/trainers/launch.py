"""Runs steelenv under another trainer, which gets a virtual environment of its own, since its pins clash.

That environment is made once, and sees this one's packages behind its own.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

PACKAGES = {"verifiers": ["verifiers==0.4.0"], "verl": ["torch", "verl==0.9.1"], "harbor": ["harbor==0.26.0"]}
HARBORS_PYTHON = "python3.12"
"""Harbor needs 3.12 or later. It shares no package with steelenv, which runs only in its tasks' scripts."""
NO_TELEMETRY = {
    "HARBOR_TELEMETRY": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",  # `datasets` would otherwise report each load.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def make_environment(name: str, folder: Path) -> None:
    subprocess.run([HARBORS_PYTHON if name == "harbor" else sys.executable, "-m", "venv", folder], check=True)
    unpinned = {key: value for key, value in os.environ.items() if key != "PIP_CONSTRAINT"}
    pip = [folder / "bin" / "pip", "install", "-q", "--no-compile"]
    subprocess.run([*pip, *PACKAGES[name]], env=unpinned, check=True)
    if name != "harbor":
        ours = [path for path in sys.path if path.endswith("site-packages")]
        [packages] = folder.glob("lib/*/site-packages")
        (packages / "steelenv.pth").write_text(
            "".join(f"import site; site.addsitedir({p!r})\n" for p in ours)
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PACKAGES)
    parser.add_argument("--venv", type=Path, help="use this environment, which has the trainer already")
    options = parser.parse_args()
    folder = (options.venv or Path(".tox", f"trainer-{options.name}")).absolute()
    if not options.venv and not (folder / "ready").exists():
        make_environment(options.name, folder)
        (folder / "ready").touch()
    module = f"benchmarks.trainers.under_{options.name}"
    if options.name == "harbor":
        command = [sys.executable, "-m", module, folder / "bin" / "harbor"]
    else:
        command = [folder / "bin" / "python", "-m", module]
    return subprocess.call(command, env=os.environ | NO_TELEMETRY)


if __name__ == "__main__":
    sys.exit(main())
