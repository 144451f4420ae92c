from pathlib import Path
from types import SimpleNamespace

import pytest

from falsetrail.bench.extractors.llm import LlmExtractor
from falsetrail.bench.extractors.llm.prompting import load_templates
from falsetrail.bench.models import Completion
from falsetrail.errors import FalsetrailError
from falsetrail.reading import View

FORMAT_1 = Path(__file__).parent / "fixtures" / "prompts-format-1.toml"
MODEL = SimpleNamespace(
    context_length=4000, count_tokens=len, complete=lambda prompts: [Completion("")] * len(prompts)
)


def test_a_researchers_file_adds_a_style_and_replaces_a_question():
    extractor = LlmExtractor(MODEL, style="terse", templates=FORMAT_1)
    answers = extractor.extract(View("Page"), ["email", "phone"])
    assert answers["email"].prompt == "Page\nCourriel, s’il vous plaît ? It pays $5.\n\nCourriel :"
    assert "phone number" in answers["phone"].prompt
    assert LlmExtractor(MODEL, templates=FORMAT_1).settings != LlmExtractor(MODEL).settings


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "prompts.toml"
    path.write_text(FORMAT_1.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load_templates(path) == load_templates(FORMAT_1)


def test_the_built_in_file_passes_the_checks():
    import falsetrail.bench.extractors.llm as package

    assert load_templates(Path(package.__file__).with_name("prompts.toml")) == load_templates()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("format = 2", "this release reads up to 1"),
        ("styles = [", "not valid TOML"),
        ("styles = 3", "styles must be a table"),
        ("[style.direct]", "unknown key style"),
        ("styles.direct.prompt = '$profile $emial'", "unknown placeholder"),
        ("styles.direct.prompt = '$profile costs $5'", "unknown placeholder"),
        ("styles.direct.prompt = '{profile}'", r"must contain \$profile"),
        ("[styles.new]", r"styles.new.prompt must contain \$profile"),
        ("stops.mark = '('", "not a regular expression"),
        ("categories.email.stop = 'never'", "must be one of"),
        ("categories.email.max_tokens = '9'", "must be a whole number"),
        ("categories.email.max_tokens = 0", "must be above 0"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "mine.toml"
    path.write_text(content, encoding="utf-8")
    with pytest.raises(FalsetrailError, match=f"mine.toml: .*{cause}"):
        load_templates(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FalsetrailError, match=r"absent\.toml"):
        load_templates(tmp_path / "absent.toml")
