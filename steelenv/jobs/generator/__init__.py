"""Details a small framed building from a seed.

`building` lays it out as draft parts, in inches. `numbering` turns those into marked pieces, in millimetres.
`sloped` lays out a second form of building, with what the jobs of real shops hold.
`package` then chooses and draws their sheets, and `delivery` writes the files.

Sizes and odds are typical shop values, chosen for variety. No member is sized for a load. Every random draw
comes from a seeded stream, so adding, removing or reordering a draw changes the frozen jobs.
"""
