"""A trial job. If it answers, the kernel confined it, and left it a scratch folder that works."""

from pathlib import Path


def unreadable(paths: list[str]) -> list[str]:
    """Return those of the files that the job cannot read."""
    Path("trial").write_bytes(b"1")
    Path("trial").rename("renamed").unlink()
    unread = []
    for path in paths:
        try:
            Path(path).open("rb").close()
        except PermissionError:
            unread.append(path)
    return unread
