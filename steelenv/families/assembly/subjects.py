"""A subject is what a task's drawing is drawn from: one shop assembly, or a frame.

A fresh task keeps its subject as a note that shows no seed. The read-back draws it again from that, to learn
which label is which.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from steelenv.drawings.erection_sheets import ErectionSet, divided_erection_set, erection_set
from steelenv.drawings.setting_out import FittingIndex, setting_out_sheet
from steelenv.drawings.sheets import DrawingSheet
from steelenv.drawings.shop_order import Revision, ShopOrder
from steelenv.drawings.styles import STYLES
from steelenv.errors import InputError, printable
from steelenv.families.assembly.keys import AssemblyKey
from steelenv.nc1.reader import parse_nc1
from steelenv.records import Record, json_by_rows, parse, require_format
from steelenv.steel.assembly import Assembly, Fitting, Landing, Member, Pose, Site, vector
from steelenv.steel.piece import Piece

FORMAT = 2
"""Format 1 has no landings or sites, and no pose for a member's main piece."""
_DIGITS = 9
"""Rounding to so many places drops a float's last bits, which may differ between machines."""


@dataclass(frozen=True, kw_only=True)
class ShopSubject:
    order: ShopOrder
    assembly: Assembly

    def draw(self) -> tuple[DrawingSheet, list[FittingIndex]]:
        return setting_out_sheet(self.order, self.assembly)

    def sheets(self) -> list[DrawingSheet]:
        sheet, _ = self.draw()
        return [sheet]

    def fields(self) -> Record:
        assembly = self.assembly
        return {
            "mark": assembly.mark,
            "role": assembly.role,
            "quantity": assembly.quantity,
            "main": assembly.main.mark,
            "fittings": [_fitting_row(fitting) for fitting in assembly.fittings],
            "sites": [_site_row(site) for site in assembly.sites],
        }


@dataclass(frozen=True, kw_only=True)
class FrameSubject:
    order: ShopOrder
    grid: Sequence[tuple[float, ...]]
    members: Sequence[Member]
    """Their fittings are not drawn, and a note does not keep them."""
    is_divided: bool

    def draw(self) -> ErectionSet:
        if self.is_divided:
            return divided_erection_set(self.order, self.grid, self.members)
        return erection_set(self.order, self.grid, self.members)

    def sheets(self) -> list[DrawingSheet]:
        return self.draw().sheets

    def fields(self) -> Record:
        members = []
        for member in self.members:
            main, pose = member.pieces[0]
            members.append([member.mark, member.role, main.mark, _pose_row(pose), _pose_row(member.pose)])
        return {"is_divided": self.is_divided, "grid": list(self.grid), "members": members}


Subject = ShopSubject | FrameSubject


def subject_text(subject: Subject) -> bytes:
    """Return the note. It names pieces by their marks, since the key has them."""
    order = asdict(subject.order) | {"style": subject.order.style.name}
    return json_by_rows({"format": FORMAT, "order": order, **subject.fields()}).encode()


def read_subject(text: bytes, key: AssemblyKey, place: str) -> Subject:
    """Read what `subject_text` gave. `place` is what an error calls it."""
    fields = parse(text, place)
    require_format(fields, FORMAT, place, oldest=1)
    if fields["format"] < FORMAT:
        # Such a task is still run and graded, since only the read-back needs its subject.
        raise InputError(
            printable(f"{place}: an earlier steelenv drew this task, and only that can read it back")
        )
    pieces = {mark: parse_nc1(nc1.encode()) for mark, nc1 in key.pieces.items()}
    try:
        return _frame_of(fields, pieces) if "grid" in fields else _shop_assembly_of(fields, pieces)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(printable(f"{place}: it is no assembly's subject: {error!r}")) from None


def _shop_assembly_of(fields: Record, pieces: Mapping[str, Piece]) -> ShopSubject:
    fittings = [
        Fitting(
            piece=pieces[mark],
            pose=_pose_of(*pose),
            weld=weld,
            landing=Landing(*map(vector, landing)) if landing else None,
        )
        for mark, weld, pose, landing in fields["fittings"]
    ]
    sites = [
        Site(
            pose=_pose_of(*pose),
            datum=datum,
            floors=tuple(map(vector, floors)),
            base=vector(base[0]) if base else None,
            grid=grid,
        )
        for grid, datum, pose, floors, base in fields["sites"]
    ]
    assembly = Assembly(
        mark=fields["mark"],
        role=fields["role"],
        main=pieces[fields["main"]],
        fittings=tuple(fittings),
        quantity=fields["quantity"],
        sites=tuple(sites),
    )
    return ShopSubject(order=_order_of(fields["order"]), assembly=assembly)


def _frame_of(fields: Record, pieces: Mapping[str, Piece]) -> FrameSubject:
    members = [
        Member(mark=mark, role=role, pieces=((pieces[main], _pose_of(*main_pose)),), pose=_pose_of(*pose))
        for mark, role, main, main_pose, pose in fields["members"]
    ]
    return FrameSubject(
        order=_order_of(fields["order"]),
        grid=[tuple(lines) for lines in fields["grid"]],
        members=members,
        is_divided=fields["is_divided"],
    )


def _order_of(fields: Record) -> ShopOrder:
    revisions = tuple(Revision(**revision) for revision in fields["revisions"])
    converted: Record = {**fields, "style": STYLES[fields["style"]], "revisions": revisions}
    return ShopOrder(**converted)


def _fitting_row(fitting: Fitting) -> list[Any]:
    landing = _vector_rows(fitting.landing.point, fitting.landing.normal) if fitting.landing else []
    return [fitting.piece.mark, fitting.weld, _pose_row(fitting.pose), landing]


def _site_row(site: Site) -> list[Any]:
    """Return as much of a site as a sheet shows."""
    base = _vector_rows(site.base) if site.base else []
    return [site.grid, round(site.datum, _DIGITS), _pose_row(site.pose), _vector_rows(*site.floors), base]


def _pose_row(pose: Pose) -> list[list[float]]:
    return _vector_rows(pose.origin, pose.x, pose.z)


def _vector_rows(*vectors: Sequence[float]) -> list[list[float]]:
    return [[round(value, _DIGITS) + 0.0 for value in each] for each in vectors]


def _pose_of(origin: Sequence[float], x: Sequence[float], z: Sequence[float]) -> Pose:
    return Pose(origin=vector(origin), x=vector(x), z=vector(z))
