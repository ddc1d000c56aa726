"""The verifier measures a solid against the numbers in a piece, the key. It never builds the piece.

`grade.verify` takes a solid through these stages, in order:

1. `gates` stops a submission that is not one valid solid.
2. `solid` reads the solid into a mesh and a list of bores. It needs no key.
3. `key` turns the piece into the least and the greatest body that would pass.
4. `placement` lists the ways to lay the solid in the key's frame, and finds its elements and holes there.
5. `checks` measures the seven checks in one placement.

`search` drives the last two stages, to find the placement that passes most checks. `several` pairs many
solids with many pieces. `results` has the answer's form, and `geometry` has the tools that the stages share.
A pipe or a rod takes the last three stages in `barrel` instead.
The limits are those of `steelenv.steel.tiers`, and docs/verifier.md states the rules.

Lengths are in millimetres. In the key's frame, x runs along the piece. An element (a plate, web, flange, leg
or wall) is normal to y or to z, and q is the other of those two. A point in an element's plane is the complex
number x + qj, and its coordinate along the normal is its level.
"""
