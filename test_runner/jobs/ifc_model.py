"""Writes small IFC models for tests, as Tekla does: with undrilled members, and holes among the bolts."""

import ifcopenshell
from ifcopenshell.guid import compress


class IfcModel:
    """All sizes are given in millimetres, and written in the model's own unit."""

    def __init__(self, schema="IFC4", in_metres=False):
        self.file = ifcopenshell.file(schema=schema)
        self.unit = 1000 if in_metres else 1
        self.count = 0
        unit = self.new(
            "IfcSIUnit", UnitType="LENGTHUNIT", Prefix=None if in_metres else "MILLI", Name="METRE"
        )
        self.context = self.new(
            "IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self.axes((0, 0, 0))
        )
        units = self.new("IfcUnitAssignment", [unit])
        self.rooted("IfcProject", RepresentationContexts=[self.context], UnitsInContext=units)

    def new(self, kind, *values, **named):
        return self.file.create_entity(kind, *values, **named)

    def rooted(self, kind, **named):
        self.count += 1
        return self.new(kind, GlobalId=compress(f"{self.count:032x}"), **named)

    def sizes(self, *lengths):
        return [length / self.unit for length in lengths]

    def axes(self, origin):
        return self.new("IfcAxis2Placement3D", self.new("IfcCartesianPoint", self.sizes(*origin)))

    def prism(self, kind, name, sizes, height, at=(0, 0, 0), **named):
        """Return a profile that is extruded upwards."""
        centre = self.new("IfcAxis2Placement2D", self.new("IfcCartesianPoint", (0.0, 0.0)))
        profile = self.new(kind, "AREA", name, centre, *self.sizes(*sizes), **named)
        up = self.new("IfcDirection", (0.0, 0.0, 1.0))
        return self.new("IfcExtrudedAreaSolid", profile, self.axes(at), up, height / self.unit)

    def facets(self, solid):
        """Return a CadQuery solid as triangles."""
        points, triangles = solid.tessellate(0.05, 0.3)
        corners = [self.new("IfcCartesianPoint", self.sizes(*point.toTuple())) for point in points]
        loops = [self.new("IfcPolyLoop", [corners[index] for index in triangle]) for triangle in triangles]
        faces = [self.new("IfcFace", [self.new("IfcFaceOuterBound", loop, True)]) for loop in loops]
        return self.new("IfcFacetedBrep", self.new("IfcClosedShell", faces))

    def product(self, kind, items, at=(0, 0, 0), mark=None, material=None):
        body = self.new("IfcShapeRepresentation", self.context, "Body", "SweptSolid", items)
        product = self.rooted(
            kind,
            ObjectPlacement=self.new("IfcLocalPlacement", None, self.axes(at)),
            Representation=self.new("IfcProductDefinitionShape", None, None, [body]),
        )
        if mark:
            value = self.new("IfcPropertySingleValue", "Part mark", None, self.new("IfcLabel", mark))
            values = self.rooted("IfcPropertySet", Name="Shop", HasProperties=[value])
            self.rooted(
                "IfcRelDefinesByProperties", RelatedObjects=[product], RelatingPropertyDefinition=values
            )
        if material:
            named = self.new("IfcMaterial", material)
            self.rooted("IfcRelAssociatesMaterial", RelatedObjects=[product], RelatingMaterial=named)
        return product

    def plate(self, mark, at=(0, 0, 0), length=300, material="STEEL/S355"):
        """Add a plate, 200 by 10, that is centred over a point."""
        item = self.prism("IfcRectangleProfileDef", "PL10*200", (length, 200), 10)
        return self.product("IfcPlate", [item], at, mark, material)

    def channel(self, mark, at, length=900):
        """Add an upright channel with tapered flanges."""
        item = self.prism(
            "IfcUShapeProfileDef", "U160", (160, 65, 7.5, 10.5, 10.5, 5.5), length, FlangeSlope=0.08
        )
        return self.product("IfcColumn", [item], at, mark)

    def bolt(self, at, hole=18, slot=0):
        """Add a bolt, with a washer, through a plate whose underside is at a point."""
        parts = [(8, 50, -20), (15, 3, 10)] + ([(hole / 2, 10.2, -0.1)] if hole else [])
        items = [self.prism("IfcCircleProfileDef", None, (r,), height, (0, 0, z)) for r, height, z in parts]
        if slot:
            items[-1].SweptArea = self.slot(hole, slot)
        return self.product("IfcMechanicalFastener", items, at)

    def slot(self, width, length):
        x, y = (length - width) / 2, width / 2
        corners = [(-x, -y), (x, -y), (x + y, 0), (x, y), (-x, y), (-x - y, 0)]
        points = self.new("IfcCartesianPointList2D", [self.sizes(*corner) for corner in corners])
        strokes = [(1, 2), (2, 3, 4), (4, 5), (5, 6, 1)]
        segments = [self.new("IfcLineIndex" if len(each) == 2 else "IfcArcIndex", each) for each in strokes]
        curve = self.new("IfcIndexedPolyCurve", points, segments)
        return self.new("IfcArbitraryClosedProfileDef", "AREA", None, curve)

    def assembly(self, mark, members):
        whole = self.rooted("IfcElementAssembly", Tag=mark)
        self.rooted("IfcRelAggregates", RelatingObject=whole, RelatedObjects=members)

    def post(self, mark="C1", plate="p1", channel="c1", x=0, length=900):
        """Add an assembly: a channel on a base plate with two bolts."""
        self.assembly(mark, [self.plate(plate, (x, 0, 0)), self.channel(channel, (x, 0, 10), length)])
        for offset in (-100, 100):
            self.bolt((x + offset, 0, 0))

    def text(self):
        return self.file.to_string()
