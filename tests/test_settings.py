import pytest

from falsetrail.errors import FalsetrailError
from falsetrail.settings import read_settings


def read(tmp_path, content):
    path = tmp_path / "falsetrail.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(path)


def test_a_file_as_windows_saves_it(tmp_path):
    settings = read(tmp_path, '\ufeff[details]\r\nEmail = " zoë@quillby.test "\r\nphone = []\r\n')
    assert settings.details == {"email": ("zoë@quillby.test",), "phone": ()}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("format = 2", "format 2 is unknown"),
        ('email = "a@b.test"', "goes under [details]"),
        ('[details]\nmail = "a@b.test"', "unknown category 'mail'"),
        ("[details]\nphone = 4155550199", "phone must be text in quotes"),
        ('[details]\nemail = "a at b"', "is not an email address"),
        ('[details]\nphone = "12"', "too short"),
        ('[details]\nemail = " "', "email is blank"),
        ("[details", "Expected ']'"),
        ('[accept]\nfile = "a.html"', "missing required field `finding` - at `accept[0]`"),
        ('[[public]]\npage = "a.html"', "unknown field `page` - at `public[0]`"),
        ('seed = "3"', "Expected `int`, got `str` - at `seed`"),
        ('keep = ["a@", ""]', "keep is blank"),
        ('source = "a"', "unknown setting"),
        ('[[public]]\nvalues = "a@b.test"', "needs pages or elements"),
        ('only = "p >"', "is not a CSS selector"),
        ('[details]\nname = "Zoë"'.encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(FalsetrailError, match=r"falsetrail\.toml: ") as raised:
        read(tmp_path, content)
    assert cause in str(raised.value)


def test_an_acceptance_covers_one_finding_in_its_files(tmp_path):
    settings = read(
        tmp_path,
        '[[accept]]\nfile = "cards"\nfinding = "020 7946 0123"\n'
        '[[accept]]\nfile = "a.html"\nfinding = "pixels"\nwhy = "a clock"',
    )
    assert settings.acceptance("cards/jo.vcf", "+44 20 7946 0123")
    assert settings.acceptance("a.html", "pixels").why == "a clock"
    assert not settings.acceptance("cards/jo.vcf", "+44 20 7946 0124")
    assert not settings.acceptance("b.html", "pixels")


def test_also_adds_up(tmp_path):
    settings = read(tmp_path, '[also]\nemail = "a@b.test"').overridden(also={"email": "c@b.test"})
    assert (settings.also, settings.details) == ({"email": ("a@b.test", "c@b.test")}, {})
