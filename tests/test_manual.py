"""The manual: its commands run, its links lead somewhere, and it leaves out no command or setting."""

import json
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer.main
from pydantic import BaseModel
from typer.testing import CliRunner

import pointjury
from pointjury.cli import app
from pointjury.study.config import stimuli
from pointjury.study.config.study_toml import Demographic, StudyConfig
from tests.shapes import answer_all, blob, set_keys

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
CLI = typer.main.get_command(app)
SMALL = {"engine": '"cpu"', "size": 64, "frames": 4, "stills": 1, "bootstrap": 50, "metrics": '["standard"]'}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / page], re.DOTALL)


def documented(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["pointjury"]]


def commands(group=CLI, prefix=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*prefix, name))
        else:
            yield (*prefix, name), command


def follow(*pages, leave_out=()):
    """Run the pages' commands in order, and each of them once."""
    for words in dict.fromkeys(tuple(words) for page in pages for words in documented(page)):
        if words[0] == "serve":  # tests/server runs the real server. Here someone takes part in its app.
            answer_all(words[1])
        elif not any(word in words for word in leave_out):
            words = [str(path) for word in words for path in (Path().glob(word) if "*" in word else [word])]
            if words[0] == "plan":
                words += ["--studies", "50"]
            done = CliRunner().invoke(app, words, catch_exceptions=False)
            assert done.exit_code == 0, (words, done.output)
        if words[0] == "init":
            set_keys(Path(words[1]), **SMALL)


@pytest.fixture
def clouds(tmp_path, monkeypatch):
    """The files that the manual's examples name."""
    monkeypatch.chdir(tmp_path)
    for seed, source in enumerate(["loot", "chair"]):
        for condition, step in {"reference": 1, "vpcc": 2, "gpcc": 3, "draco": 5}.items():
            pointjury.write_ply(f"clouds/{condition}/{source}.ply", blob(seed, step=step))
    shutil.copy("clouds/reference/loot.ply", "original.ply")
    shutil.copy("clouds/draco/loot.ply", "decoded.ply")
    shutil.copytree("clouds/draco", "decoded")
    return tmp_path / "clouds"


def test_the_ranking_tutorial_and_the_pages_that_go_on_from_it(clouds):
    pages = "tutorial-ranking", "configuration", "running-a-study", "report", "data-formats"
    follow(*(f"docs/{page}.md" for page in pages), "README.md")
    assert "\\toprule" in Path("study/report/tables/scores.tex").read_text(encoding="utf-8")
    assert Path("study/report/figures/findings.pdf").is_file()
    page = Path("study/report/index.html").read_text(encoding="utf-8")
    assert "simulated" not in page.lower().split("</style>")[-1]
    shutil.copy("study/report/scores.csv", ".")
    shutil.copy("study/build/metrics.csv", ".")
    pointjury.export_answers("study", "answers.csv", simulated=True)
    follow("docs/statistics.md")
    follow("docs/correlation.md", leave_out=["icip2020.csv"])  # tests/statistics reproduces that table.


def test_the_metric_tutorial(clouds, monkeypatch):
    monkeypatch.chdir(clouds)
    pairs, votes = (block.splitlines()[0] for block in blocks("docs/tutorial-metrics.md", "csv"))
    for source in ("loot", "chair"):
        for codec, rating in {"vpcc": 4, "gpcc": 3, "draco": 1}.items():
            pairs += f"\n{source},{codec}-r1,{codec},reference/{source}.ply,{codec}/{source}.ply"
            votes += "".join(f"\ns{person},{source},{codec}-r1,{rating + person % 2}" for person in range(6))
    Path("pairs.csv").write_text(pairs)
    Path("votes.csv").write_text(votes)
    follow("docs/tutorial-metrics.md")
    page = Path("benchmark/index.html").read_text(encoding="utf-8")
    assert all(word in page for word in ("PLCC", "SROCC", "KROCC", "RMSE", "PCQM"))


def test_single_commands(clouds, monkeypatch):
    follow("docs/rendering.md", "docs/cloud-formats.md")
    assert Path("pictures/loot/rotation.gif").is_file()
    monkeypatch.chdir(clouds)
    follow("docs/metrics.md")


def test_the_python_page(clouds, monkeypatch):
    init = pointjury.init_study
    monkeypatch.setattr(
        pointjury,
        "init_study",
        lambda name, **given: set_keys(init(name, **given).folder.root, **SMALL),
    )
    names = {}
    exec("\n".join(blocks("docs/python-api.md", "python")), names)
    assert len(names["answers"]) == 47 * 2 * 2 * 3
    assert names["turn"].shape == (24, 256, 256, 3)
    assert names["scale"].leader == "c"


def test_every_function_is_documented():
    for name in pointjury.__all__:
        assert getattr(pointjury, name).__doc__
        assert re.search(rf"\b{name}\b", PAGES[ROOT / "docs/python-api.md"]), name


def test_every_documented_command_line_parses():
    known = dict(commands())
    for words in (words for page in PAGES for words in documented(page)):
        name = next(name for name in known if name == tuple(words[: len(name)]))
        known[name].make_context(name[-1], words[len(name) :])


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_and_option_is_documented(name, command):
    assert command.help and f"pointjury {' '.join(name)}" in MANUAL
    for option in command.params:
        assert option.help, option.name
        if option.opts[0].startswith("-"):
            assert any(flag in MANUAL for flag in option.opts + option.secondary_opts), option.opts


def test_every_setting_is_documented():
    tables = [value for key, value in StudyConfig() if isinstance(value, BaseModel) and key != "text"]
    keys = [
        key for table in (StudyConfig(), *tables) for key, value in table if not isinstance(value, BaseModel)
    ]
    for key in (*keys, *Demographic.model_fields, *stimuli.REQUIRED, *stimuli.OPTIONAL):
        assert f"`{key}`" in PAGES[ROOT / "docs/configuration.md"]


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            assert (page.parent / target).exists(), (page.name, target)
        assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[ROOT / "README.md"], page.name


def test_the_version_is_shown():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"pointjury {pointjury.__version__}\n"


def test_doctor_names_what_is_missing(cli):
    checks = {check["name"]: check for check in json.loads(cli("doctor", "--json").stdout)}
    assert all(checks[name]["ready"] for name in ("engine cpu", "codec draco", "extra cluster"))
    assert checks["engine open3d"]["ready"] == bool(find_spec("open3d"))
    assert not checks["codec autoencoder"]["ready"]
    remedy = "pointjury autoencoder train" if find_spec("constriction") else "pip install constriction"
    assert remedy in checks["codec autoencoder"]["detail"]
