"""Reads an IFC model through IfcOpenShell, which only the `ifc` extra installs.

`members` builds each steel member's solid, `labels` finds its mark, section and grade, and `bolt_holes`
drills the holes that the model gives with its bolts.
"""
