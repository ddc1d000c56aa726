"""Whatever is damaged in the cache is made again, so it changes no key, picture or grade."""

import subprocess
import sys
import zipfile

import pytest

from steelenv import Episode, load_tasks
from steelenv.families.modelling.folders import FIXTURES
from steelenv.families.modelling.frozen import frozen_sources
from steelenv.jobs import seeded
from steelenv.jobs.cache import cached_files
from steelenv.registry import find_task
from steelenv.runner.agents.scripted import ScriptedAgent, follow

DAMAGES = {
    "deleted": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STEELENV_CACHE", str(folder := tmp_path / "cache"))
    return folder


@pytest.mark.quick
@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", ["a", "b", "sums"])
def test_files_are_made_once_and_again_after_any_damage(name, damage, tmp_path):
    made = []

    def make():
        made.append(True)
        return {"a": b"first", "b": b"second"}

    cached_files(tmp_path / "sums", make)
    cached_files(tmp_path / "sums", make)
    DAMAGES[damage](tmp_path / name)
    cached_files(tmp_path / "sums", make)
    assert len(made) == 2
    assert (tmp_path / "a").read_bytes() == b"first"
    assert (tmp_path / "b").read_bytes() == b"second"


@pytest.mark.slow
def test_an_assemblys_oracle_is_solved_after_its_files_are_damaged(cache, sandbox):
    task = find_task("J60005-B127-A1")
    for name, damage in ((None, None), ("p218.step", "cut short"), ("files.brep", "zeroed")):
        if name:
            DAMAGES[damage](next(cache.glob(f"assemblies/*/{name}")))
        with Episode(task) as episode:
            follow(ScriptedAgent("oracle").script(task, sandbox), episode)
        assert episode.verdict.solved, name


@pytest.mark.slow
def test_a_sheet_with_a_zeroed_block_gives_the_same_picture(cache, monkeypatch):
    monkeypatch.setattr(seeded, "_sheet_cache", lambda: cache)
    (source,) = (source for source in frozen_sources() if source.id == "J97355-w55-L3")
    task = source.task()
    before = Episode(task).call("read_pdf_page").images
    path = source.job.drawing(source.brief.document)
    whole = path.read_bytes()
    middle = whole.index(b"stream") + 200
    path.write_bytes(whole[:middle] + bytes(4096) + whole[middle + 4096 :])
    assert Episode(task).call("read_pdf_page").images == before != ()


def test_a_key_that_is_edited_in_the_cache_is_unpacked_again(cache, tmp_path):
    with zipfile.ZipFile(job := tmp_path / "job.zip", "w") as archive:
        archive.write(FIXTURES / "p2.nc1", "p2.nc1")
    (task,) = load_tasks(tier="L1", project=job)
    (unpacked,) = cache.glob("zips/**/*.nc1")
    unpacked.write_bytes(unpacked.read_bytes().replace(b"20.64", b"22.64"))
    assert unpacked.read_bytes() != (FIXTURES / "p2.nc1").read_bytes()

    script = f"import steelenv; print(steelenv.load_tasks(project={str(job)!r})[0].pieces)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(task.pieces)
