"""Answers from elsewhere: every distance worked out by brute force."""

import numpy as np

from tests.clouds.shapes import squared_distances

BT709 = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]]) / 255


def merged(cloud):
    points, firsts, groups = np.unique(cloud.points, axis=0, return_index=True, return_inverse=True)
    colours = np.array([cloud.colours[groups == group].mean(axis=0) // 1 for group in range(len(points))])
    return points, colours, cloud.normals[firsts].astype(float)


def tie_sets(squared):
    for row in squared:
        order = np.argsort(row, kind="stable")
        exact = int((row == row.min()).sum())
        looked_at = order[: min(30, max(10, exact // 5 * 5 + 5))]
        steps = np.append(np.diff(row[looked_at]), np.inf)
        yield looked_at[: np.argmax(steps > 1e-12 * row.min()) + 1]


def one_way(points, colours, others, other_colours, other_normals):
    squared = squared_distances(points, others)
    planes, means = [], []
    for point, ties in zip(points, tie_sets(squared), strict=True):
        planes.append((((point - others[ties]) * other_normals[ties]).sum(axis=1) ** 2).mean())
        means.append(np.floor(other_colours[ties].mean(axis=0) + 0.5))
    return squared.min(axis=1), np.array(planes), (((colours - means) @ BT709.T) ** 2).mean(axis=0)


def brute_force(reference, decoded, peak):
    (a, a_colours, a_normals), (b, b_colours, _) = merged(reference), merged(decoded)
    squared = squared_distances(a, b)
    gives, nearest = squared == squared.min(axis=1, keepdims=True), squared == squared.min(axis=0)
    gives = np.where(gives.any(axis=0), gives, nearest)
    b_normals = gives.T @ a_normals / gives.sum(axis=0)[:, None]
    there, back = (
        one_way(a, a_colours, b, b_colours, b_normals),
        one_way(b, b_colours, a, a_colours, a_normals),
    )
    levels = [np.floor(np.round(c @ BT709[0] * 255, 6) + 0.5).astype(int) for c in (a_colours, b_colours)]
    shares = [np.bincount(level, minlength=256) / len(level) for level in levels]
    values = {"luma_hist": np.linalg.norm(shares[0] - shares[1])}

    def psnr(signal, error):
        return np.inf if error < 1e-30 else 10 * np.log10(signal / error) if signal else np.nan

    for part, (suffix, mpeg) in enumerate([("", "d1_psnr"), ("_p2pl", "d2_psnr")]):
        means = there[part].mean(), back[part].mean()
        values[f"acd_ref_dec{suffix}"], values[f"acd_dec_ref{suffix}"] = means
        values[f"cd{suffix}"] = cd = sum(means) / 2
        values[f"cd_psnr{suffix}"] = psnr(squared_distances(a.astype(float), a).max(), cd)
        values[f"hd{suffix}"] = max(there[part].max(), back[part].max())
        values[f"vqoe{suffix}"] = 0.6597 * cd * (1023 / peak) ** 2 + 0.3403 * values["luma_hist"]
        values[mpeg] = psnr(3 * peak**2, max(means))
    for name, error in zip("yuv", np.maximum(there[2], back[2]), strict=True):
        values[f"{name}_psnr"] = psnr(1, error)
    return values
