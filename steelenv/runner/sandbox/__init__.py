"""Runs a program in a confined process, forked from a server that has only imported it."""
