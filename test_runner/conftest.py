import shutil

import pytest

from steelenv.families.modelling.tasks import OWN_JOB
from test_verifier.nc1_text import PLATE, nc1


@pytest.fixture
def job(tmp_path):
    """A user's folder: two sound files with one mark, an unsupported one, a damaged one and a stranger."""
    folder = tmp_path / "My Job"
    (folder / "rev B").mkdir(parents=True)
    shutil.copy(OWN_JOB / "p1.nc1", folder / "p1.nc1")
    (folder / "rev B" / "p1 (new).NC1").write_text(nc1(PLATE, "BO\n  v 50 30 18"))
    (folder / "pipe.nc").write_text(nc1(("RO60", "RO", *PLATE[2:])))
    (folder / "cut [1].nc1").write_text(nc1(PLATE).removesuffix("EN\n"))
    (folder / "notes.txt").write_text("not a piece")
    (folder / "._p1.nc1").write_bytes(b"\0\5\x16\7")
    return folder
