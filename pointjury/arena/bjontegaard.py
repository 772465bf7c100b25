"""BD-rate and BD-PSNR of a codec against an anchor, from their rate points."""

from numpy.typing import ArrayLike

from pointjury.analysis.bjontegaard import Difference, quality_difference, rate_difference


def bd_rate(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The percentage of rate spent beyond the anchor's for the same quality. Negative is a saving.

    Each argument is one curve (points,), or one curve per row (curves, points) padded with NaN. Quality is
    higher where it is better. The result's `low` and `high` are the range of quality that the curves share.
    """
    return rate_difference(anchor_bpp, anchor_quality, bpp, quality)


def bd_quality(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The quality gained over the anchor at the same rate, in the quality's unit: BD-PSNR, for a PSNR.

    The arguments are those of `bd_rate`. The result's `low` and `high` are the range of rates, in bpp.
    """
    return quality_difference(anchor_bpp, anchor_quality, bpp, quality)
