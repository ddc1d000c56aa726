"""A Harbor environment in which a folder stands for the container. It confines no agent."""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

_CONTAINERS_PATH = re.compile(r"(?<![\w/.])/(?=(app|logs|solution|tests)\b)")


class FolderEnvironment(BaseEnvironment):
    """It follows a Dockerfile's COPY and WORKDIR, and leaves out its FROM and RUN."""

    @staticmethod
    def type() -> str:
        return "folder"

    def _validate_definition(self) -> None:
        assert (self.environment_dir / "Dockerfile").is_file()

    async def start(self, force_build: bool) -> None:
        self.root = self.workdir = Path(tempfile.mkdtemp())
        for name in ("agent", "artifacts", "verifier"):
            (self.root / "logs" / name).mkdir(parents=True)
        for line in (self.environment_dir / "Dockerfile").read_text().splitlines():
            match line.split():
                case ["WORKDIR", path]:
                    self.workdir = self._inside(path)
                    self.workdir.mkdir()
                case ["COPY", *sources, path]:
                    target = self._inside(path) if path.startswith("/") else self.workdir / path
                    for source in sources:
                        _copy(
                            self.environment_dir / source, target if source.endswith("/") else target / source
                        )

    async def stop(self, delete: bool) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        _copy(Path(source_path), self._inside(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        _copy(Path(source_dir), self._inside(target_dir))

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        _copy(self._inside(source_path), Path(target_path))

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        _copy(self._inside(source_dir), Path(target_dir))

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        process = await asyncio.create_subprocess_exec(
            *("bash", "-c", _CONTAINERS_PATH.sub(f"{self.root}/", command)),
            cwd=self.workdir,
            env=os.environ | (self._merge_env(env) or {}),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        out, err = await process.communicate()
        return ExecResult(stdout=out.decode(), stderr=err.decode(), return_code=process.returncode)

    def _inside(self, path: str) -> Path:
        return self.root / str(path).lstrip("/")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)
