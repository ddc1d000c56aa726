"""Pairs each of a user's assemblies, from a STEP file or an IFC model, with the PDF of its instructions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from steelenv.errors import InputError, UnsupportedFileError
from steelenv.jobs.intake.ledger import JobFile, Ledger
from steelenv.jobs.intake.marks import safe_name
from steelenv.jobs.intake.pages import check_pdf
from steelenv.jobs.solids import ModelAssembly


@dataclass(frozen=True)
class Product:
    """A product is a user's own assembly, as a STEP file, with its instructions."""

    label: str
    step: JobFile
    pdf: JobFile

    @property
    def reference(self) -> Path:
        return self.step.checked_path()

    @property
    def instructions(self) -> Path:
        return self.pdf.checked_path()


def pair_steps(steps: Sequence[JobFile], pdfs: Sequence[JobFile], ledger: Ledger) -> list[Product]:
    """Return each STEP assembly that has a readable PDF beside it."""
    pdfs_by_folder, steps_by_folder = _by_folder(pdfs), _by_folder(steps)
    products = []
    for step in steps:
        beside = pdfs_by_folder[step.name.parent]
        candidates = [pdf for pdf in beside if pdf.name.stem.casefold() == step.name.stem.casefold()]
        if not candidates and len(steps_by_folder[step.name.parent]) == 1:
            candidates = beside
        if len(candidates) != 1:
            ledger.note(step, f"not used: it has no instructions; put {step.name.stem}.pdf beside it")
        elif _is_readable(candidates[0], ledger):
            products.append(Product(label=step.name.stem, step=step, pdf=candidates[0]))
        else:
            ledger.note(step, "not used: its instructions cannot be read")
    return products


def pair_models(
    assemblies: Mapping[JobFile, Sequence[ModelAssembly]], pdfs: Sequence[JobFile], ledger: Ledger
) -> list[Product]:
    """Return each assembly of the IFC models, with the one PDF that has its name, or else with our own."""
    pdfs_by_name = defaultdict(list)
    for pdf in pdfs:
        pdfs_by_name[pdf.name.stem.casefold()].append(pdf)
    products = []
    for model, of_model in assemblies.items():
        for assembly in of_model:
            step = _made_file(model, assembly, assembly.step, "assembly")
            if assembly.fault:
                ledger.refuse(step, UnsupportedFileError(str(step.error(assembly.fault))))
                continue
            named = pdfs_by_name[assembly.mark.casefold()]
            if not named and len(of_model) == 1:
                named = pdfs_by_name[model.name.stem.casefold()]
            is_users = len(named) == 1 and _is_readable(named[0], ledger)
            pdf = named[0] if is_users else _made_file(model, assembly, assembly.drawing, "drawing")
            products.append(Product(label=assembly.mark, step=step, pdf=pdf))
    return products


def labelled(products: Sequence[Product], ledger: Ledger) -> tuple[Product, ...]:
    """Return the products with labels that are distinct and safe for an id, and note what each file is."""
    by_label: dict[str, Product] = {}
    for product in products:
        step, pdf = product.step, product.pdf
        label = safe_name(product.label).replace("-", "_") or "assembly"
        if label.casefold() in by_label:
            label = f"{label}_{step.tag}"
        by_label[label.casefold()] = Product(label=label, step=step, pdf=pdf)
        ledger.note(step, f"the reference of the assembly {label}")
        outcome, earlier = f"the instructions of the assembly {label}", ledger.outcomes.get(str(pdf))
        if earlier is None:
            outcome += ", which steelenv draws"
        elif not earlier.startswith("not used"):
            outcome += f"; {earlier}"
        ledger.note(pdf, outcome)
    return tuple(by_label.values())


def _by_folder(files: Sequence[JobFile]) -> dict[PurePosixPath, list[JobFile]]:
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.name.parent].append(file)
    return by_folder


def _is_readable(pdf: JobFile, ledger: Ledger) -> bool:
    try:
        check_pdf(pdf)
    except InputError as error:
        ledger.refuse(pdf, error)
        return False
    return True


def _made_file(model: JobFile, assembly: ModelAssembly, path: Path, suffix: str) -> JobFile:
    name = f"{assembly.mark}.{suffix}"
    return JobFile(
        name=model.name / name,
        path=path,
        display_name=f"{model.display_name}/{name}",
        restore=assembly.make_files,
    )
