"""Mixes a shop's real sheets with fresh ones of ours, for a judge who must tell them apart.

It writes OUT/sheets/01.png and so on, and OUT/answers.json, which the judge must not see. Both kinds are
rendered at one scale, without their borders. Ours are drawn without their title blocks and bills.
"""

import argparse
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageDraw

from steelenv.drawings.pdf import pdf
from steelenv.drawings.shop.sheet import shop_sheet
from steelenv.drawings.styles import SHOP_STYLES
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package

COUNT = 20
JOBS = 4
BAYS = 6
PIXELS_PER_POINT = 1.5
CANVAS = (17 * 72, 11 * 72)
"""Every picture has this size, in points. A sheet whose border does not fit in it is passed over."""
INSIDE_BORDER = 4
WHITE = 255
INK = 200
"""A pixel that is darker than this has ink."""
WHOLE_LINE = 0.95
"""A side of a border has ink along this share of its length."""
NAMES_A_SECTION = re.compile(r"\b(?:W|L|C|MC|WT|HSS|PL|PIPE|ROD|RB)\s?\d")


class Picture(NamedTuple):
    kind: str
    source: str
    image: Image.Image


def inside_border(page: pdfium.PdfPage) -> Image.Image | None:
    """Return what is inside the page's border, or None if that is cut off, upright or too large."""
    image = page.render(PIXELS_PER_POINT, grayscale=True).to_pil()
    has_ink = np.asarray(image) < INK
    rows, columns = np.flatnonzero(has_ink.any(axis=1)), np.flatnonzero(has_ink.any(axis=0))
    if not len(rows):
        return None
    framed = has_ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    band = round(INSIDE_BORDER * PIXELS_PER_POINT)
    sides = framed[:band], framed[-band:], framed.T[:band], framed.T[-band:]
    if any(side.any(axis=0).mean() < WHOLE_LINE for side in sides):
        return None
    inside = image.crop((columns[0] + band, rows[0] + band, columns[-1] - band, rows[-1] - band))
    canvas = Image.new("L", [round(side * PIXELS_PER_POINT) for side in CANVAS], WHITE)
    if not inside.height < inside.width <= canvas.width or inside.height > canvas.height:
        return None
    canvas.paste(inside, ((canvas.width - inside.width) // 2, (canvas.height - inside.height) // 2))
    return canvas


def real_pictures(folder: Path, rng: random.Random, passed_over: Counter[str]) -> Iterator[Picture]:
    """Yield the first pages of the folder's PDFs in a random order, leaving out the damaged ones."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".pdf")
    for path in rng.sample(paths, len(paths)):
        try:
            with pdfium.PdfDocument(path) as pages:
                words = pages[0].get_textpage().get_text_range()
                image = inside_border(pages[0])
        except (pdfium.PdfiumError, OSError):
            passed_over["real: unreadable"] += 1
            continue
        if image is None:
            passed_over["real: cut off, upright or too large"] += 1
        elif words.strip() and not NAMES_A_SECTION.search(words):
            passed_over["real: names no section"] += 1
        else:
            yield Picture("real", str(path.relative_to(folder)), image)


def our_pictures(style: str, rng: random.Random, passed_over: Counter[str]) -> Iterator[Picture]:
    """Yield the assembly sheets of a few fresh jobs at random, since each job has its own standards."""
    packages = [Package(generate(rng.getrandbits(48), BAYS, form="sloped"), style) for _ in range(JOBS)]
    sheets = [(package, assembly) for package in packages for assembly in package.frame.assemblies]
    for package, assembly in rng.sample(sheets, len(sheets)):
        with pdfium.PdfDocument(pdf([shop_sheet(package.order, assembly, has_tables=False)])) as pages:
            image = inside_border(pages[0])
        if image is None:
            passed_over["ours: too large"] += 1
        else:
            yield Picture("generated", f"{package.frame.name} {assembly.mark}", image)


def blank_out(image: Image.Image, areas: Sequence[Sequence[float]]) -> None:
    for left, top, right, bottom in areas:
        corners = (left * image.width, top * image.height, right * image.width, bottom * image.height)
        ImageDraw.Draw(image).rectangle(corners, fill=WHITE)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="a folder of a shop's PDFs, each with one assembly")
    parser.add_argument(
        "--seed", type=int, required=True, help="it picks their sheets, our jobs and the order"
    )
    parser.add_argument("--out", type=Path, required=True, help="a new or empty folder")
    parser.add_argument("--style", choices=SHOP_STYLES, default="juniper")
    parser.add_argument("--count", type=int, default=COUNT, help=f"sheets of each kind (default: {COUNT})")
    parser.add_argument(
        "--blank",
        type=float,
        nargs=4,
        action="append",
        default=[],
        metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="where their title block or bill is, in shares of the picture; it is whited out on both kinds",
    )
    options = parser.parse_args()
    if not options.real.is_dir():
        parser.error(f"{options.real} is not a folder")
    if options.out.exists() and (not options.out.is_dir() or any(options.out.iterdir())):
        parser.error(f"{options.out} is not an empty folder")
    if options.count < 1:
        parser.error("--count must be at least 1")
    if any(left >= right or top >= bottom for left, top, right, bottom in options.blank):
        parser.error("--blank needs LEFT less than RIGHT, and TOP less than BOTTOM")
    return options


def main() -> None:
    options = parse_options()
    rng = random.Random(options.seed)
    passed_over: Counter[str] = Counter()
    pictures: list[Picture] = []
    for kind, found in (
        ("real", real_pictures(options.real, rng, passed_over)),
        ("generated", our_pictures(options.style, rng, passed_over)),
    ):
        taken = list(islice(found, options.count))
        if len(taken) < options.count:
            sys.exit(f"only {len(taken)} of the {kind} sheets can be used, and {options.count} are needed")
        pictures += taken
    rng.shuffle(pictures)

    (options.out / "sheets").mkdir(parents=True)
    answers = {}
    for number, picture in enumerate(pictures, start=1):
        name = f"{number:02}.png"
        blank_out(picture.image, options.blank)
        picture.image.save(options.out / "sheets" / name)
        answers[name] = {"kind": picture.kind, "source": picture.source}
    (options.out / "answers.json").write_text(json.dumps(answers, indent=2) + "\n")
    print(f"{len(pictures)} sheets are in {options.out / 'sheets'}; keep answers.json from the judge")
    for reason, count in sorted(passed_over.items()):
        print(f"passed over {count} ({reason})")


if __name__ == "__main__":
    main()
