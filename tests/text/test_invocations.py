import itertools
import random
import shutil
import subprocess

import pytest

from cms.text import vocabulary
from cms.text.invocations import invocations
from cms.text.purposes import is_destructive, program
from cms.text.shell import split


def pytest_in(command):
    (found,) = (each for each in invocations(command) if each.purpose == "test")
    return found


def test_plumbing_is_left_out():
    found = invocations("cd api && ruff check . || true; CI=1 pytest -q 2>&1 | tail -5; echo done")
    assert [(each.text, each.words, each.purpose) for each in found] == [
        ("ruff check .", ("ruff", "check", "."), "lint"),
        ("CI=1 pytest -q", ("pytest", "-q"), "test"),
    ]
    assert invocations("git status && cat <<EOF\npytest\nEOF") == ()


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("source v/activate && pytest", "source v/activate && pytest"),
        ("export A=1; ls; export B=$A\npytest $B", "export A=1 && export B=$A && pytest $B"),
        ("set -a; . .env; set +a; pytest", "set -a && . .env && set +a && pytest"),
        ("(export A=1); pytest; export B=2", "pytest"),
        ("source v/activate && cd a/b && pytest", "source ../../v/activate && pytest"),
        ("cd /x && source v/activate && cd a && pytest", "source /x/v/activate && pytest"),
        ("pytest \\\n  -q >log </dev/null", "pytest -q"),
        ("A=1; pytest $HOME &", "pytest $HOME"),
    ],
)
def test_text_is_enough_to_repeat_the_step(command, text):
    found = pytest_in(command)
    assert (found.text, found.portable) == (text, True)


@pytest.mark.parametrize(
    "command",
    [
        "pytest -k 'a\nb'",
        "pytest <<EOF\nx\nEOF",
        "pytest <answers",
        "ls | xargs pytest",
        "ls | (cd a; pytest)",
        "for f in a b; do pytest $f; done",
        "if true; then pytest; fi",
        'F=a; pytest "${F}"',
        "read F; A=$F pytest",
        "A=1; export A; pytest",
        "A=1; export B=$A; pytest",
        "source a || source b; pytest",
        "export P=$PWD; cd a; pytest",
        "source v/activate; cd /x; pytest",
        "sleep 9 & pytest --pid $!",
        "pytest 'unclosed",
    ],
)
def test_not_portable(command):
    assert not pytest_in(command).portable


@pytest.mark.parametrize(
    ("before", "folder"),
    [
        ("", ""),
        ("cd ./a/ && cd b/../c &&", "a/c"),
        ("cd a; cd ..;", ""),
        ("cd ../a || exit 1;", "../a"),
        ("cd a; cd '/x y/';", "/x y"),
        ("cd 'C:\\x\\y';", "C:/x/y"),
        ("cd a; cd b; cd -;", "a"),
        ("pushd a; pushd b; popd;", "a"),
        ("(cd a);", ""),
        ("{ cd a; };", "a"),
        ("cd a && sleep 1 &", ""),
        ("cd a | cat;", ""),
        ("cd $X; cd /x;", "/x"),
        ("cd $X; cd a;", None),
        ("cd ~/a;", None),
        ("cd;", None),
        ("cd a || cd b;", None),
        ("if true; then cd a; fi;", None),
    ],
)
def test_folder(before, folder):
    assert pytest_in(f"{before} pytest").folder == folder


@pytest.mark.parametrize(
    ("command", "exit_seen", "decides_exit"),
    [
        ("pytest", True, True),
        ("cd a && export B=1 && source c && pytest 2>&1 && echo ok\n", True, True),
        ("make; pytest", True, True),
        ("(cd a && pytest)", True, True),
        ("yes | pytest", True, True),
        ("set -o pipefail; pytest | tail", True, True),
        ("set -e; pytest; echo ok", True, True),
        ("bash -c 'cd a && pytest'", True, True),
        ("make && pytest", True, False),
        ("pytest && cd a", True, False),
        ("make || true && pytest", True, True),
        ("set -euo pipefail; pytest | grep x; make", True, False),
        ("make || exit 1; pytest", True, False),
        ("make || pytest", False, True),
        ("bash -c 'pytest | tail'", False, True),
        ("pytest | tail", False, False),
        ("(pytest) | tail", False, False),
        ("pytest; echo $?", False, False),
        ("pytest || true", False, False),
        ("pytest && echo ok || echo no", False, False),
        ("pytest &", False, False),
        ("! pytest", False, False),
        ("set -e; make && pytest; ls", False, False),
        ("set -e; set +e; pytest; ls", False, False),
        ("test -f a && exit 0; pytest", False, False),
        ("if true; then pytest; fi", False, False),
        ("pytest &&", False, False),
    ],
)
def test_what_the_exit_status_says(command, exit_seen, decides_exit):
    found = pytest_in(command)
    assert (found.exit_seen, found.decides_exit) == (exit_seen, decides_exit)


def random_call(rng, names, size):
    if size == 1:
        return rng.choice(["", "", "", "! "]) + next(names)
    cut = rng.randrange(1, size)
    left, right = random_call(rng, names, cut), random_call(rng, names, size - cut)
    operator = rng.choice(["&&", "&&", "||", ";", "|"])
    right = f"({right} )" if operator == "|" and right.startswith("!") else right
    return rng.choice(["{}", "{}", "( {} )", "{{ {}; }}"]).format(f"{left} {operator} {right}")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_bears_out_every_claim_about_the_exit_status():
    rng = random.Random(1)
    calls = [
        options + random_call(rng, iter("abcd"), rng.randint(2, 4))
        for options in ("", "set -e; ", "set -o pipefail; ", "set -eo pipefail; ")
        for _ in range(20)
    ]
    runs = [(call, codes) for call in calls for codes in itertools.product((0, 1), repeat=4)]
    script = "".join(f"{name}() {{ printf {name} >&3; return ${name}; }}\n" for name in "abcd")
    for call, (a, b, c, d) in runs:
        script += f'a={a * 11} b={b * 12} c={c * 13} d={d * 14}; ( {call} ) 3>&1; echo ":$?"\n'
    done = subprocess.run(["bash"], input=script, capture_output=True, text=True, check=True)
    claims = 0
    for (call, codes), line in zip(runs, done.stdout.splitlines(), strict=True):
        ran, status = line.split(":")
        for found in invocations(call):
            index = "abcd".index(found.text)
            if status == "0" and found.exit_seen:
                assert found.text in ran and not codes[index], call
                claims += 1
            if status != "0" and found.decides_exit:
                assert int(status) == 11 + index, call
                claims += 1
    assert claims > 300


def test_any_text_is_read_without_an_error():
    rng = random.Random(1)
    syntax = r"""( ) { } ' " ` $( ${ $' (( [[ ]] \ ; ;; & && | || < > << <( # ! = a=b -- - -c -e"""
    keywords = "if fi for do done case in esac function time cd source export set run exec '' x"
    pieces = [*syntax.split(), *keywords.split(), "\n", "\0", "\ud83e"]
    programs = [*vocabulary.SUBCOMMANDS, *sorted(vocabulary.TASK_RUNNERS), "bash", "ssh", "python"]
    for _ in range(3_000):
        parts = [rng.choice(programs if rng.random() < 0.3 else pieces) for _ in range(8)]
        command = "".join(part + rng.choice(["", " ", " "]) for part in parts)
        assert all(found.words and found.purpose != "look" for found in invocations(command))
        for step in split(command):
            assert isinstance(program(step.words), str)
            assert isinstance(is_destructive(step.words), bool)
