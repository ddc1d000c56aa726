"""Turns a solid, in any pose, into the piece that an NC1 file would describe.

`proof.recognise` makes guesses, and keeps the first against which the verifier passes the solid itself.
So a guess may be wrong at no cost but time. A guess is made in these stages:

1. `stock` finds the frame and the cross-section, from the solid's largest flat faces.
2. `elements` slices each of the section's slabs, for its outline, openings and holes.
3. `rings` turns the points of a slice into lines, arcs and circles, and `bevels` measures sloping edges.
4. `names` names the section.

`barrels` does the work of the first three for a pipe or a rod. Lengths are in millimetres.
"""
