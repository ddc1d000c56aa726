"""This package draws the sheets of the styles that have `ShopHabits`, with one assembly to a sheet.

Such a sheet gives a fact once, among figures that belong to the fittings and to the building. Start at
`sheet`, which puts the `detailer`'s views on paper. The views, the face dimensioner and the index are those
of the other styles, so the same read-back checks them all.
"""
