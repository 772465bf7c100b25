import pytest

from pointjury.errors import PointjuryError
from pointjury.settings import read_settings
from pointjury.study.config.study_toml import StudyConfig

QUESTION = '[[demographics]]\nkey = "age"\nlabel = "Age?"\n'


def read(tmp_path, text):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    return read_settings(tmp_path / "study.toml", StudyConfig)


def test_the_default_questions_are_optional_and_cover_colour_vision_and_expertise():
    questions = StudyConfig().demographics
    assert {"colour_vision", "expertise"} <= {q.key for q in questions}
    assert not any(q.required for q in questions)


def test_words_in_any_case_and_a_code_without_quotes(tmp_path):
    assert read(tmp_path, '[analysis]\nmodel = "MOS"').analysis.model == "mos"
    config = read(
        tmp_path, 'Display = "GIF"\n[Render]\nengine = "Open3D"\n[recruiting]\ncompletion_code = 1234'
    )
    assert (config.display, config.render.engine, config.recruiting.completion_code) == (
        "gif",
        "open3d",
        "1234",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[recruiting]\ncompletion_url = "javascript:alert(1)"', "completion_url: .* is not a web address"),
        ('[recruiting]\ndeclined_url = "app.prolific.com/x"', "declined_url: .* is not a web address"),
        ('criteria = ["quality", "Quality"]', "'quality' is listed twice"),
        (QUESTION * 2, "'age' is listed twice"),
        (QUESTION.replace('"age"', '"my age"'), "cannot name a column"),
        ("[design]\nmax_cards = 1", "design.max_cards"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    with pytest.raises(PointjuryError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("saved", "line"),
    [
        ('\nconsent = "我同意参加"'.encode("gbk"), 2),
        ('\nconsent = "Я согласен"'.encode("cp1251"), 2),
        ('consent = "Grüße"\n\n# '.encode() + b"\x92", 3),
        ('consent = "Grüße"'.encode("utf-16"), 1),
    ],
)
def test_settings_that_are_not_utf_8_are_refused_at_their_line(tmp_path, saved, line):
    (tmp_path / "study.toml").write_bytes(saved)
    with pytest.raises(PointjuryError, match=f"line {line}: this is not UTF-8"):
        read_settings(tmp_path / "study.toml", StudyConfig)


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    (tmp_path / "study.toml").write_bytes('consent = """Я\r\n同意"""\r\n'.encode("utf-8-sig"))
    assert read_settings(tmp_path / "study.toml", StudyConfig).consent == "Я\n同意"
