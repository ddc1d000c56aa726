import cadquery as cq

# Each file, where its origin goes, and where its X and its Z then point.
places = [
    ('w246', (4010.66, 0.0, 203.2), (-1.0, 0.0, 0.0), (0.0, 1.0, 0.0)),
    ('p218', (802.0327396, -60.8206754, 279.4), (0.0, 0.0, -1.0), (-0.9841270174, -0.1774655277, 0.0)),
    ('p289', (2895.6, -45.1485, 203.86675), (0.0, 0.0, 1.0), (-1.0, 0.0, 0.0)),
]
files = {name: cq.importers.importStep(name + ".step").val() for name in {row[0] for row in places}}
result = [files[name].moved(cq.Location(cq.Plane(origin, x, z))) for name, origin, x, z in places]
