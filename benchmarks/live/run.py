"""Two tiny real models play through llama.cpp's server. They will score about nothing: the run must be clean.

It needs `llama-server` on the PATH, and downloads the models from Hugging Face once.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from convert import convert
from reportlab.pdfgen.canvas import Canvas

from steelenv.families.modelling.folders import FIXTURES

MOST_TOKENS = 96
"""A reply is this short, since a processor is slow."""


@contextmanager
def serving(*files: object, most_tokens: int = MOST_TOKENS) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"--host 127.0.0.1 --port {port} --offline -np 1 -c 8192 -n {most_tokens}"
    settings += " --temp 0 -fa off -ctk f32 -ctv f32"
    template = Path(__file__).with_name("tools.jinja")
    command = ["llama-server", *settings.split(), "--chat-template-file", template, *files]
    with subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not is_up(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    sys.exit(f"llama-server exited with status {server.returncode}")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_up(url: str) -> bool:
    with suppress(OSError), build_opener(ProxyHandler({})).open(url):
        return True
    return False


def play(name: str, url: str, folder: Path, *flags: str) -> list[dict[str, object]]:
    """Every event of the run, which must end with no error."""
    flags += (f"--steelenv-model={name}", f"--steelenv-base-url={url}", f"--steelenv-out={name}")
    flags += ("--steelenv-budget=3", "--steelenv-concurrency=1", "--steelenv-min-pass=0", "--tb=no")
    flags += (f"--steelenv-setting=max_tokens={MOST_TOKENS}",)  # A cap of the server's alone is an error.
    subprocess.run([sys.executable, "-m", "pytest", *flags], cwd=folder, check=True)
    files = sorted(folder.glob(f"{name}/episodes/*/transcript.jsonl"))
    events = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    calls = [event["name"] for event in events if event["event"] == "call"]
    print(f"{name} made {len(calls)} calls: {', '.join(calls)}")
    assert calls, "the model made no tool call"
    return events


def drawn_job(folder: Path) -> Path:
    folder.mkdir()
    shutil.copy(FIXTURES / "p1.nc1", folder)
    sheet = Canvas(str(folder / "p1.pdf"), pagesize=(792, 612))
    sheet.rect(200, 180, 390, 260)
    sheet.setFontSize(36)
    sheet.drawString(200, 120, "p1: PL 1/4 x 4 x 6")
    sheet.save()
    return folder


def prepare(models: Path) -> None:
    """Exit unless there is a server, and convert the models unless that has been done."""
    if not shutil.which("llama-server"):
        sys.exit("llama-server is not on the PATH; conda-forge's llama.cpp package has it")
    if not all((models / name).exists() for name in ("smollm2-1.7B.gguf", "smolvlm-mmproj.gguf")):
        convert(models)


def main(models: Path) -> None:
    prepare(models)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with serving("-m", models / "smollm2-135M.gguf") as url:
            play("SmolLM2", url, folder, "--steelenv-tier=L0", "--steelenv-limit=3")
        with serving("-m", models / "smolvlm.gguf", "--mmproj", models / "smolvlm-mmproj.gguf") as url:
            events = play("SmolVLM", url, folder, f"--steelenv-project={drawn_job(folder / 'job')}")
    seen = any(shown.get("images") and then["event"] == "turn" for shown, then in pairwise(events))
    assert seen, "the model answered no picture"
    print("Both runs were clean, and SmolVLM answered a picture.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
