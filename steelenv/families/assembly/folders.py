"""Makes tasks of a user's own files: a folder's STEP assemblies, or one file that is named as a key."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from steelenv.cad.answers import STEP_SUFFIXES
from steelenv.contract.answers import require_file
from steelenv.contract.task_folders import read_files
from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.families.assembly.contacts.verdict import Rules
from steelenv.families.assembly.keys import KEY, REFERENCE, AssemblyKey
from steelenv.families.assembly.tiers import FAMILY, USERS_OWN, VERSION
from steelenv.jobs.intake.products import Product
from steelenv.jobs.project import Project


def project_tasks(project: Project) -> list[Task]:
    """Return a task for each of the user's assemblies that has instructions."""
    return [
        _own_task(
            f"{project.name}-{product.label}-{USERS_OWN.name}",
            make_key=partial(_key_of_product, product),
            make_given=partial(_drawing_of_product, product),
            paths={REFERENCE: Path(product.step.display_name), DRAWING: Path(product.pdf.display_name)},
        )
        for product in project.products
    ]


def task_of_file(path: Path) -> Task | None:
    """Return the task of a STEP file or of a saved key. It has a key, but no drawing."""
    if path.suffix.lower() in STEP_SUFFIXES:
        return _own_task(path.stem, partial(_key_of_step, require_file(path)), dict, {REFERENCE: path})
    if path.name != KEY:
        return None
    reference = path.with_name(REFERENCE)
    found = [require_file(path)]
    if reference.is_file() and not reference.is_symlink():
        found.append(reference)
    return _own_task(path.stem, partial(read_files, found), dict, {KEY: path, REFERENCE: reference})


def _own_task(
    task_id: str, make_key: Callable[[], Files], make_given: Callable[[], Files], paths: dict[str, Path]
) -> Task:
    return Task(
        id=task_id,
        family=FAMILY,
        tier=USERS_OWN.name,
        kind="own",
        split="test",
        version=VERSION,
        make_key=make_key,
        make_given=make_given,
        paths=paths,
    )


def _key_of_step(path: Path) -> Files:
    return AssemblyKey(rules=Rules(), reference=path.read_bytes()).as_files()


def _key_of_product(product: Product) -> Files:
    return _key_of_step(product.reference)


def _drawing_of_product(product: Product) -> Files:
    return {DRAWING: product.instructions.read_bytes()}
