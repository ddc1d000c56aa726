"""The fit-up family: find why a beam will not bolt up, and put it right."""
