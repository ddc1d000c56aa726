"""The piece model and the section catalogue. Millimetres and degrees; no CadQuery."""
