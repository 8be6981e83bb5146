from pathlib import Path

import pytest

from cms import paths, settings
from cms.errors import CmsError
from tests.support import configure

CONFIG = "[sync]\nexclude = ['~/café']\n[inject]\nbudget_ms = 250\n"


def values():
    return {name: getattr(settings.load(), name) for name in settings.Settings.__slots__}


def test_the_template_states_the_defaults():
    defaults = values()
    lines = settings.TEMPLATE.splitlines()
    configure("\n".join(line.removeprefix("# ") if " = " in line else line for line in lines))
    assert values() == defaults


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(encoding, newline):
    configure("")
    Path(paths.config()).write_bytes(CONFIG.replace("\n", newline).encode(encoding))
    for _ in ("parsed", "cached"):
        assert (settings.load().exclude, settings.load().budget_ms) == (["~/café"], 250)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[sync", "line 1|end of document"),
        ("exclude = []", r"no setting 'exclude'.*\[sync\] exclude"),
        ("[sync]\nexclude = '~/a'", "must be a list of folders"),
        ('[sync]\nexclude = ["C:\\Users\\me"]', "single quotes"),
        ('[sync]\nexclude = ["D:\\temp\\new"]', "single quotes"),
        ("[inject]\nenabled = 'no'", "true or false"),
        ("[inject]\nbudget_ms = -1", "whole number"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * (settings.MAX_BYTES + 1), "larger than 1 MB"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    configure(text)
    with pytest.raises(CmsError, match=cause):
        settings.load()


def test_the_environment_wins(monkeypatch):
    configure(CONFIG)
    monkeypatch.setenv("CMS_BUDGET_MS", "7")
    assert settings.load().budget_ms == 7
    monkeypatch.setenv("CMS_BUDGET_MS", "soon")
    with pytest.raises(CmsError, match="CMS_BUDGET_MS"):
        settings.load()
