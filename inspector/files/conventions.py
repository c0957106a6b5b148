"""The classes of well-known data sets, by name."""

from dataclasses import dataclass, field

from inspector.core.colours import voc_colour
from inspector.core.sample import Classes, Colour

VOID = 255


@dataclass(frozen=True)
class Convention:
    classes: Classes
    # Colours that its painted labels use for what is not scored.
    void_colours: tuple[Colour, ...] = ()
    # Class ids by the ids of another numbering that its files use. All others of that are void.
    other_ids: dict[int, int] = field(default_factory=dict)


def _classes(listing: str, void: tuple[int, ...] = (VOID,)) -> Classes:
    """From names with commas between, each perhaps followed by its colour."""
    names = {}
    colours = {}
    for class_id, entry in enumerate(listing.split(",")):
        name, _, colour = entry.partition("#")
        names[class_id] = name.strip()
        if colour:
            red, green, blue = bytes.fromhex(colour)
            colours[class_id] = red, green, blue
    return Classes(tuple(i for i in names if i not in void), names, colours, frozenset(void))


def _voc() -> Convention:
    classes = _classes(
        "background, aeroplane, bicycle, bird, boat, bottle, bus, car, cat, chair, cow, "
        "diningtable, dog, horse, motorbike, person, pottedplant, sheep, sofa, train, tvmonitor"
    )
    classes.colours.update({i: voc_colour(i) for i in (*classes.ids, VOID)})
    return Convention(classes)


_CITYSCAPES_LABEL_IDS = (7, 8, 11, 12, 13, 17, *range(19, 29), 31, 32, 33)
_BLACK = (0, 0, 0)

CONVENTIONS = {
    "voc": _voc(),
    "cityscapes": Convention(
        _classes(
            "road #804080, sidewalk #f423e8, building #464646, wall #66669c, fence #be9999, "
            "pole #999999, traffic light #faaa1e, traffic sign #dcdc00, vegetation #6b8e23, "
            "terrain #98fb98, sky #4682b4, person #dc143c, rider #ff0000, car #00008e, "
            "truck #000046, bus #003c64, train #005064, motorcycle #0000e6, bicycle #770b20"
        ),
        void_colours=(
            _BLACK,
            (111, 74, 0),
            (81, 0, 81),
            (250, 170, 160),
            (230, 150, 140),
            (180, 165, 180),
            (150, 100, 100),
            (150, 120, 90),
            (0, 0, 90),
            (0, 0, 110),
        ),
        other_ids={label_id: i for i, label_id in enumerate(_CITYSCAPES_LABEL_IDS)},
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
    # SegNet's eleven classes.
    "camvid": Convention(
        _classes(
            "sky #808080, building #800000, pole #c0c080, road #804080, pavement #3c28de, "
            "tree #808000, sign #c08080, fence #404080, car #400080, pedestrian #404000, "
            "bicyclist #0080c0, unlabelled #000000",
            void=(11, VOID),
        )
    ),
    # Potsdam and Vaihingen. The labels with eroded edges have those in black.
    "isprs": Convention(
        _classes(
            "impervious surface #ffffff, building #0000ff, low vegetation #00ffff, tree #00ff00, "
            "car #ffff00, clutter #ff0000"
        ),
        void_colours=(_BLACK,),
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
