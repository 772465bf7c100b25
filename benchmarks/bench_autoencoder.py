"""The autoencoder against G-PCC and Draco in the arena. docs/autoencoder.md gives the method.

POINTJURY_MODELS names a folder of trained models, which may hold in `no-rate/` those of --rate-weight 0.
With `tmc3` on the PATH and the outside data in POINTJURY_DATA, these commands give the published results:

    pointjury autoencoder shapes shapes --count 20000
    train="pointjury autoencoder train shapes --batch 64 --compile"
    $train -o models --epochs 60 --points 128
    $train -o models --epochs 150 --points 256 --points 512 --points 1024 --points 2048
    $train -o models/no-rate --epochs 60 --rate-weight 0
    POINTJURY_MODELS=models python -m benchmarks autoencoder
"""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import Result, Unavailable, need_data, need_program
from pointjury.arena.autoencoder.bitstream import split_stream
from pointjury.arena.autoencoder.entropy_coding import unpack_symbols
from pointjury.arena.autoencoder.model import Model, find_models, model_path, read_model, write_model
from pointjury.arena.autoencoder.training_set import write_training_shapes
from pointjury.arena.bjontegaard import bd_rate
from pointjury.arena.run import run_arena
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.meshes import read_mesh, sample_to_grid
from pointjury.clouds.write import write_ply
from pointjury.demo.shapes import chair, table

SHAPES, FIRST_SHAPE = 100, 2_000_000  # Far above the numbers of the training shapes.
POINTS, PEAK = 2048, 1023
PLOT = Path(__file__).parent / "results" / "autoencoder.png"
ANCHORS = {
    "gpcc-octree": [1 / 512, 1 / 256, 1 / 128, 1 / 90, 1 / 64, 1 / 45, 1 / 32, 1 / 22],
    "draco": [2, 3, 3.5, 4, 5, 6],
}
LABELS = {
    "autoencoder": "autoencoder",
    "gpcc-octree": "G-PCC octree",
    "draco": "Draco",
    "no-rate": "models trained without the rate term",
    "flat-tables": "the same latents with flat tables",
}
GOALS = {"gpcc-octree": 73.15, "no-rate": 19.3, "flat-tables": 19.3}
COUNTS = {"bpp": "whole files", "payload_bpp": "headers left out"}


def run():
    if "POINTJURY_MODELS" not in os.environ:
        raise Unavailable("POINTJURY_MODELS does not name a folder of trained models")
    models = Path(os.environ["POINTJURY_MODELS"]).resolve()
    need_program("tmc3")
    with tempfile.TemporaryDirectory() as scratch:
        write_clouds(Path(scratch) / "clouds")
        jobs = run_codecs(Path(scratch), models)
    generated = jobs[jobs.group == "generated"]
    curves = mean_curves(generated)
    for (codec, parameter), point in curves.loc[["autoencoder", "gpcc-octree"]].iterrows():
        rates = f"{point.bpp:.3f} bpp ({point.payload_bpp:.3f} without the header)"
        yield Result(
            f"{LABELS[codec]} at {parameter:.4g}, generated shapes", rates, figure=f"{point.d1_psnr:.2f} dB"
        )
    for anchor in curves.index.unique("codec").drop("autoencoder"):
        for count in COUNTS:
            yield saving(f"{SHAPES} generated shapes", generated, anchor, count, GOALS.get(anchor))
    for source, rows in jobs[jobs.group == "real"].groupby("source"):
        best = rows.loc[rows[rows.codec == "autoencoder"].d1_psnr.idxmax()]
        gpcc = rows[rows.codec == "gpcc-octree"].sort_values("d1_psnr")
        matched = np.exp(np.interp(best.d1_psnr, gpcc.d1_psnr, np.log(gpcc.bpp)))
        rates = f"{best.bpp:.3f} bpp", f"G-PCC octree {matched:.3f} bpp"
        yield Result(f"{source}, the best model ({best.parameter:.0f})", *rates, f"{best.d1_psnr:.2f} dB")
        for count in COUNTS:
            yield saving(source, rows, "gpcc-octree", count)
    for points, rows in generated[generated.codec == "autoencoder"].groupby("parameter"):
        coded, estimate = rows.payload_bpp.mean() * POINTS, rows.estimate.mean()
        figures = f"{coded:.1f} bits", f"{estimate:.1f} estimated", f"{coded / estimate - 1:+.1%}"
        yield Result(
            f"payload at {points:.0f} points", *figures, "within 5%", bool(abs(coded / estimate - 1) <= 0.05)
        )
    plot(curves, mean_curves(jobs[jobs.source == "real/chair-turned"]))


def write_clouds(folder):
    real = sample_to_grid(read_mesh(need_data("clouds/formats/chair.obj"), colour=False), POINTS, 10).points
    write_ply(folder / "real" / "chair.ply", Cloud(real))
    x, y, z = real.T  # It faces +x, and the generated chairs +z.
    write_ply(folder / "real" / "chair-turned.ply", Cloud(np.column_stack([z.max() - z, y, x])))
    write_ply(folder / "corners.ply", Cloud(np.array([[0, 0, 0], [PEAK] * 3], np.float32)))
    write_training_shapes(folder / "generated", {"chair": chair, "table": table}, SHAPES, first=FIRST_SHAPE)


def run_codecs(folder, models):
    for points, path in find_models(models).items():
        arrays = read_model(path).arrays
        flat = arrays | {"tables.counts": np.sign(arrays["tables.counts"])}
        write_model(model_path(folder / "flat", points), Model(flat, {}))
    learned = {"autoencoder": models, "flat-tables": folder / "flat", "no-rate": models / "no-rate"}
    lines = ['clouds = "clouds"', "views = false", "metrics = 'standard'", f"peak = {PEAK}"]
    lines += [f"codecs.{codec}.parameters = {values}" for codec, values in ANCHORS.items()]
    lines += [
        f'codecs.{codec} = {{ use = "autoencoder", options.models = {json.dumps(str(place))} }}'
        for codec, place in learned.items()
        if place.is_dir()
    ]
    (folder / "arena.toml").write_text("\n".join(lines), encoding="utf-8")
    jobs = run_arena(folder).astype({"parameter": float})
    assert (jobs.status == "ok").all(), jobs.error.dropna().tolist()
    # An anchor's header is taken as its whole file for two opposite corners, which errs in its favour.
    headers = jobs[jobs.source == "corners"].set_index("condition").bytes
    jobs["payload_bytes"] = jobs.bytes - jobs.condition.map(headers)
    tables = {points: read_model(path).tables for points, path in find_models(models).items()}
    for job in jobs[~jobs.codec.isin(list(ANCHORS))].itertuples():
        payload = split_stream((folder / "results" / job.bitstream).read_bytes())[2]
        jobs.loc[job.Index, "payload_bytes"] = len(payload)
        if job.codec == "autoencoder":
            pairs = zip(tables[job.parameter], unpack_symbols(payload, tables[job.parameter]), strict=True)
            jobs.loc[job.Index, "estimate"] = sum(np.log2(row.sum() / row[symbol]) for row, symbol in pairs)
    return jobs.assign(payload_bpp=8 * jobs.payload_bytes / jobs.reference_points)


def mean_curves(jobs):
    return jobs.groupby(["codec", "parameter"])[[*COUNTS, "d1_psnr"]].mean()


def saving(shapes, jobs, anchor, count, goal=None):
    curves = mean_curves(jobs)
    theirs, ours = (curves[curves[count] > 0].loc[codec] for codec in (anchor, "autoencoder"))
    change, low, high = bd_rate(theirs[count], theirs.d1_psnr, ours[count], ours.d1_psnr)
    figure = f"{change:+.1f}% over {low:.1f} to {high:.1f} dB" if np.isfinite(change) else "no overlap"
    row = Result(f"BD-rate on D1, {shapes}, {COUNTS[count]}", "autoencoder", LABELS[anchor], figure)
    if goal:
        row.goal, row.met = f"-{goal}%", bool(-change >= goal)
    return row


def plot(generated, real):
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    titles = (f"{SHAPES} unseen generated chairs and tables", "One real chair, turned to face as they do")
    for axes, curves, title in zip(
        figure.subplots(1, 2, sharey=True), (generated, real), titles, strict=True
    ):
        for codec, marker in zip(("autoencoder", *ANCHORS), "os^", strict=True):
            axes.plot(
                "bpp", "d1_psnr", data=curves.loc[codec], marker=marker, markersize=4, label=LABELS[codec]
            )
        axes.set(xscale="log", xlabel="bits per point, whole files", title=title, xlim=(0.05, 8))
        axes.set_xticks([0.1, 0.3, 1, 3], ["0.1", "0.3", "1", "3"])
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("D1 PSNR (dB)")
    figure.axes[0].legend(loc="lower right")
    figure.suptitle("Models trained on generated chairs and tables", fontsize=10)
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=100)
