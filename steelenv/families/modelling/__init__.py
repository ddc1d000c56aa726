"""The modelling family: build a piece in CadQuery from its requirements."""
