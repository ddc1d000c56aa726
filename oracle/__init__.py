"""Right answers as CadQuery source, wrong answers that must fail, and other right ones that must not."""
