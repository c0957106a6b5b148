"""Questions about colours and channels, which the files alone cannot settle."""

from inspector.core.errors import InputError
from inspector.files.encoding.colour_maps import colour_maps_of
from inspector.files.encoding.evidence import ValuePattern
from inspector.files.encoding.kinds import TruthEncoding, kind_choices
from inspector.files.encoding.majority import Majority
from inspector.files.encoding.packing import with_red_for_blue
from inspector.files.side_options import Answer, SideOptions, question, together

# So few colours lie on some colour map by chance.
_FEWEST_LEVELS = 6
_CHANNELS = ("red (0)", "green (1)", "blue (2)")
_HOW_TO_CHOOSE = (
    "choose one with `truth_channel` and `prediction_channel`, which count from 0 (R 0, G 1, B 2)."
)


def ask_about_continuous_colour(
    majority: Majority, options: SideOptions, truth: TruthEncoding | None = None
) -> InputError:
    seen = majority.by_pattern[ValuePattern.PACKED]
    if truth and (maps := colour_maps_of(seen.colours)):
        return _ask_about_a_heat_map(seen.example, options, maps)
    cause = f"{seen.example} holds different maps in its 3 channels"
    if seen.is_lossy:
        cause = f"{seen.example} is in colour and lossy, which blurs classes, or holds three maps"
    # Where a prediction packs maps into channels, a painted truth does too.
    sides = [options, truth.options] if truth and truth.evidence.colours else [options]
    return question(f"{cause}; {_HOW_TO_CHOOSE}", _channel_choices(*sides), can_be_tried=True)


def _channel_choices(*sides: SideOptions) -> dict[str, Answer]:
    return {
        f"Channel {name}": together(*(side.as_keywords(channel=i) for side in sides))
        for i, name in enumerate(_CHANNELS)
    }


def colour_map_choices(options: SideOptions, maps: list[str]) -> dict[str, Answer]:
    return {f"A heat map in {name}": options.as_keywords(colour_map=name) for name in maps[:2]}


def _ask_about_a_heat_map(name: str, options: SideOptions, maps: list[str]) -> InputError:
    return question(
        f'{name} is in the colours of a heat map; undo them with `colour_map="{maps[0]}"`.',
        colour_map_choices(options, maps),
    )


def ask_for_plane(name: str, options: SideOptions, count: int) -> InputError:
    """The first plane is mostly the background's, and the last often the sum of the others."""
    order = dict.fromkeys([1, count - 1, *range(2, count), 0])
    return question(
        f"{name} has scores for {count} classes, but the truth is a mask; choose the "
        "foreground's with `prediction_channel`, from 0.",
        {f"Channel {i}": options.as_keywords(channel=i) for i in order},
        can_be_tried=True,
    )


def check_colours_against_a_mask(
    colours: set[int], name: str, options: SideOptions, truth: TruthEncoding
) -> None:
    """Asks what a prediction of several colours means, where the truth has two classes."""
    if options.kind or len(colours) <= 2 or len(truth.ids) > 2:
        return
    if len(colours) >= _FEWEST_LEVELS and (maps := colour_maps_of(colours)):
        raise _ask_about_a_heat_map(name, options, maps)
    if truth.encoding.kind != "labels" and truth.encoding.by_colour is None:
        raise question(
            f"{name} has {len(colours)} colours, but the truth is a mask; give "
            '`prediction_kind="objects"`, or a `prediction_channel`.',
            kind_choices(options, "objects") | _channel_choices(options),
            can_be_tried=True,
        )


def check_listed_colours(
    colours: set[int], table: dict[int, int], name: str, options: SideOptions
) -> None:
    """Asks where a side has the classes' colours with red for blue, as OpenCV writes them."""
    if not colours <= table.keys() and set(map(with_red_for_blue, colours)) <= table.keys():
        raise question(
            f"{name} has the classes' colours with red for blue; say so with `swap_red_blue`.",
            {"Swap red and blue": options.as_keywords(swap_red_blue=True)},
        )
