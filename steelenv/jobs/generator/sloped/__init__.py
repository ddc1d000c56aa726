"""Details the sloped form of building: a pitched roof over a mezzanine, with its loose steel.

It holds what the jobs of real shops do, and no hole that serves nothing. Every size that tells one piece
from a likely misreading of it, such as a mitre's offset, is over 1/8 inch, which is twice what is graded.
All lengths are in inches.
"""
