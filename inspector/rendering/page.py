"""A painted page, and its forms: pixels, PNG, SVG and PDF."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from inspector.core.errors import InputError
from inspector.core.version import __version__
from inspector.export.figure_options import STILLS
from inspector.files.writing import check_output, write_bytes
from inspector.geometry import Array

_MOST_PIXELS = 250_000_000
_MOST_PIXELS_A_SIDE = 32_000
# Photos and areas inside vector files get this many pixels for each point.
_VECTOR_DETAIL = 2


@dataclass(frozen=True, eq=False)
class Figure:
    """A page, measured in points."""

    width: int
    height: int
    # Paints the page with so many device pixels for each point, as vectors or not.
    paint: Callable[[QPainter, float, bool], None]
    metadata: dict[str, object]
    # Pixels for each point, at scale 1.
    sharpness: float = 1
    scale: float = 2

    def array(self) -> Array:
        """Its pixels, as (height, width, 3) RGB."""
        image = self.image(self.scale).convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def _repr_png_(self) -> bytes:
        return self._encoded(".png", min(1, self.scale))

    def image(self, scale: float) -> QImage:
        scale *= self.sharpness
        size = QSize(max(1, round(self.width * scale)), max(1, round(self.height * scale)))
        if (
            size.width() * size.height() > _MOST_PIXELS
            or max(size.width(), size.height()) > _MOST_PIXELS_A_SIDE
        ):
            raise InputError(
                f"A figure of {size.width()} × {size.height()} is too large; lower the scale."
            )
        image = QImage(size, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            self.paint(painter, scale, False)
        if self.sharpness != 1:
            # A figure for print says how large it is.
            image.setDotsPerMeterX(round(scale * 72 / 0.0254))
            image.setDotsPerMeterY(image.dotsPerMeterX())
        image.setText("Description", self.description)
        return image

    @property
    def description(self) -> str:
        return json.dumps({"version": __version__, **self.metadata})

    def save(self, path: str | Path) -> None:
        """As .png, .svg or .pdf."""
        check_output(Path(path), STILLS)
        encoded = self._encoded(Path(path).suffix.lower(), self.scale)
        write_bytes(Path(path), encoded)

    def _encoded(self, suffix: str, scale: float) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            self.image(scale).save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            device = self._svg(buffer) if suffix == ".svg" else self.pdf_device(buffer)
            with QPainter(device) as painter:
                painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
                detail = _VECTOR_DETAIL * self.sharpness
                painter.scale(1 / detail, 1 / detail)
                self.paint(painter, detail, True)
        return bytes(buffer.data().data())

    def _svg(self, buffer: QBuffer) -> QSvgGenerator:
        # Version 1.1 can clip.
        device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        device.setOutputDevice(buffer)
        device.setResolution(72)
        device.setSize(QSize(self.width, self.height))
        device.setViewBox(QRect(0, 0, self.width, self.height))
        device.setDescription(self.description)
        return device

    def pdf_device(self, buffer: QBuffer) -> QPdfWriter:
        device = QPdfWriter(buffer)
        device.setResolution(72)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        device.setPageSize(
            QPageSize(QSizeF(self.width, self.height), QPageSize.Unit.Point, "", exact)
        )
        device.setPageMargins(QMarginsF())
        device.setCreator("segmentation-inspector")
        device.setDocumentXmpMetadata(xmp(self.description))
        return device


def write_pdf(path: Path, pages: Sequence[Figure]) -> None:
    """Of pages of one size."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = pages[0].pdf_device(buffer)
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(1 / _VECTOR_DETAIL, 1 / _VECTOR_DETAIL)
        for i, page in enumerate(pages):
            if i:
                device.newPage()
            page.paint(painter, _VECTOR_DETAIL, True)
    write_bytes(path, bytes(buffer.data().data()))


def xmp(description: str) -> bytes:
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description>{escape(description, False)}'
        "</dc:description></rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()
