"""The most that the inspector takes on. Past these it refuses before it allocates."""

PIXELS = 20_000**2
# Pixels times channels, so that per-class scores are bounded too.
VALUES = 2_000_000_000
SIDE = 60_000
CLASSES = 4096
# Of a TIFF. Finding a page takes the longer the later it comes.
PAGES = 1100
# Of one polygon in pixels. Drawing takes memory and time for each of them.
OUTLINE = 2_000_000
GRAPH_FILE_BYTES = 512 * 2**20
TEXT_FILE_BYTES = 64 * 2**20
GRAPH_SEGMENTS = 5_000_000
CENTRELINE_PIXELS = 10_000_000
CONTROL_NODES = 1_000_000
# Past a limit, a prediction is noise only if it also has this many times what the truth has.
NOISE_FACTOR = 4


def traced_nodes(pixels: int) -> int:
    """More junctions and ends than this are noise: a dense city has one in 2,000 pixels."""
    return max(20_000, pixels // 1000)
