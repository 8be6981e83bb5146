import codecs
import errno
import json
import os
import stat
from pathlib import Path

import pytest

from cms import paths
from cms.errors import CmsError
from cms.service.installing import client_settings

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and symlinks")

TEXT = '{\r\n    "name": "Zoë 修复 ✓",\r\n    "allow": ["a", "b"]\r\n}\r\n'
EDITED = TEXT.replace('"b"]', '"b"],\r\n    "added": 1')


@pytest.fixture
def path(tmp_path):
    (tmp_path / "client").mkdir()
    return tmp_path / "client" / "settings.json"


def save(path, values):
    file = client_settings.read(path)
    return client_settings.write(file, client_settings.render(file, values))


def add_key(path):
    return save(path, {**client_settings.read(path).values, "added": 1})


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "utf-16-le"),
    ],
)
def test_encoding_line_ends_and_layout_are_kept(path, mark, encoding):
    path.write_bytes(mark + TEXT.encode(encoding))
    backup = add_key(path)
    assert path.read_bytes() == mark + EDITED.encode(encoding)
    assert backup.read_bytes() == mark + TEXT.encode(encoding)


def test_a_legacy_code_page_and_lone_surrogates_pass_through(path):
    path.write_bytes(b'{"a": "Zo\xeb", "b": "\\ud83e"}')
    assert "Zo?" in client_settings.read(path).diff("{}")
    add_key(path)
    assert path.read_bytes() == b'{"a": "Zo\xeb", "b": "\\ud83e", "added": 1}'


@pytest.mark.parametrize("content", [b"", b" \r\n", codecs.BOM_UTF8, codecs.BOM_UTF16_LE])
def test_an_empty_file_holds_no_settings(path, content):
    path.write_bytes(content)
    add_key(path)
    assert json.loads(path.read_bytes()) == {"added": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1,\n}', "line [23]"),
        (b"// note\n{}", "no comments"),
        (b'{"a": NaN}', "NaN"),
        (b"[]", "one JSON object"),
        (b"null", "one JSON object"),
        (codecs.BOM_UTF16_LE + b"{", "not valid JSON"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="nesting"),
    ],
)
def test_what_is_no_json_object_is_refused(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(CmsError, match=cause) as refusal:
        add_key(path)
    assert str(path) in str(refusal.value)
    assert path.read_bytes() == content


def test_a_folder_is_refused(path):
    path.mkdir()
    with pytest.raises(CmsError, match="not a regular file"):
        add_key(path)


def test_repeated_keys_are_kept_and_reported(path):
    path.write_text('{"a": 1, "a": 2}')
    assert 'repeats the key "a"' in client_settings.read(path).warnings[0]
    add_key(path)
    assert path.read_text() == '{"a": 1, "a": 2, "added": 1}'


@pytest.mark.parametrize("wanted", [{"b": 3}, {}])
def test_a_shadowed_key_is_neither_revived_nor_dropped(path, wanted):
    path.write_text('{"a": 1, "a": 2, "b": 3}')
    with pytest.raises(CmsError, match="repeats a key"):
        save(path, wanted)


def test_each_content_has_its_own_backup(path):
    path.write_text('{"n": 0}')
    backups = [save(path, {"n": n}) for n in (1, 2, 0, 1)]
    assert [json.loads(backup.read_text())["n"] for backup in backups] == [0, 1, 2, 0]
    assert sorted(Path(paths.data_folder(), "backups").iterdir()) == sorted(set(backups))
    assert list(path.parent.iterdir()) == [path]


@posix_only
def test_the_mode_is_kept_and_the_backup_is_private(path):
    path.write_text("{}")
    path.chmod(0o664)
    backup = add_key(path)
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (path, backup, *backup.parents[:2])]
    assert modes == [0o664, 0o600, 0o700, 0o700]


@posix_only
@pytest.mark.parametrize("dangling", [False, True])
def test_a_symlink_stays_one(path, tmp_path, dangling):
    target = tmp_path / "dotfiles" / "claude.json"
    if not dangling:
        target.parent.mkdir()
        target.write_text("{}")
    path.symlink_to("../dotfiles/claude.json")
    add_key(path)
    assert os.readlink(path) == "../dotfiles/claude.json"
    assert json.loads(target.read_text()) == {"added": 1}


@posix_only
def test_a_symlink_loop_is_refused(path):
    path.symlink_to(path)
    with pytest.raises(CmsError, match="Cannot read"):
        add_key(path)


def test_a_read_only_file_is_refused(path):
    path.write_text("{}")
    path.chmod(0o444)
    with pytest.raises(CmsError, match="read-only"):
        add_key(path)
    assert path.read_text() == "{}"


def test_a_failed_write_leaves_the_file_whole_and_no_litter(path, monkeypatch):
    rename = os.replace

    def fail_for_the_settings(source, target):
        if target == path:
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(source, target)

    path.write_text("{}")
    monkeypatch.setattr(os, "replace", fail_for_the_settings)
    with pytest.raises(CmsError, match="No space left"):
        add_key(path)
    assert path.read_text() == "{}"
    assert list(path.parent.iterdir()) == [path]


def test_nothing_is_written_without_a_backup(path):
    path.write_text("{}")
    Path(paths.data_folder()).write_text("in the way")
    with pytest.raises(CmsError, match="claude-memory-system"):
        add_key(path)
    assert path.read_text() == "{}"


def test_a_change_by_another_program_is_not_overwritten(path):
    path.write_text("{}")
    file = client_settings.read(path)
    path.write_text('{"theirs": 1}')
    with pytest.raises(CmsError, match="Another program"):
        client_settings.write(file, '{"ours": 1}')
    assert path.read_text() == '{"theirs": 1}'


def test_the_diff_shows_no_secret(path):
    path.write_text(json.dumps({"env": {"API_KEY": "Fake" + "9pw"}}, indent=2))
    file = client_settings.read(path)
    diff = file.diff(client_settings.render(file, {**file.values, "added": 1}))
    assert '"API_KEY": "[REDACTED]"' in diff
    assert '+  "added": 1\n' in diff
