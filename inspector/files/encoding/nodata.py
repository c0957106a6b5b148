"""What a file declares is believed, unless its nodata could be a class."""

from collections.abc import Set

from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding
from inspector.files.side_options import SideOptions, question


def check_nodata(
    seen: Evidence, encoding: Encoding, options: SideOptions, truth_ids: Set[int], void: Set[int]
) -> None:
    """`truth_ids` are the truth's classes, and `void` the values that are none."""
    if options.nodata:
        return
    keyword = options.keyword("nodata")
    for value, name in sorted(seen.nodata.items()):
        # 0 is the background of a mask, and in a prediction the same as nothing.
        is_background = value == 0 and not (options.is_truth and len(truth_ids) > 2)
        is_void = value in void or (options.is_truth and value in options.inputs.ignore)
        if not (is_background or is_void):
            as_void = options.as_keywords(nodata="void")
            as_value = options.as_keywords(nodata="value")
            choices = {"It marks missing data": as_void, "It is a value like any other": as_value}
            # As missing data, it would leave a mask with no foreground.
            is_foreground = encoding.kind == "mask" and value == encoding.peak
            raise question(
                f"{name} declares {value} as nodata, which could be a class; say which with "
                f"`{keyword}`: void or value.",
                dict(reversed(choices.items())) if is_foreground else choices,
            )
    if options.is_truth and not (options.inputs.as_is or options.renumber):
        _check_for_background(seen, options, void)


def _check_for_background(seen: Evidence, options: SideOptions, void: Set[int]) -> None:
    """Asks where all that is not the one object is void, so that nothing could be a false alarm."""
    values = seen.values.keys() - void
    markers = (seen.values.keys() & void) - set(options.inputs.ignore)
    if len(values) != 1 or values == {0} or not (markers or seen.with_blanks):
        return
    if markers:
        background = options.as_keywords(
            renumber=",".join(f"{value}:0" for value in sorted(markers))
        )
        cause = f"holds only {min(values)} and {min(markers)}, which stands for void"
    else:
        background = options.as_keywords(nodata="background")
        cause = f"holds only {min(values)} and nodata"
    raise question(
        f"{seen.example} {cause}, so has no background.",
        {"The rest is background": background, "The rest is not scored": {"as_is": True}},
    )
