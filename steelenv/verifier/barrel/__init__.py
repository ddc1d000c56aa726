"""These modules grade a solid against a pipe or a rod, which has no flat elements to lay it on.

1. `stock` finds the solid's axis and radii, and `holes` its holes. Neither needs to know the turn.
2. `key` describes the key by distances and curves.
3. `placements` lists the turns about the axis, the two ways round, and the shifts along it.
4. `search` measures the likeliest, with `hole_checks`, `outline` and `thickness`.

The skin is the surface that the mill made, outside or in. A point of a cylinder is unrolled to x + sj, where
s is the distance round it from +y towards +z.
"""
