"""A PDF as it comes back from an office scanner."""

import io
import threading

PDFIUM = threading.Lock()
"""PDFium is not safe in threads."""
_DPI = 170


def scanned(document: bytes, seed: int) -> bytes:
    """Grey, a little askew, blurred and speckled, with no text layer."""
    import numpy as np
    import pypdfium2 as pdfium
    from PIL import Image, ImageFilter
    from reportlab.lib.utils import ImageReader

    from steelenv.drawings.pdf import new_canvas

    file, dice = io.BytesIO(), np.random.default_rng(seed)
    canvas = new_canvas(file)
    with PDFIUM, pdfium.PdfDocument(document) as pages:
        for page in pages:
            image = page.render(_DPI / 72, grayscale=True).to_pil()
            image = image.rotate(dice.uniform(-0.5, 0.5), Image.Resampling.BILINEAR, fillcolor=255)
            greys = 25 + 0.85 * np.asarray(image.filter(ImageFilter.GaussianBlur(0.55)), np.float32)
            greys += 4 * dice.standard_normal(greys.shape, np.float32)
            greys[dice.random(greys.shape, np.float32) < 6e-5] = 90
            Image.fromarray(greys.clip(0, 255).astype(np.uint8)).save(
                jpeg := io.BytesIO(), "JPEG", quality=60
            )
            canvas.setPageSize(page.get_size())
            canvas.drawImage(ImageReader(io.BytesIO(jpeg.getvalue())), 0, 0, *page.get_size())
            canvas.showPage()
    canvas.save()
    return file.getvalue()
