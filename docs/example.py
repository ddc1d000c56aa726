"""An answer to task S1-b5-L1: a W12X14, coped at the top of one end."""

import cadquery as cq

length, depth, width, web, flange = 3048, 302.26, 100.84, 5.08, 5.715
cope_length, cope_depth, cope_radius = 95.25, 31.75, 12.7

section = cq.Sketch().rect(width, depth).push([(-(width + web) / 2, 0), ((width + web) / 2, 0)])
section = section.rect(width, depth - 2 * flange, mode="s")
beam = cq.Workplane("YZ", origin=(0, 0, depth / 2)).placeSketch(section).extrude(length)

cope = cq.Workplane(origin=(0, 0, depth)).box(2 * cope_length, 2 * width, 2 * cope_depth)
cope = cope.edges("|Y").fillet(cope_radius)

bolts = [(x, depth - 76.2 * row) for x in (44.45, length - 44.45) for row in (1, 2, 3)]
holes = cq.Workplane("XZ").pushPoints(bolts).circle(20.64 / 2).extrude(width, both=True)

result = beam.cut(cope).cut(holes)
