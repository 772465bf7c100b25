"""Running MPEG's pc_error, and reading what it prints under our keys."""

import re
from pathlib import Path

LINES = {
    "acd_ref_dec": "mse1 (p2point)",
    "acd_dec_ref": "mse2 (p2point)",
    "hd": "h. (p2point)",
    "d1_psnr": "mseF,PSNR (p2point)",
    "acd_ref_dec_p2pl": "mse1 (p2plane)",
    "acd_dec_ref_p2pl": "mse2 (p2plane)",
    "hd_p2pl": "h. (p2plane)",
    "d2_psnr": "mseF,PSNR (p2plane)",
    "y_psnr": "c[0],PSNRF",
    "u_psnr": "c[1],PSNRF",
    "v_psnr": "c[2],PSNRF",
}


def pc_error_command(program: str, reference: Path, decoded: Path, peak: float) -> list[str]:
    options = ["--color=1", "--hausdorff=1", f"--resolution={peak}", "--nbThreads=2"]
    return [program, "-a", str(reference), "-b", str(decoded), *options]


def pc_error_values(output: str) -> dict[str, float]:
    printed = {" ".join(name.split()): value for name, value in re.findall(r"^(.+): (\S+)$", output, re.M)}
    return {key: float(printed[line]) for key, line in LINES.items() if line in printed}


def disagreements(ours: dict[str, float], theirs: dict[str, float]) -> dict[str, tuple[float, float]]:
    """The values that differ by more than 0.001 dB, or by more than 1e-5 of a distance."""
    return {
        key: (ours[key], value)
        for key, value in theirs.items()
        if ours[key] != value and not abs(ours[key] - value) <= (1e-3 if "psnr" in key else 1e-5 * value)
    }
