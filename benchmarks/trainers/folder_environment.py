"""A Harbor environment in which a folder stands for each container. It confines no agent."""

import asyncio
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import yaml
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

MAIN = "main"
_CONTAINERS_PATH = re.compile(r"(?<![\w/.])/(?=(app|handed-in|logs|sidecar|solution|tests)\b)")
_LOOPBACK = "127.0.0.1"


class Container:
    """It follows a Dockerfile's WORKDIR, COPY, ENV and CMD, and leaves out its FROM and RUN.

    A server listens on loopback, at `port`, wherever the Dockerfile has it listen.
    """

    def __init__(self, context: Path, port: int) -> None:
        self.root = self.workdir = Path(tempfile.mkdtemp())
        self.variables = dict(os.environ)
        self.server: subprocess.Popen[bytes] | None = None
        for name in ("agent", "artifacts", "verifier"):
            (self.root / "logs" / name).mkdir(parents=True)
        for line in (context / "Dockerfile").read_text().splitlines():
            match line.split():
                case ["WORKDIR", path]:
                    self.workdir = self.inside(path)
                    self.workdir.mkdir()
                case ["COPY", *sources, path]:
                    target = self.inside(path) if path.startswith("/") else self.workdir / path
                    for source in sources:
                        _copy(context / source, target if source.endswith("/") else target / source)
                case ["ENV", setting]:
                    name, value = setting.split("=")
                    self.variables[name] = re.sub(r"//\w+:\d+", f"//{_LOOPBACK}:{port}", value)
                case ["CMD", *_]:
                    command = [self._moved(word) for word in json.loads(line.removeprefix("CMD"))]
                    command[command.index("--host") + 1] = _LOOPBACK
                    command[command.index("--port") + 1] = str(port)
                    self.server = subprocess.Popen(command, cwd=self.workdir, env=self.variables)

    def inside(self, path: str) -> Path:
        return self.root / str(path).lstrip("/")

    async def run(self, command: str, variables: dict[str, str]) -> ExecResult:
        if self.server and self.server.poll() is not None:
            return ExecResult(stderr="the container is not running", return_code=1)
        process = await asyncio.create_subprocess_exec(
            *("sh", "-c", self._moved(command)),
            cwd=self.workdir,
            env=self.variables | variables,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        try:
            out, err = await process.communicate()
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
        return ExecResult(stdout=out.decode(), stderr=err.decode(), return_code=process.returncode)

    def stop(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()

    def _moved(self, text: str) -> str:
        return _CONTAINERS_PATH.sub(f"{self.root}/", text)


class FolderEnvironment(BaseEnvironment):
    """It has a `Container` for the agent, and one for each service of a Compose file."""

    @staticmethod
    def type() -> str:
        return "folder"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(docker_compose=True)

    def _validate_definition(self) -> None:
        assert (self.environment_dir / "Dockerfile").is_file()

    async def start(self, force_build: bool) -> None:
        contexts = {MAIN: "."}
        compose = self.environment_dir / "docker-compose.yaml"
        if compose.exists():
            services = yaml.safe_load(compose.read_text())["services"]
            contexts |= {name: service["build"]["context"] for name, service in services.items()}
        port = _free_port()
        self.containers = {
            name: Container(self.environment_dir / context, port) for name, context in contexts.items()
        }

    async def stop(self, delete: bool) -> None:
        for container in self.containers.values():
            container.stop()
            shutil.rmtree(container.root, ignore_errors=True)

    async def stop_service(self, service: str) -> None:
        self.containers[service].stop()

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        _copy(Path(source_path), self.containers[MAIN].inside(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        _copy(Path(source_dir), self.containers[MAIN].inside(target_dir))

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        _copy(self.containers[MAIN].inside(source_path), Path(target_path))

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        _copy(self.containers[MAIN].inside(source_dir), Path(target_dir))

    async def service_download_dir(
        self, source_dir: str, target_dir: Path | str, *, service: str | None = None
    ) -> None:
        _copy(self.containers[service or MAIN].inside(source_dir), Path(target_dir))

    async def exec(self, command: str, env: dict[str, str] | None = None, **_: object) -> ExecResult:
        return await self.containers[MAIN].run(command, self._merge_env(env) or {})

    async def service_exec(self, command: str, *, service: str | None = None, **_: object) -> ExecResult:
        return await self.containers[service or MAIN].run(command, {})


class FaultyEnvironment(FolderEnvironment):
    """It fails as a provider might, once the agent is done, in a task whose name asks for that."""

    async def stop_service(self, service: str) -> None:
        await super().stop_service(service)
        if "crashed" in self.environment_name:
            self.containers["sidecar"].stop()

    async def service_download_dir(
        self, source_dir: str, target_dir: Path | str, *, service: str | None = None
    ) -> None:
        if "lost" in self.environment_name:
            raise RuntimeError("the copy failed")
        await super().service_download_dir(source_dir, target_dir, service=service)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_LOOPBACK, 0))
        return probe.getsockname()[1]


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)
