"""Questions about colours and channels, which the files alone cannot settle."""

from inspector.core.errors import InputError
from inspector.files.encoding.colour_maps import colour_maps_of
from inspector.files.encoding.evidence import ValuePattern
from inspector.files.encoding.kinds import kind_choices
from inspector.files.encoding.majority import Majority
from inspector.files.encoding.packing import with_red_for_blue
from inspector.files.encoding.prediction import colour_map_choices
from inspector.files.side_options import SideOptions, question, together

# So few colours lie on some colour map by chance.
_FEWEST_LEVELS = 6
_CHANNELS = ("red (0)", "green (1)", "blue (2)")
_HOW_TO_CHOOSE = (
    "choose one with `truth_channel` and `prediction_channel`, which count from 0 (R 0, G 1, B 2)."
)


def ask_about_continuous_colour(
    role: str, majorities: dict[str, Majority], sides: dict[str, SideOptions]
) -> InputError:
    seen = majorities[role].by_pattern[ValuePattern.PACKED]
    if not sides[role].is_truth and (maps := colour_maps_of(seen.colours)):
        return _ask_about_a_heat_map(seen.example, sides[role], maps)
    cause = f"{seen.example} holds different maps in its 3 channels"
    if seen.is_lossy:
        cause = f"{seen.example} is in colour and lossy, which blurs classes, or holds three maps"
    # Where one side packs maps into channels, a painted truth does too.
    roles = dict.fromkeys(
        [role, "truth"] if majorities.get("truth", majorities[role]).evidence.colours else [role]
    )
    choices = {
        f"Channel {name}": together(*(sides[own].as_keywords(channel=i) for own in roles))
        for i, name in enumerate(_CHANNELS)
    }
    return question(f"{cause}; {_HOW_TO_CHOOSE}", choices)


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
    )


def check_colours_against_a_mask(
    used: dict[str, set[int]], majorities: dict[str, Majority], sides: dict[str, SideOptions]
) -> None:
    """Asks what a prediction of several colours means, where the truth has two classes."""
    truth = majorities.get("truth")
    if truth is not None and truth.family != "mask" and len(used.get("truth", range(3))) > 2:
        return
    for role, colours in used.items():
        options = sides[role]
        name = majorities[role].evidence.example
        if options.is_truth or options.kind or len(colours) <= 2:
            continue
        if len(colours) >= _FEWEST_LEVELS and (maps := colour_maps_of(colours)):
            raise _ask_about_a_heat_map(name, options, maps)
        if "truth" not in used:
            channels = {
                f"Channel {n}": options.as_keywords(channel=i) for i, n in enumerate(_CHANNELS)
            }
            raise question(
                f"{name} has {len(colours)} colours, but the truth is a mask; give "
                '`prediction_kind="objects"`, or a `prediction_channel`.',
                kind_choices(options, "objects") | channels,
            )


def check_listed_colours(
    used: dict[str, set[int]],
    table: dict[int, int],
    majorities: dict[str, Majority],
    sides: dict[str, SideOptions],
) -> None:
    """Asks where a side has the classes' colours with red for blue, as OpenCV writes them."""
    for role, colours in used.items():
        if not colours <= table.keys() and set(map(with_red_for_blue, colours)) <= table.keys():
            raise question(
                f"{majorities[role].evidence.example} has the classes' colours with red for blue; say "
                "so with `swap_red_blue`.",
                {"Swap red and blue": sides[role].as_keywords(swap_red_blue=True)},
            )
