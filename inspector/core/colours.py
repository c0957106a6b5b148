"""The colours of classes that bring none of their own."""

from inspector.core.sample import Colour


def voc_colour(class_id: int) -> Colour:
    """The id's bits, dealt out to red, green and blue from the top."""
    red, green, blue = (
        sum((class_id >> 3 * place + band & 1) << 7 - place for place in range(3))
        for band in range(3)
    )
    return red, green, blue
