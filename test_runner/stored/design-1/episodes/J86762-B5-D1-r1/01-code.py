from pathlib import Path

import openpyxl

Path("schedule.csv").write_text("""\
joint,mark,stock,bolt,rows,pitch,edge,line,top,gauge,weld,cope_length,top_cope,bottom_cope
B5-S,p1,PL3/8X4,3/4,3,3,1 1/2,2,4,,1/4,3 1/8,1 1/8,
B5-N,p1,PL3/8X4,3/4,3,3,1 1/2,2,4,,1/4,2 7/8,1 1/8,
""")

sheets = {'Loads': [('joint', 'Ru', 'source'),
           ('B5-S', 53.08, 'S-601-reactions-revC.xlsx, RFI-035.eml'),
           ('B5-N', 36.44, 'S-601-reactions-revC.xlsx')],
 'Checks': [('joint', 'limit_state', 'clause', 'capacity'),
            ('B5-S', 'bolt_group', 'J3.7, J3.11', 54.69),
            ('B5-S', 'fitting_shear_yield', 'J4.2', 72.9),
            ('B5-S', 'fitting_shear_rupture', 'J4.2', 62.4),
            ('B5-S', 'fitting_block_shear', 'J4.3', 71.05),
            ('B5-S', 'weld', 'J2.4', 100.22),
            ('B5-S', 'support_shear', 'J4.2', 184.27),
            ('B5-S', 'web_shear_yield', 'J4.2', 86.77),
            ('B5-S', 'web_shear_rupture', 'J4.2', 66.94),
            ('B5-S', 'web_block_shear', 'J4.3', 54.1),
            ('B5-S', 'cope_flexure', 'Part 9, F11', 155.02),
            ('B5-N', 'bolt_group', 'J3.7, J3.11', 54.69),
            ('B5-N', 'fitting_shear_yield', 'J4.2', 72.9),
            ('B5-N', 'fitting_shear_rupture', 'J4.2', 62.4),
            ('B5-N', 'fitting_block_shear', 'J4.3', 71.05),
            ('B5-N', 'weld', 'J2.4', 100.22),
            ('B5-N', 'support_shear', 'J4.2', 157.95),
            ('B5-N', 'web_shear_yield', 'J4.2', 86.77),
            ('B5-N', 'web_shear_rupture', 'J4.2', 66.94),
            ('B5-N', 'web_block_shear', 'J4.3', 54.1),
            ('B5-N', 'cope_flexure', 'Part 9, F11', 170.3)],
 'Summary': [('joint', 'governing', 'ratio'),
             ('B5-S', 'web_block_shear', 0.981),
             ('B5-N', 'web_block_shear', 0.674)],
 'Cost': [('item', 'amount', 'source'),
          ('steel', 9.95, 'price-list.csv'),
          ('fittings', 18.0, 'price-list.csv'),
          ('holes', 15.6, 'price-list.csv'),
          ('bolts', 50.1, 'price-list.csv'),
          ('welds', 70.2, 'price-list.csv'),
          ('copes', 60.0, 'price-list.csv'),
          ('marks', 85.0, 'price-list.csv'),
          ('total', 308.85, 'price-list.csv')]}
book = openpyxl.Workbook()
book.remove(book.active)
for title, rows in sheets.items():
    sheet = book.create_sheet(title)
    for row in rows:
        sheet.append(row)
book.save("calculations.xlsx")

import cadquery as cq

pieces = []

# Plate p1, PL3/8X4, in millimetres.
length = 228.6
width = 101.6
thickness = 9.525
hole_diameter = 20.6375

plate_plane = cq.Workplane("XY", origin=(0, 0, thickness))
plate = plate_plane.polyline([(0, 0), (length, 0), (length, width), (0, width)]).close().extrude(-thickness)

result = plate

plate_holes = [(38.1, 50.8), (114.3, 50.8), (190.5, 50.8)]
result = result.copyWorkplane(plate_plane).pushPoints(plate_holes).hole(hole_diameter, thickness)

pieces.append(result)

# Beam B5, W14X22, in millimetres.
length = 5045.075
depth = 347.98
width = 127
web_thickness = 5.842
flange_thickness = 8.509
radius = 12.7
hole_diameter = 20.64

web_plane = cq.Workplane("XZ", origin=(0, -web_thickness / 2, 0))
web = (
    web_plane
    .moveTo(0, 0)
    .lineTo(length, 0)
    .lineTo(length, 319.405)
    .lineTo(4984.75, 319.405)
    .radiusArc((4972.05, 332.105), radius)
    .lineTo(4972.05, depth)
    .lineTo(79.375, depth)
    .lineTo(79.375, 332.105)
    .radiusArc((66.675, 319.405), radius)
    .lineTo(0, 319.405)
    .close()
    .extrude(-web_thickness)
)

top_flange_plane = cq.Workplane("XY", origin=(0, 0, depth))
top_flange = (
    top_flange_plane
    .polyline([
        (79.375, -width / 2), (4972.05, -width / 2), (4972.05, width / 2), (79.375, width / 2),
    ])
    .close()
    .extrude(-flange_thickness)
)

bottom_flange_plane = cq.Workplane("XY", origin=(0, 0, flange_thickness))
bottom_flange = (
    bottom_flange_plane
    .polyline([(0, -width / 2), (length, -width / 2), (length, width / 2), (0, width / 2)])
    .close()
    .extrude(-flange_thickness)
)

result = web.union(top_flange).union(bottom_flange)

web_holes = [
    (38.1, 93.98), (38.1, 170.18), (38.1, 246.38), (5006.975, 93.98), (5006.975, 170.18),
    (5006.975, 246.38),
]
result = result.copyWorkplane(web_plane).pushPoints(web_holes).hole(hole_diameter, web_thickness)

pieces.append(result)

result = pieces
