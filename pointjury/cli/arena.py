"""Commands that run and compare codecs, and make data sets for them."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from pointjury.cli.output import JsonFlag, note, print_json, print_table
from pointjury.errors import PointjuryError

app = typer.Typer()
arena = typer.Typer(help="Run codecs at matched bitrates, and compare them.", no_args_is_help=True)
app.add_typer(arena, name="arena")

SHOWN = 10  # Lines about single jobs or meshes. The files list them all.

Config = Annotated[Path, typer.Argument(help="The arena's settings file.")]
CodecName = Annotated[str, typer.Option(help="draco, gpcc-octree, gpcc-trisoup... `doctor` lists them.")]
CodecConfig = Annotated[Path | None, typer.Option(help="A settings file that describes the codec.")]
Options = Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A codec option. Repeatable.")]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, help="Jobs at a time. By default, one a core.")]


@arena.command()
def run(
    config: Config,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Code and measure every cloud with every codec at every rate. Finished jobs are kept."""
    from pointjury.analysis.rate_points import COLLAPSED
    from pointjury.arena.run import run_arena

    results = run_arena(config, workers=workers, scheduler=scheduler)
    about, failed = results.attrs, results[results.status == "failed"]
    missed = results[~results.on_target.fillna(True)]
    collapsed = results[results.fault == COLLAPSED]
    sequences = results[results.frames.notna()].drop_duplicates("source")
    _list("{source} is a sequence of {frames} frames.", sequences)
    if about["colourless"]:
        note(f"Geometry alone was coded, since {' and '.join(about['colourless'])} cannot code colour.")
    logs = [about["output"] / log for log in failed.log]
    _list("Failed: {source}, {condition}. {error} See {log}", failed.assign(log=logs))
    _list("Missed: {source}, {condition} came to {bpp:.4g} bpp ({miss:+.1%}).", missed)
    _list("Collapsed: {source}, {condition} has lost its shape.", collapsed)
    if json:
        print_json(results.astype(object).where(results.notna(), None).to_dict("records"))
    else:
        typer.echo(
            f"Jobs: {about['ran']:,} run, {about['kept']:,} kept from before; {len(failed):,} failed, "
            f"{len(missed):,} off target, {len(collapsed):,} collapsed. "
            f"Results: {about['output'] / 'results.csv'}"
        )
    if len(failed) == len(results):
        raise PointjuryError("Every job failed. Read a log, mend the cause and run the arena again.")


@arena.command()
def report(
    config: Config,
    bpp: Annotated[
        float | None, typer.Option(help="The rate to compare at. By default the middle one.")
    ] = None,
    anchor: Annotated[str | None, typer.Option(help="The codec that BD-rates are relative to.")] = None,
    group: Annotated[str | None, typer.Option(help="Report on this group of clouds alone.")] = None,
    cloud: Annotated[list[str] | None, typer.Option(help="Report on this cloud alone. Repeatable.")] = None,
    published: Annotated[
        list[Path] | None, typer.Option(help="A table of published rate points. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="By default OUTPUT/report.")] = None,
) -> None:
    """Write rate-distortion curves, BD-rates, running times and collapsed outputs as a report."""
    from pointjury.arena.report import report_arena

    page = report_arena(
        config, bpp=bpp, anchor=anchor, group=group, clouds=cloud or (), published=published or (), out=out
    )
    typer.echo(f"Wrote {page}")


@arena.command()
def encode(
    cloud: Annotated[Path, typer.Argument(help="The cloud to code, or a sequence's folder or pattern.")],
    codec: CodecName,
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the bitstream and decoded cloud.")],
    bpp: Annotated[float | None, typer.Option(help="The target, in bits per point of CLOUD.")] = None,
    parameter: Annotated[str | None, typer.Option(help="A rate parameter to use, in place of --bpp.")] = None,
    tolerance: Annotated[float, typer.Option(help="The share by which the rate may miss.")] = 0.03,
    colour: Annotated[bool, typer.Option(help="Code colour too, if the cloud and the codec have it.")] = True,
    frame_rate: Annotated[float, typer.Option(help="A sequence's frames a second, for Mbit/s.")] = 30,
    option: Options = None,
    config: CodecConfig = None,
    json: JsonFlag = False,
) -> None:
    """Code one cloud at a target rate, and decode it."""
    from pointjury.arena.encode import encode_cloud

    choices: dict[str, Any] = {"options": _parse(option), "config": config, "tolerance": tolerance}
    result = encode_cloud(
        cloud, codec, out, bpp=bpp, parameter=parameter, colour=colour, frame_rate=frame_rate, **choices
    )
    if result["on_target"] is False:
        colour_in_the_way = result["colour"] == "on" and result["miss"] > 0
        hint = " Colour takes part of the rate: see --no-colour." if colour_in_the_way else ""
        note(f"Missed {bpp:g} bpp by {result['miss']:+.1%}: the nearest was {result['bpp']:.4g} bpp.{hint}")
    if json:
        print_json(result)
    else:
        print_table(["", "value"], result.items())


@arena.command()
def decode(
    bitstream: Annotated[Path, typer.Argument(help="A bitstream that the arena wrote.")],
    codec: CodecName,
    out: Annotated[Path, typer.Option("--out", "-o", help="The PLY file to write, or a sequence's folder.")],
    option: Options = None,
    config: CodecConfig = None,
) -> None:
    """Decode a bitstream, undoing any scaling."""
    from pointjury.arena.encode import decode_file

    decoded = decode_file(bitstream, codec, out, options=_parse(option), config=config)
    typer.echo(f"Wrote {len(decoded):,} {'frames' if out.is_dir() else 'points'} to {out}")


@app.command()
def dataset(
    meshes: Annotated[Path, typer.Argument(help="A folder of OBJ, OFF, PLY or GLB meshes.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the clouds.")],
    points: Annotated[int, typer.Option(help="Distinct points in each cloud.")] = 500_000,
    bits: Annotated[int, typer.Option(help="The longest side spans 0 to 2^bits - 1.")] = 10,
    seed: Annotated[int, typer.Option(help="The same seed gives the same clouds.")] = 0,
    colour: Annotated[bool, typer.Option(help="Take colours from textures, materials and vertices.")] = True,
    workers: Workers = None,
    json: JsonFlag = False,
) -> None:
    """Sample a folder of meshes into clouds on an integer grid, with colours and normals."""
    from pointjury.arena.dataset import make_dataset

    made = make_dataset(meshes, out, points=points, bits=bits, seed=seed, colour=colour, workers=workers)
    written = made[made.status == "ok"]
    _list("Skipped: {mesh} {note}", made.drop(written.index))
    _list("Note: {mesh} {note}", written[written.note != ""])
    if json:
        print_json(made.astype(object).where(made.notna(), None).to_dict("records"))
    else:
        typer.echo(f"Sampled {len(written):,} of {len(made):,} meshes. The list is in {out / 'dataset.csv'}")
    if written.empty:
        raise PointjuryError(f"No mesh in {meshes} could be sampled. Mend the faults listed above.")


def _list(line: str, rows: Any) -> None:
    """Fill in `line` for the first rows of a DataFrame."""
    for row in rows.head(SHOWN).to_dict("records"):
        note(line.format_map(row))
    if len(rows) > SHOWN:
        note(f"... and {len(rows) - SHOWN:,} more.")


def _parse(options: list[str] | None) -> dict[str, Any]:
    """A value is read as TOML where it is valid TOML, and is otherwise text."""
    parsed = {}
    for option in options or []:
        key, equals, text = option.partition("=")
        if not equals:
            raise PointjuryError(f"--option {option} has no value. Write it as KEY=VALUE.")
        try:
            parsed[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            parsed[key.strip()] = text
    return parsed
