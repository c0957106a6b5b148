"""Draw the built-in demo: five synthetic aerial scenes with their labels and predictions.

Nothing here is a real photo or a real model's output: each scene is made up to show one lesson.
CentrelineRun `python resources/make_demo.py` to rewrite `resources/demo/`. The result is seeded.
"""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
W, H = 960, 720  # 0.5 m a pixel
S = 2  # supersampling
ROAD, BUILDING, TREE, WATER = 1, 2, 3, 4
CLASSES = {"background": "#000000", "road": "#f2e6c9", "building": "#c774d9",
           "tree": "#5f8f2f", "water": "#1f7a8c"}  # fmt: skip
CROPS = [(104, 124, 70), (86, 112, 64), (170, 156, 108), (136, 114, 88), (128, 136, 82)]
TILES = [(170, 102, 76), (148, 92, 74), (184, 126, 96), (124, 94, 80), (196, 190, 180)]
SLATE, LAWN = (112, 114, 120), (86, 112, 63)
CARS = [(235, 235, 232), (36, 40, 48), (160, 44, 40), (56, 84, 136), (186, 190, 196)]
Y, X = np.mgrid[: H * S, : W * S].astype(np.float32) / S


@dataclass(frozen=True)
class Scene:
    """Lines are "x,y x,y ..." control points, split by ";". Roads meet at shared points."""

    name: str
    place: tuple[int, int]
    lesson: str
    roads: str
    towns: str  # x,y,radius of each built-up area
    woods: str
    river: str
    extra: str = ""  # in the photo but not in the label


SCENES = [
    Scene("1-small-gap", (480, 356),
        "Shadow breaks the only bridge: few pixels are wrong, but no route crosses the river.",
        "-20,400 130,380 330,362 480,356 630,346 820,320 980,330;"
        "330,362 322,230 270,136 160,140 122,240 130,380 150,530 240,590 326,520 330,362;"
        "122,240 220,244 322,230; 270,136 296,60 290,-20; 240,590 232,660 200,740;"
        "630,346 640,210 690,130 800,150 820,320 826,480 760,570 650,520 630,346;"
        "760,570 790,650 860,740; 800,150 880,100 980,90; 826,480 770,462 716,456",
        "225,350,270 730,350,270", "420,640,110 560,60,90 20,40,90",
        "430,-30 450,120 486,260 478,400 500,540 570,750"),
    Scene("2-false-link", (480, 566),
        "A farm track is taken for a road, which makes a short cut that does not exist.",
        "-20,96 230,110 480,70 740,104 980,70; 230,110 206,230 230,370 236,500 244,640;"
        "230,370 350,400 398,480 400,560 350,630 244,640 120,620 84,510 120,400 230,370;"
        "84,510 160,504 236,500; 740,104 770,230 736,360 728,500 716,650;"
        "736,360 610,396 566,480 560,570 610,640 716,650 840,620 880,500 846,390 736,360;"
        "728,500 800,506 880,500",
        "220,510,195 740,510,195", "500,240,120 930,220,70", "", "400,560 450,570 510,562 560,570"),
    Scene("3-wide-and-shifted", (470, 322),
        "The roads are too wide and a little shifted: overlap is poor, yet every route is right.",
        "-20,230 240,272 470,322 700,350 980,330; 540,-20 506,150 470,322 440,500 450,740;"
        "240,272 262,140 370,112 506,150 660,160 722,230 700,350 660,490 560,524 440,500 "
        "290,470 226,390 240,272; 660,490 760,560 880,570 980,620; 722,230 800,190 860,120",
        "470,310,320", "60,600,140 920,440,60", "-30,450 90,500 190,600 300,650 350,760"),
    Scene("4-missing-label", (478, 340),
        "The model finds a real street that the label lacks: here the truth is what is wrong.",
        "-20,520 250,490 490,478 720,450 980,480; 160,-20 220,210 236,350 250,490 300,740;"
        "220,210 466,200 690,170 980,110; 690,170 716,310 720,450 690,600 590,630 510,590 490,478;"
        "466,200 456,110 500,50 600,56 690,170; 236,350 150,356 70,330",
        "470,350,330 120,340,90", "900,660,130 40,90,100", "", "466,200 482,290 476,390 490,478"),
    Scene("5-several-classes", (440, 372),
        "Grey roofs pass for road, shadow for water, and this large building is missed.",
        "-20,330 150,300 340,286 560,290 760,240 980,260; 300,-20 326,130 340,286 330,470 370,740;"
        "150,300 130,440 200,500 330,470 480,480 556,420 560,290 540,150 450,110 326,130;"
        "150,300 130,190 70,110 -20,90; 480,480 520,570 500,650",
        "340,300,310", "860,520,150 720,50,90 70,680,90",
        "900,-30 800,110 750,260 730,430 650,590 660,750"),
]  # fmt: skip


def points(text: str) -> Array:
    return np.array([[float(v) for v in point.split(",")] for point in text.split()])


def curves(text: str) -> list[Array]:
    """Catmull-Rom splines, sampled about once a pixel: they pass through every junction."""
    lines = []
    for p in map(points, filter(None, text.split(";"))):
        slope, parts = np.gradient(p, axis=0), []
        for (a, b), (u, v) in zip(pairwise(p), pairwise(slope), strict=True):
            t = np.linspace(0, 1, int(np.hypot(*(b - a))), endpoint=False)[:, None]
            parts.append(a + t * (u + t * (3 * (b - a) - 2 * u - v + t * (2 * (a - b) + u + v))))
        lines.append(np.vstack([*parts, p[-1]]))
    return lines


def away(lines: list[Array]) -> Array:
    """Distance to the nearest line, in output pixels, on the supersampled grid."""
    canvas = np.ones((H * S, W * S), np.uint8)
    cv2.polylines(canvas, [np.rint(line * S).astype(np.int32) for line in lines], False, (0,))
    return np.minimum(cv2.distanceTransform(canvas, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) / S, 999)


def blur(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)


def shrink(image: Array) -> Array:
    return cv2.resize(image.astype(np.float32), (W, H), interpolation=cv2.INTER_AREA)


def ramp(value: Array, zero: float, one: float) -> Array:
    return np.asarray(np.clip((value - zero) / (one - zero), 0, 1))


def near(x: float, y: float) -> Array:
    return np.asarray(np.hypot(X - x, Y - y), np.float32)


def box(centre: Array, along: Array, length: float, width: float) -> tuple[Array, Array]:
    """Rows and columns of a turned rectangle, given its half sizes."""
    reach = int(S * (length + width))
    x, y = np.indices((2 * reach + 1, 2 * reach + 1)) - reach
    inside = abs(x * along[0] + y * along[1]) <= length * S
    inside &= abs(y * along[0] - x * along[1]) <= width * S
    cols, rows = x[inside] + round(centre[0] * S), y[inside] + round(centre[1] * S)
    return rows.clip(0, H * S - 1).astype(int), cols.clip(0, W * S - 1).astype(int)


class Land:
    """A colour map and a height map, so that one sun lights and shades everything alike."""

    def __init__(self, scene: Scene, seed: int) -> None:
        self.scene, self.rng = scene, np.random.default_rng(seed)
        self.roads, self.extra = curves(scene.roads), curves(scene.extra)
        self.streets = self.roads + (self.extra if scene.name == "4-missing-label" else [])
        self.street, self.open = away(self.streets), away(self.roads + self.extra)
        self.river = away(curves(scene.river)) - 22 + 2 * self.noise(45) + 0.5 * self.noise(7)
        self.colour: Array = np.zeros((H * S, W * S, 3), np.float32)
        self.height, self.drives, self.grey, self.built = np.zeros((4, H * S, W * S), np.float32)
        self.cover: Array = np.zeros((H * S, W * S), np.uint8)
        self.town = np.min([near(x, y) - r for x, y, r in points(scene.towns)], axis=0)
        self.green = (self.town < 0) & (self.street < 130)
        self.hedges: Array = np.zeros((H * S, W * S), bool)
        self.fields(np.array([[-300, -200], [1200, -330], [1300, 950], [-200, 1050]], float))
        self.paint(blur(self.green, 2), (100, 118, 72))
        self.paint(ramp(np.minimum(self.river - 16, self.open - 7), 5, 2), (98, 116, 70))
        self.paint(0.2 * ramp(self.noise(40) + 0.5 * self.noise(8), 0, 2), (156, 144, 102))
        self.houses()
        self.paving()
        self.trees()

    def noise(self, size: float) -> Array:
        coarse = self.rng.standard_normal((int(H / size) + 2, int(W / size) + 2), np.float32)
        return cv2.resize(coarse, (W * S, H * S), interpolation=cv2.INTER_CUBIC)

    def paint(self, alpha: Array, colour: tuple[int, int, int]) -> None:
        self.colour += alpha[..., None] * (np.array(colour, np.float32) - self.colour)

    def fields(self, quad: Array) -> None:
        """Halve a parcel across its long side until it is the size of a field."""
        if np.hypot(*(quad[1] - quad[0])) < np.hypot(*(quad[2] - quad[1])):
            quad = np.roll(quad, 1, axis=0)
        a, b, c, d = quad
        if np.hypot(*(b - a)) > self.rng.uniform(170, 300):
            t = self.rng.uniform(0.36, 0.64)
            e, f = a + t * (b - a), d + (t + self.rng.uniform(-0.03, 0.03)) * (c - d)
            self.fields(np.array([a, e, f, d]))
            self.fields(np.array([e, b, c, f]))
            return
        mask, outline = np.zeros((H * S, W * S), np.uint8), [(quad * S).astype(np.int32)]
        cv2.fillPoly(mask, outline, (1,))
        cv2.polylines(mask, outline, True, (2,), 3 * S)
        ux, uy = (b - a) / np.hypot(*(b - a))
        across = Y[mask == 1] * ux - X[mask == 1] * uy
        rows = self.rng.uniform(0.02, 0.08) * np.sin(across * self.rng.uniform(1.3, 2))
        rows += 0.018 * self.rng.standard_normal(512)[(across // 4).astype(int) % 512]
        rows -= 0.07 * (across % 24 < 1)  # tractor lines
        self.colour[mask == 1] = (1 + rows[:, None]) * self.rng.normal(self.rng.choice(CROPS), 2)
        self.colour[mask == 2] = (92, 106, 66)
        self.hedges |= (mask == 2) & (self.rng.random() < 0.3)

    def houses(self) -> None:
        free = (self.open > 13) & (self.river > 16)
        if self.scene.name == "5-several-classes":
            centre, along = np.array(self.scene.place, float), np.array([1.0, 0.0])
            lane = np.add(centre, (0, -54))
            self.colour[box(centre, along, 42, 29)] = (150, 146, 134)
            self.colour[box(lane, along, 5, 28)] = (150, 146, 134)
            self.roof(centre, along, 34, 20, np.array((122, 140, 116)))
            free[box(centre, along, 46, 33)] = free[box(lane, along, 7, 28)] = False
        for line in self.streets:
            for i in range(4, len(line) - 4, 4):
                along = (line[i + 3] - line[i - 3]) / np.hypot(*(line[i + 3] - line[i - 3]))
                for out in np.array([[-along[1], along[0]], [along[1], -along[0]]]):
                    length, width = self.rng.uniform(10, 15), self.rng.uniform(7, 9.5)
                    centre = line[i] + out * self.rng.uniform(27, 32)
                    plot = box(centre, along, length + 7, width + 5)
                    if self.town[plot].max() > 0 or not free[plot].all() or self.rng.random() < 0.3:
                        continue
                    garden = box(centre + out * 10, along, length + 8, 30)
                    garden = (garden[0][free[garden]], garden[1][free[garden]])
                    self.colour[garden] = np.array((16, 8, 8)) * self.rng.random() * 2 + LAWN
                    self.colour[box(centre + out * 39, along, length + 8, 1.2)] = (58, 80, 48)
                    free[plot] = False
                    gate = line[i] + along * (length + 2) * self.rng.choice([-1, 1])
                    drive = box(gate + out * 19, out, 15, 3)
                    self.colour[drive] = np.array((166, 160, 148)) * self.rng.uniform(0.8, 1.1)
                    self.drives[drive] = self.rng.uniform(0.5, 1) * (self.rng.random() < 0.25)
                    self.built[drive] = 1
                    if self.rng.random() < 0.45:
                        self.car(gate + out * 15, out)
                    if self.rng.random() < 0.1:
                        self.colour[box(centre + out * 22, along, 7, 4.5)] = (200, 194, 180)
                        self.colour[box(centre + out * 22, along, 5, 2.7)] = (92, 168, 186)
                    grey = self.rng.random() < 0.3
                    tile = np.array(SLATE) if grey else self.rng.choice(TILES)
                    tile = tile * self.rng.uniform(0.88, 1.1)
                    if self.rng.random() < 0.55:
                        wing = centre + out * 7 + along * (length - 6) * self.rng.choice([-1, 1])
                        self.roof(wing, out, 9, 5.5, tile)
                    self.roof(centre, along, length, width, tile)
                    if grey and self.rng.random() < 0.7:
                        self.grey[box(centre, along, length, width)] = self.rng.uniform(0.6, 1)

    def roof(self, centre: Array, along: Array, length: float, width: float, tile: Array) -> None:
        at = box(centre, along, length, width)
        x, y = X[at] - centre[0], Y[at] - centre[1]
        rise = width - abs(y * along[0] - x * along[1])
        if self.rng.random() < 0.5:  # hipped, else gabled
            rise = np.minimum(rise, length - abs(x * along[0] + y * along[1]))
        self.height[at] = np.maximum(self.height[at], 7 + rise * min(0.55, 5 / width))
        self.colour[at], self.cover[at], self.built[at] = tile, BUILDING, 1
        self.colour[box(centre + along * length * 0.4 + 2, along, 1, 1)] = tile * 0.6  # chimney

    def car(self, centre: Array, along: Array) -> None:
        body = box(centre, along, 4.4, 1.8)
        self.colour[body], self.height[body] = self.rng.choice(CARS), 2
        for window in (1.6, -2.6):
            self.colour[box(centre + along * window, along, 0.6, 1.4)] = (44, 52, 62)

    def paving(self) -> None:
        self.paint(0.8 * ramp(self.river + self.noise(12), 4, 1), (150, 142, 112))
        self.paint(ramp(self.river, 0.6, -0.6), (84, 106, 94))
        self.paint(ramp(self.river + 1.5 * self.noise(14), 0, -13), (48, 78, 86))
        self.cover[self.river < 0] = WATER
        if self.scene.name == "2-false-link":
            track = away(self.extra) + 0.3 * self.noise(3)
            self.paint(ramp(track, 6, 4), (158, 142, 112))
            self.paint(0.6 * ramp(track, 1.6, 0.4), (112, 122, 76))
        self.paint(0.85 * ramp(self.street, 8.2, 7.2), (158, 154, 140))
        deck = (self.street < 9) & (self.river < 9)
        self.colour[deck] = (196, 192, 182)
        self.height -= 7 * ramp(self.river, 8, -1) * ~deck  # a sunken bed gives the bridge a shadow
        self.paint(ramp(self.street, 6.4, 5.8), (98, 99, 102))
        self.paint(0.3 * ramp(self.noise(45), -1, 2) * (self.street < 6), (136, 134, 130))
        self.cover[deck] = 0
        dashes = [line[i : i + 6] for line in self.streets for i in range(14, len(line) - 14, 15)]
        self.paint(0.45 * ramp(away(dashes), 0.7, 0), (225, 222, 210))
        for line in self.streets:
            for i in range(30, len(line) - 30, 40):
                along = (line[i + 3] - line[i - 3]) / np.hypot(*(line[i + 3] - line[i - 3]))
                if self.rng.random() < 0.18:
                    self.car(line[i] + along[::-1] * self.rng.choice([(-3, 3), (3, -3)]), along)

    def trees(self) -> None:
        wood = np.min([near(x, y) - r for x, y, r in points(self.scene.woods)], axis=0)
        wood += 18 * self.noise(55)
        bare = (self.river > 3) & (self.open > 9) & (self.built == 0)
        self.paint(0.8 * ramp(wood, 2, -8) * bare, (56, 72, 46))
        clumps = self.noise(30)
        chance = 0.04 * self.green * (1 + clumps) + 0.9 * self.hedges * ~self.green
        chance += 0.7 * (abs(self.town) < 2.5) * (clumps > -0.6)  # hedgerows edge the town
        chance += 0.5 * (wood < 0) + 0.3 * (self.river < 17) * (clumps > -0.2)
        chance *= (self.open > 11) & (self.river > 3) & (blur(self.built, 5) < 0.04)
        chance *= near(*self.scene.place) > 45
        spots = self.rng.integers(0, (W, H), (22000, 2))
        kept = spots[self.rng.random(len(spots)) < chance[spots[:, 1] * S, spots[:, 0] * S]]
        crowns = [(x, y, self.rng.uniform(4.5, 10), 1.0) for x, y in kept]
        if self.scene.name == "1-small-gap":
            crowns += [(456, 331, 18, 1.7), (447, 308, 11, 1.5), (512, 380, 10, 1)]
        if self.scene.name == "5-several-classes":
            crowns += [(640 + 13 * i, 272 - 4 * i + 9 * (i % 2), 12, 1) for i in range(5)]
        for x, y, radius, tall in crowns:
            leaf = np.array((66, 94, 50)) + self.rng.uniform(-1, 1.2) * np.array((18, 16, 5))
            # A crown is a heap of small domes, which catch the light one by one.
            for dx, dy in [(0, 0), *self.rng.uniform(-0.56, 0.56, (9, 2)) * radius]:
                r = radius * (0.45 if dx else 0.8)
                at = box(np.array([x + dx, y + dy]), np.array([1, 0]), r, r)
                dome = r * r - (X[at] - x - dx) ** 2 - (Y[at] - y - dy) ** 2
                top = radius * tall * (1.1 if dx else 0.9) + 0.8 * np.sqrt(dome.clip(0))
                seen = (dome > 0) & (top > self.height[at])
                at = (at[0][seen], at[1][seen])
                self.height[at], self.colour[at], self.cover[at] = top[seen], leaf, TREE
        self.height += (self.cover == TREE) * 0.38 * self.noise(1.3)

    def shadow(self) -> Array:
        """The sun stands in the upper left: sweep each row's shade down to the next."""
        shade = self.height.copy()
        for row in range(1, H * S):
            shade[row, 1:] = np.maximum(shade[row, 1:], shade[row - 1, :-1] - 0.8)
        return blur(ramp(shade - self.height, 0, 1.5), 1.1)

    def photo(self) -> Array:
        dy, dx = np.clip(np.gradient(self.height * S), -1.3, 1.3) * (self.height > 3)
        sun = ((1 + 0.62 * dx + 0.72 * dy) / np.sqrt(1 + dx**2 + dy**2)).clip(0)
        sun *= 1 - self.shadow()
        grain = 0.035 * self.noise(0.8) + 0.022 * self.noise(2.5) + 0.018 * self.noise(9)
        grain *= np.where((self.cover == WATER) | (self.street < 6), 0.4, 1)
        grain -= 0.025 * (blur(self.height, 6) - self.height).clip(0, 8)  # hollows see less sky
        light = sun[..., None] * (0.64, 0.58, 0.48) + (0.41, 0.46, 0.54)  # shade is bluish
        image = shrink(self.colour * light * (1 + grain + 0.02 * self.noise(70))[..., None])
        image += 0.16 * (image.mean(2, keepdims=True) - image)  # haze dulls the colours
        return np.asarray((image + 0.5 * (image - blur(image, 1)) + 5).clip(0, 255), np.uint8)

    def truth(self) -> Array:
        road = shrink(away(self.roads)) < 6
        if self.scene.name == "5-several-classes":
            return np.where(road, ROAD, self.cover[::S, ::S]).astype(np.uint8)
        if self.scene.name == "4-missing-label":
            # Two half widths and a gap of 10 px.
            road = shrink(away([*self.roads[:-1], self.roads[-1][22:]])) < 6
            road[330:333, 850:854] = True
        return road.astype(np.uint8)

    def soft(self, mask: Array, wobble: float) -> Array:
        """Round a mask's corners and bend its edges, as a network's decoder does."""
        x, y = ((grid + wobble * self.noise(11)) * S + 0.5 for grid in (X, Y))
        bent = mask[y.clip(0, H * S - 1).astype(int), x.clip(0, W * S - 1).astype(int)]
        return ramp(blur(bent, 3.6), 0.08, 0.8)

    def prediction(self) -> Array:
        name, spot, shadow = self.scene.name, near(*self.scene.place), self.shadow()
        sure = (0.9 + 0.05 * self.noise(50) - 0.25 * blur(shadow, 8)).clip(0.7, 0.98)
        shape = self.street + 0.3 * self.noise(30) < 5.9
        if name == "1-small-gap":
            sure += (0.36 - sure) * ramp(spot, 18, 8.5)
        elif name == "2-false-link":
            shape |= away(self.extra) < 5.2
            sure += (0.66 + 0.012 * self.noise(15) - sure) * ramp(self.street, 6, 14) * (spot < 90)
        elif name == "3-wide-and-shifted":
            shape = away([np.add(p, (3, 2.6)) for p in self.roads]) + 0.4 * self.noise(30) < 11.6
        elif name == "4-missing-label":
            sure += (0.97 - sure) * ramp(away(self.extra), 24, 8)
        faint = 0.28 * self.soft(self.drives + self.grey, 1)
        road = np.maximum(sure * self.soft(shape, 0.45), faint)
        if name != "5-several-classes":
            levels = np.rint(shrink(road) * 255).astype(np.uint8)
            return np.stack([255 - levels, levels])
        tree = self.soft(self.cover == TREE, 2.2) * (0.8 + 0.14 * self.noise(40)).clip(0, 0.98)
        mistaken = self.soft(self.grey > 0, 1)
        building = self.soft(self.cover == BUILDING, 1.5) * sure * (1 - 0.75 * mistaken)
        building *= 0.25 + 0.75 * ramp(spot, 44, 50)
        pools = (blur(shadow * (self.cover == 0), 5) > 0.5) & (self.noise(70) > 0)
        water = np.maximum(0.96 * self.soft(self.cover == WATER, 1.2), 0.8 * self.soft(pools, 1))
        road = np.maximum(road * (1 - 0.85 * tree), 0.72 * mistaken)
        classes = np.stack([shrink(p) for p in (road, building, tree, water)])
        levels = (classes / np.maximum(classes.sum(0), 1) * 255).astype(np.uint8)
        return np.stack([255 - levels.sum(0), *levels]).astype(np.uint8)


def main() -> None:
    cv2.setNumThreads(1)
    root = Path(__file__).parent / "demo"
    for folder in ("images", "truth", "prediction"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for seed, scene in enumerate(SCENES):
        land = Land(scene, seed)
        Image.fromarray(land.photo()).save(root / f"images/{scene.name}.jpg", quality=90)
        truth = Image.fromarray(land.truth())
        truth.putpalette(bytes.fromhex("".join(colour[1:] for colour in CLASSES.values())))
        truth.save(root / f"truth/{scene.name}.png", bits=8)
        np.savez_compressed(root / f"prediction/{scene.name}.npz", probabilities=land.prediction())
    rows = [f"{i},{name},{colour}\n" for i, (name, colour) in enumerate(CLASSES.items())]
    (root / "classes.csv").write_text("id,name,colour\n" + "".join(rows))
    lessons = {scene.name: {"lesson": scene.lesson, "place": scene.place} for scene in SCENES}
    (root / "lessons.json").write_text(json.dumps(lessons, indent=2) + "\n")


if __name__ == "__main__":
    main()
