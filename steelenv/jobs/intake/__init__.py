"""Reads a user's job as it arrives: its files, its revisions, its drawings, and what is amiss with them.

`files` finds the files, and `other_keys` takes pieces from those that are STEP or IFC. `marks` keeps one
piece for each mark, and `matching` finds each piece's sheets. `user_job` runs those two in turn. `products`
pairs assemblies with their instructions. The `ledger` records what became of every file.
"""
