"""Figures: pictures laid out on a page, and written as PNG, SVG, PDF or an animation."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from inspector.core.errors import InputError
from inspector.core.evaluator import Checkpoint, keep_going
from inspector.core.version import __version__
from inspector.core.words import without_folders
from inspector.export.figure_options import ANIMATIONS, FigureOptions
from inspector.files.opened_sample import OpenedSample
from inspector.files.writing import replacing
from inspector.rendering.picture import Picture, paint_over
from inspector.rendering.scene import PANELS, columns_for, panel_row, scenes
from inspector.session.request import Request
from inspector.session.style import Style, fitting_style, ring_of
from inspector.session.view_results import ViewResults

_GUTTER = 6
_LONGER_SIDE = 800
# A picture's share of that, by the number of pictures abreast.
_SHARES = {1: 1, 2: 0.75}
_SHARE_OF_MANY = 0.55
_SHORTEST_SIDE = 200
_MOST_PIXELS = 250_000_000
_MOST_PIXELS_A_SIDE = 32_000
_MILLISECONDS_A_FRAME = 220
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

    def image(self, scale: float) -> QImage:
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
        image.setText("Description", self.description)
        return image

    @property
    def description(self) -> str:
        return json.dumps({"version": __version__, **self.metadata})

    def save(self, path: Path, scale: float) -> None:
        suffix = path.suffix.lower()
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            self.image(scale).save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            device = self._svg(buffer) if suffix == ".svg" else self.pdf_device(buffer)
            with QPainter(device) as painter:
                painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
                painter.scale(1 / _VECTOR_DETAIL, 1 / _VECTOR_DETAIL)
                self.paint(painter, _VECTOR_DETAIL, True)
        with replacing(path) as scratch:
            scratch.write_bytes(buffer.data().data())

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
        device.setDocumentXmpMetadata(_xmp(self.description))
        return device


def write_pdf(path: Path, pages: Sequence[Figure]) -> None:
    """Of pages of one size."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = pages[0].pdf_device(buffer)
    with QPainter(device) as painter:
        painter.scale(1 / _VECTOR_DETAIL, 1 / _VECTOR_DETAIL)
        for i, page in enumerate(pages):
            if i:
                device.newPage()
            page.paint(painter, _VECTOR_DETAIL, True)
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.data().data())


def _xmp(description: str) -> bytes:
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description>{escape(description, False)}'
        "</dc:description></rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def figure_of(
    opened: OpenedSample,
    request: Request,
    options: FigureOptions,
    checkpoint: Checkpoint = keep_going,
) -> Figure:
    """Computes the view's exact numbers and layers, so that nothing pending is ever exported."""
    if options.panels:
        request = replace(request, more_layers=PANELS)
    style = Style(
        opacity=options.opacity,
        legend=not options.no_legend,
        scale_bar=not options.no_scale_bar,
        scores=not options.no_scores,
        ring=ring_of(request.view),
        **fitting_style(request.subject, opened.photo),
    )
    lay_out = panel_row if options.panels else scenes
    pictures = lay_out(opened, request, ViewResults.of(request, checkpoint), style)
    columns = len(pictures) if options.panels else columns_for(len(pictures))
    shape = request.sample.shape
    view = request.view
    region = view.region or (0, 0, shape[1], shape[0])
    side = _LONGER_SIDE * _SHARES.get(columns, _SHARE_OF_MANY) / max(region[2:])
    width, height = (max(_SHORTEST_SIDE, round(length * side)) for length in region[2:])

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        size = round(width * scale), round(height * scale)
        for i, scene in enumerate(pictures):
            row, column = divmod(i, columns)
            painter.save()
            painter.translate(
                round(column * (width + _GUTTER) * scale), round(row * (height + _GUTTER) * scale)
            )
            painter.setClipRect(0, 0, *size)
            shown = replace(scene.viewport(region, *size, scale), has_true_areas=True)
            Picture().paint(painter, scene, shown, vector)
            paint_over(painter, scene, shown)
            painter.restore()

    metadata: dict[str, object] = {
        "sample": request.sample.name,
        "settings": asdict(view.settings),
        "reading": str(opened.encoding),
        "notices": [without_folders(notice) for notice in opened.notices],
        "layers": request.layers,
        "region": region,
        "edited": request.is_edited,
        "models": [request.model_names[m] for m in request.drawn_models if request.sample.models],
    }
    rows = math.ceil(len(pictures) / columns)
    return Figure(
        columns * (width + _GUTTER) - _GUTTER, rows * (height + _GUTTER) - _GUTTER, paint, metadata
    )


def write_figure(
    path: Path,
    opened: OpenedSample,
    request: Request,
    options: FigureOptions,
    checkpoint: Checkpoint = keep_going,
) -> None:
    if path.suffix.lower() not in ANIMATIONS:
        figure_of(opened, request, options, checkpoint).save(path, options.scale or 2)
        return
    from PIL import Image

    frames = []
    description = ""
    for figure in _sweep(opened, request, options, checkpoint):
        image = figure.image(options.scale or 1)
        description = figure.description
        size = image.width(), image.height()
        frames.append(Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX"))
    extras: dict[str, Any] = {"xmp": _xmp(description), "quality": 85}
    if path.suffix.lower() == ".gif":
        # One palette for all frames keeps the photo from flickering, and the file small.
        strip = Image.new("RGB", (size[0], 3 * size[1]))
        for i, frame in enumerate(frames[:: len(frames) // 2][:3]):
            strip.paste(frame, (0, i * size[1]))
        palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=200)
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
        extras = {"comment": description}
    there_and_back = frames[1:] + frames[-2:0:-1]
    with replacing(path) as scratch:
        frames[0].save(
            scratch,
            save_all=True,
            append_images=there_and_back,
            duration=_MILLISECONDS_A_FRAME,
            loop=0,
            **extras,
        )


def _sweep(
    opened: OpenedSample, request: Request, options: FigureOptions, checkpoint: Checkpoint
) -> Iterator[Figure]:
    view = request.view
    if options.animate == "radius":
        steps = {f"radius {px} px": view.settings.changed(radius=px) for px in range(15)}
    elif request.prediction is None or request.prediction.probability is None:
        raise InputError(
            "The prediction is hard, so a threshold changes nothing; animate the radius."
        )
    else:
        shared = view.settings.without_thresholds()
        thresholds = (n / 20 for n in range(2, 19))
        steps = {f"threshold {t:.2f}": shared.changed(threshold=t) for t in thresholds}
    metadata = {"animated": options.animate, "settings": asdict(view.settings)}
    for text, settings in steps.items():
        caption = "\n".join(filter(None, [view.caption, text]))
        shown = replace(view, settings=settings, caption=caption)
        figure = figure_of(opened, replace(request, view=shown), options, checkpoint)
        yield replace(figure, metadata=figure.metadata | metadata)
