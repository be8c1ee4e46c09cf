"""Put a stored figure, or some frames of a film, on a slide, as large as will go."""

import base64
import html
import io
import json

import numpy as np
from bs4 import Tag
from PIL import Image

from tools.slides.slide import Entry, Slide, SlideError, worded

# The room for a picture in each layout of slides.css, in pixels of a 1280 × 720 slide.
ROOM = {"figure": (1220, 580), "tall": (990, 700)}
BOOK_TEXT = 10 / 72  # inches: the size of ticks and labels in lib.use_style
SMALLEST_TEXT, AMPLE_TEXT = 18, 20  # pixels on the slide
NEAR = 0.02  # how far a cut may move to miss the ink, as a share of the height


def cut(has_ink: np.ndarray, share: float) -> int:
    """The blank row nearest to this share of the way down."""
    blank = np.flatnonzero(~has_ink)
    distances = abs(blank / len(has_ink) - share)
    if not (distances <= NEAR).any():
        raise SlideError(f'A cut at {share} would go through the figure. Change its "bands".')
    return int(blank[distances.argmin()])


def banded(image: Image.Image, bands: list[list[float]]) -> Image.Image:
    """Join these bands of a figure, such as a row of panels and the axis that it shares."""
    pixels = np.asarray(image.convert("RGB"))
    has_ink = pixels.min(axis=(1, 2)) < 250
    parts = [pixels[cut(has_ink, top) : cut(has_ink, bottom) + 1] for top, bottom in bands]
    return Image.fromarray(np.concatenate(parts))


def fitted(size: tuple[int, int], dpi: float) -> tuple[str, int]:
    """A layout and a width. A picture is never enlarged, which would blur it."""
    scales = {name: min(1, w / size[0], h / size[1]) for name, (w, h) in ROOM.items()}
    text = {name: BOOK_TEXT * dpi * scale for name, scale in scales.items()}
    layout = "figure" if text["figure"] >= AMPLE_TEXT - 0.5 else max(text, key=text.__getitem__)
    if text[layout] < SMALLEST_TEXT:
        raise SlideError(
            f"The figure's text would be {text[layout]:.1f} px high, and needs {SMALLEST_TEXT}."
            ' Split it between slides with "bands".'
        )
    return layout, round(size[0] * scales[layout])


def picture(address: str, alt: str, width: int | None = None) -> str:
    size = f' width="{width}"' if width else ""
    return f'<img src="{address}" alt="{html.escape(alt)}"{size}>'


def figure_slide(entry: Entry, encoded: str, alt: str) -> Slide:
    image: Image.Image = Image.open(io.BytesIO(base64.b64decode(encoded)))
    dpi = image.info["dpi"][0]
    if "bands" in entry:
        image, file = banded(image, entry["bands"]), io.BytesIO()
        image.save(file, "png", compress_level=3)
        encoded = base64.b64encode(file.getvalue()).decode()
    layout, width = fitted(image.size, dpi)
    return worded(entry, layout, picture(f"data:image/png;base64,{encoded.strip()}", alt, width))


def film_slide(entry: Entry, flipbook: Tag) -> Slide:
    """Each step lays a frame over the last, so the last is the one that is printed."""
    frames = dict(enumerate(json.loads(str(flipbook["data-frames"]))))
    chosen = entry.get("frames", list(frames))
    if not chosen or not set(chosen) <= frames.keys():
        raise SlideError(f'"frames" must list some of the frames from 0 to {len(frames) - 1}.')
    steps = "".join(
        f'<figure class="{"fragment" if step else ""}">'
        f"{picture(frames[number]['image'], frames[number]['sentence'])}"
        f"<figcaption>{html.escape(frames[number]['sentence'])}</figcaption></figure>"
        for step, number in enumerate(chosen)
    )
    return worded(entry, "figure", f'<div class="film">{steps}</div>')
