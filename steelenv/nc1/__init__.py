"""DSTV NC1 files, to and from the piece model."""
