"""The classes of well-known data sets, by name."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from inspector.core.colours import voc_colour
from inspector.core.sample import NO_CLASS, Classes, Colour

VOID = 255


@dataclass(frozen=True, eq=False)
class Convention:
    classes: Classes
    # Class ids by the further colours of its painted labels. NO_CLASS is not scored.
    other_colours: dict[Colour, int] = field(default_factory=dict)
    # Class ids by the ids of another numbering that its files use. All others of that are void.
    other_ids: dict[int, int] = field(default_factory=dict)
    # The lowest id that only the other numbering has.
    telling_id: int = 0

    def has_other_ids(self, ids: Iterable[int]) -> bool:
        return any(self.telling_id <= i <= max(self.other_ids, default=-1) for i in ids)


def _classes(listing: str, void: tuple[int, ...] = (VOID,)) -> Classes:
    """From names with commas between, each perhaps followed by its colour."""
    names = {}
    colours = {}
    for class_id, entry in enumerate(listing.split(",")):
        name, _, colour = entry.partition("#")
        names[class_id] = name.strip()
        if colour:
            colours[class_id] = _colour(colour)
    return Classes(tuple(i for i in names if i not in void), names, colours, frozenset(void))


def _voc() -> Convention:
    classes = _classes(
        "background, aeroplane, bicycle, bird, boat, bottle, bus, car, cat, chair, cow, "
        "diningtable, dog, horse, motorbike, person, pottedplant, sheep, sofa, train, tvmonitor"
    )
    return Convention(replace(classes, colours={i: voc_colour(i) for i in (*classes.ids, VOID)}))


def _colours(by_id: dict[int, str]) -> dict[Colour, int]:
    """From each class's colours, with spaces between them."""
    return {_colour(text): i for i, texts in by_id.items() for text in texts.split()}


def _colour(text: str) -> Colour:
    red, green, blue = bytes.fromhex(text)
    return red, green, blue


_CITYSCAPES_LABEL_IDS = (7, 8, 11, 12, 13, 17, *range(19, 29), 31, 32, 33)

CONVENTIONS = {
    "voc": _voc(),
    "cityscapes": Convention(
        _classes(
            "road #804080, sidewalk #f423e8, building #464646, wall #66669c, fence #be9999, "
            "pole #999999, traffic light #faaa1e, traffic sign #dcdc00, vegetation #6b8e23, "
            "terrain #98fb98, sky #4682b4, person #dc143c, rider #ff0000, car #00008e, "
            "truck #000046, bus #003c64, train #005064, motorcycle #0000e6, bicycle #770b20"
        ),
        other_colours=_colours(
            {NO_CLASS: "000000 6f4a00 510051 faaaa0 e6968c b4a5b4 966464 96785a 00005a 00006e"}
        ),
        other_ids={label_id: i for i, label_id in enumerate(_CITYSCAPES_LABEL_IDS)},
        # Some tools write void as 19.
        telling_id=20,
    ),
    "ade20k": Convention(
        _classes(
            "unlabelled, wall, building, sky, floor, tree, ceiling, road, bed, windowpane, grass, "
            "cabinet, sidewalk, person, earth, door, table, mountain, plant, curtain, chair, car, "
            "water, painting, sofa, shelf, house, sea, mirror, rug, field, armchair, seat, fence, "
            "desk, rock, wardrobe, lamp, bathtub, railing, cushion, base, box, column, signboard, "
            "chest of drawers, counter, sand, sink, skyscraper, fireplace, refrigerator, "
            "grandstand, path, stairs, runway, case, pool table, pillow, screen door, stairway, "
            "river, bridge, bookcase, blind, coffee table, toilet, flower, book, hill, bench, "
            "countertop, stove, palm, kitchen island, computer, swivel chair, boat, bar, "
            "arcade machine, hovel, bus, towel, light, truck, tower, chandelier, awning, "
            "streetlight, booth, television receiver, airplane, dirt track, apparel, pole, land, "
            "bannister, escalator, ottoman, bottle, buffet, poster, stage, van, ship, fountain, "
            "conveyer belt, canopy, washer, plaything, swimming pool, stool, barrel, basket, "
            "waterfall, tent, bag, minibike, cradle, oven, ball, food, step, tank, trade name, "
            "microwave, pot, animal, bicycle, lake, dishwasher, screen, blanket, sculpture, hood, "
            "sconce, vase, traffic light, tray, ashcan, fan, pier, crt screen, plate, monitor, "
            "bulletin board, shower, radiator, glass, clock, flag",
            void=(0, VOID),
        )
    ),
    "loveda": Convention(
        _classes(
            "unlabelled #000000, background #ffffff, building #ff0000, road #ffff00, "
            "water #0000ff, barren #9f81b7, forest #00ff00, agriculture #ffc380",
            void=(0, VOID),
        )
    ),
    # SegNet's eleven classes, and the original 32 colours as they are usually grouped into those.
    "camvid": Convention(
        _classes(
            "sky #808080, building #800000, pole #c0c080, road #804080, pavement #3c28de, "
            "tree #808000, sign #c08080, fence #404080, car #400080, pedestrian #404000, "
            "bicyclist #0080c0, unlabelled #000000",
            void=(11, VOID),
        ),
        other_colours=_colours(
            {
                1: "008040 40c000 400040 c00080",
                2: "000040",
                3: "8000c0 c00040 ff4500",
                4: "0000c0 40c080 8080c0",
                5: "c0c000",
                6: "808040 004040",
                8: "4080c0 c080c0 c04080 804040",
                9: "c08040 4000c0 408040",
                10: "c000c0",
            }
        ),
    ),
    # Potsdam and Vaihingen. The labels with eroded edges have those in black.
    "isprs": Convention(
        _classes(
            "impervious surface #ffffff, building #0000ff, low vegetation #00ffff, tree #00ff00, "
            "car #ffff00, clutter #ff0000"
        ),
        other_colours=_colours({NO_CLASS: "000000"}),
        # MMSegmentation's, in which 0 is void.
        other_ids={i + 1: i for i in range(6)},
        telling_id=6,
    ),
    # Its land cover; its roads are plain masks.
    "deepglobe": Convention(
        _classes(
            "urban #00ffff, agriculture #ffff00, rangeland #ff00ff, forest #00ff00, "
            "water #0000ff, barren #ffffff, unknown #000000",
            void=(6, VOID),
        )
    ),
}
