"""`cms shell` and `cms tui` as real processes, with pipes and with a terminal."""

import base64
import os
import select
import signal
import struct
import subprocess
from contextlib import contextmanager

import pytest

from cms.service.memory.browsing import memories
from cms.service.syncing import sync
from tests.support import SCRIPTS, SHOP, Transcript, cms, proven, stored_bytes, wait_until

needs_a_terminal = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")


@pytest.fixture(autouse=True)
def history():
    proven("uv run pytest -q", "Run the tests")
    Transcript("a").run("grep 'đổi [b]' x |\n\twc -l").save()
    sync()


def shell(data, *arguments, code=0):
    command = [SCRIPTS / "cms", "shell", "-p", SHOP, *arguments]
    done = subprocess.run(command, input=data, capture_output=True)
    assert done.returncode == code, done.stderr
    return [each.decode().replace("\r\n", "\n") for each in (done.stdout, done.stderr)]


def stated():
    found = memories(project=SHOP, every_status=True)
    return {each["text"]: (each["kind"], each["status"]) for each in found}


def test_piped_lines_print_what_the_commands_print_and_no_prompt():
    found = cms("search", "pytest", "-p", SHOP).stdout
    id = found.split()[0]
    lines = f"pytest\n\n\\recall pytest\n\\inspect {id}\n\\context run the tests\n\\q\npytest\n"
    shown = cms("show", id).stdout + cms("context", "run the tests", "-p", SHOP).stdout
    assert shell(lines.encode()) == [found + found + shown, ""]


def test_a_bad_line_says_what_was_lost_and_the_next_is_read():
    lines = [
        r"\remember wish | a pony",
        r"\remember decision",
        r"\inspect nothing",
        r"\contextualize many",
        r"\mode sleep",
        "x" * 500_000,
        r"\mode memory",
        r"\\server\share is slow",
        "y " * 15_000,
        "ls | wc counts files",
        "-",
        r"\mode search",
        "not stored",
        r"\REMEMBER Architecture note | a | b",
        r"\remember no kind given",
        r"\contextualize 9",
        r"\recall",
    ]
    printed, remarks = shell("\n".join(lines).encode(), code=1)
    failures = [line for line in remarks.splitlines() if line.startswith("cms: line ")]
    causes = {
        1: "Nothing was stored: 'wish' is no kind",
        2: "Nothing was stored. Give a text",
        3: "Nothing has the id",
        4: "takes a number",
        5: "search or memory",
        6: "over 100,000 characters",
        8: "Nothing was stored",
        9: "Nothing was stored. The text has 29,999",
    }
    for failure, (number, cause) in zip(failures, causes.items(), strict=True):
        assert failure.startswith(f"cms: line {number}: ") and cause in failure
    assert {text: kind for text, (kind, _) in stated().items()} == {
        "ls | wc counts files": "note",
        "-": "note",
        "a | b": "architecture_note",
        "no kind given": "note",
    }
    assert "Job " in printed and printed.count("no kind given") == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_people_save_it(encoding):
    shell("\\mode memory\r\nCafé opens early\r\nTea is free".encode(encoding))
    assert set(stated()) == {"Café opens early", "Tea is free"}


def test_invalid_bytes_and_an_agents_constraint():
    shell("\\remember constraint | Đổi ".encode() + b"\xff\x00 now\n", "--as-agent")
    ((text, standing),) = stated().items()
    assert text.startswith("Đổi \ufffd") and standing == ("constraint", "candidate")


def test_refusals_and_what_is_loaded():
    assert "`cms shell`" in cms("tui", code=2).stderr
    assert "neither a folder nor a project" in cms("shell", "-p", "nowhere", code=1).stderr
    for command in ("shell", "--help"):
        imported = cms(command, PYTHONPROFILEIMPORTTIME="1").stderr
        assert "cms.cli.screen" in imported and "textual\n" not in imported


@contextmanager
def in_a_terminal(*arguments, **streams):
    """Gives the process, a way to type, and a way to wait for output."""
    import fcntl
    import termios

    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, 140, 0, 0))
    environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
    child = subprocess.Popen(
        [SCRIPTS / "cms", *arguments],
        **{"stdin": theirs, "stdout": theirs, "stderr": theirs} | streams,
        env=environment | {"TERM": "xterm-256color"},
        start_new_session=True,
    )
    unread = bytearray()

    def has_come(text):
        while select.select([ours], [], [], 0)[0]:
            unread.extend(os.read(ours, 65536))
        return text in unread

    def expect(text):
        wait_until(lambda: has_come(text.encode()))
        del unread[: unread.index(text.encode()) + len(text.encode())]

    try:
        yield child, lambda keys: os.write(ours, keys.encode()), expect
    finally:
        child.kill()
        child.communicate()
        os.close(ours)
        os.close(theirs)


@needs_a_terminal
def test_the_shell_at_a_terminal_recalls_lines_and_survives_ctrl_c(home):
    pytest.importorskip("readline")
    with in_a_terminal("shell", "-p", SHOP) as (child, type, expect):
        expect("search> ")
        type("\\inspect zanzibar\r")
        expect("Nothing has the id")
        expect("search> ")
        type("\x1b[A\r")
        expect("Nothing has the id 'zanzibar'")
        expect("search> ")
        type("\\mode memory\r")
        expect("memory> ")
        type("half a thought")
        expect("half a thought")
        child.send_signal(signal.SIGINT)
        expect("memory> ")
        type("A whole one\r")
        expect("memory> ")
        type("\x04")
        assert child.wait(60) == 0
    assert set(stated()) == {"A whole one"}
    files = b"".join(path.read_bytes() for path in home.glob(".*") if path.is_file())
    assert b"zanzibar" not in files + stored_bytes()


@needs_a_terminal
def test_the_tui_draws_on_the_terminal_and_prints_the_command_alone_into_a_pipe():
    command = "grep 'đổi [b]' x |\n\twc -l".encode()
    with in_a_terminal("tui", "-p", SHOP, stdout=subprocess.PIPE) as (child, type, expect):
        expect("Latest commands")
        expect("─" * 50)
        type("\\mode memory\rTyped ahead\rAnd more\r\\mode search\rgrep\x19")  # all at once
        expect(f"\x1b]52;c;{base64.b64encode(command).decode()}\a")
        type("\r")
        expect("\x1b[?1049l")  # the screen is given back
        assert (child.stdout.read(), child.wait(60)) == (command + b"\n", 0)
    assert set(stated()) == {"Typed ahead", "And more"}
