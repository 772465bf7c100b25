"""How pictures are drawn, in words for a report's methods. It loads nothing of the renderer."""

DRAWING = 2  # Raise it whenever the same cloud and settings give other pixels.

_SAMPLING = {
    1: "Each pixel showed the nearest point that covered it.",
    2: "Each pixel was the mean of 3 × 3 samples (2 × 2 in pictures over 1,536 pixels).",
}
_FITTED_SIZE = {
    1: "the widest empty circle beside 88% of its points",
    2: "the widest empty circle beside 99% of its points, leaving out those beside cracks and holes",
}


def describe_drawing(drawing: int, *, coloured: bool, shaded: bool, fitted: bool) -> list[str]:
    """Sentences on pictures that were made when DRAWING was `drawing`.

    The flags say whether any cloud had colour, any had none, and any had a fitted point size.
    """
    sentences = [
        "Points were opaque squares facing the viewer, of one size for each cloud.",
        _SAMPLING[drawing],
    ]
    if fitted:
        sentences.append(f"A cloud's fitted size was the diameter of {_FITTED_SIZE[drawing]}.")
    if coloured:
        sentences.append("Coloured clouds were unlit.")
    if shaded:
        sentences.append(
            "Clouds without colour were lit by one light over the viewer's left shoulder, from the smoothed "
            "slope of the drawn depths, and darkened beside nearer surfaces. Stored normals were not used."
        )
    return sentences
