"""The rate of a codec's output, and whether the output may stand for the rate that was asked of it."""

COLLAPSED, FAR_OFF = "collapsed", "far off"
COLLAPSED_DB = 20  # The CD-PSNR at which the typical error is a tenth of the cloud's diameter.
FAR_OFF_SHARE = 0.25


def output_fault(bpp: float | None, target_bpp: float | None, cd_psnr: float | None) -> str:
    """COLLAPSED if the shape is gone, FAR_OFF if the rate is not near the target, and otherwise empty.

    A value that is unknown is None or NaN.
    """
    if cd_psnr is not None and cd_psnr < COLLAPSED_DB:
        return COLLAPSED
    if bpp and target_bpp and abs(bpp / target_bpp - 1) > FAR_OFF_SHARE:
        return FAR_OFF
    return ""


def megabits_per_second(size: int, frames: int, frame_rate: float) -> float:
    """The rate of a bitstream of `size` bytes."""
    return 8 * size * frame_rate / frames / 1e6
