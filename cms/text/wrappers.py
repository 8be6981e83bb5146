"""Find the real program behind wrappers such as `timeout`, `uv run` and `docker compose exec`."""

from cms.text.shell import is_assignment, split

MAX_WRAPPERS = 8

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "fish", "ksh"))

# Programs that run their operands, with how many operands of their own come first.
_WRAPPERS = {"timeout": 1, "gtimeout": 1, "flock": 1, "taskset": 1} | dict.fromkeys(
    "env time sudo doas nice ionice nohup setsid stdbuf exec command builtin caffeinate xargs "
    "watch npx pnpx bunx uvx corepack cross-env dotenv xvfb-run valgrind strace unbuffer "
    "chronic xcrun".split(),
    0,
)

# The same, for programs that do so only under a subcommand.
_RUN = "poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba coverage doppler op devbox"
_WRAPPING_SUBCOMMANDS: dict[str, dict[str, int]] = {
    **{name: {"run": 0} for name in _RUN.split()},
    **{name: {"exec": 0} for name in "bundle rbenv pyenv asdf fnm composer opam".split()},
    "uv": {"run": 0, "tool run": 0},
    "npm": {"exec": 0, "x": 0},
    "pnpm": {"exec": 0, "dlx": 0},
    "yarn": {"exec": 0, "dlx": 0},
    "bun": {"x": 0},
    "direnv": {"exec": 1},
    "rustup": {"run": 1},
    "docker": {"run": 1, "exec": 1},
    "docker-compose": {"run": 1, "exec": 1},
}

# Programs whose command follows a marker, whatever stands before it.
_MARKERS = {
    "nix": ("-c", "--command"),
    "kubectl": ("--",),
    "aws-vault": ("--",),
    "mise": ("--",),
}

_SYNONYMS = {
    "py": "python", "pypy": "python", "nodejs": "node", "gradlew": "gradle", "mvnw": "mvn",
    "gmake": "make", "podman": "docker", "podman-compose": "docker-compose", "tofu": "terraform",
    "bundler": "bundle", "bazelisk": "bazel", "oc": "kubectl", "flyctl": "fly",
}  # fmt: skip

_CONTAINER_OPTIONS = (
    "-e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --entrypoint "
    "--network --platform --mount -l --label"
)

# Options that take the next word as their value, which is therefore no operand.
_VALUED = {
    name: frozenset(options.split())
    for names, options in {
        "timeout gtimeout": "-s --signal -k --kill-after",
        "env": "-u --unset -C --chdir",
        "sudo doas": "-u --user -g --group -C -D",
        "nice ionice watch": "-n -c --interval",
        "time": "-f -o",
        "strace": "-e -o -p -s",
        "xvfb-run": "-s -n",
        "xargs": "-I -n -P -L -d -s -a",
        "dotenv": "-e -f -v",
        "npx pnpx bunx": "-p --package -w --workspace --prefix",
        "npm": "-w --workspace --prefix -C --package --registry --loglevel",
        "pnpm": "-F --filter -C --dir --reporter --package --workspace-concurrency",
        "yarn bun": "--cwd --filter -F",
        "turbo lerna": "-F --filter --scope --concurrency",
        "nx": "-p --projects",
        "uv uvx pipx": "--with --with-requirements --from --spec -p --python --project --package "
        "--directory --extra --group --only-group --env-file --index",
        "poetry pdm": "-C --directory -P -p --project",
        "conda mamba micromamba pixi": "-n --name -p --prefix -e --environment",
        "coverage": "--source --rcfile --include --omit --data-file",
        "python": "-W -X",
        "node tsx ts-node": "-r --require --import --loader --env-file",
        "ruby": "-I -r",
        "java": "-cp -classpath",
        "docker": f"{_CONTAINER_OPTIONS} -H --host --context --gpus",
        "docker-compose": f"{_CONTAINER_OPTIONS} -f --file --project-name --project-directory "
        "--profile",
        "kubectl helm": "-n --namespace --context --kube-context --kubeconfig",
        "aws gcloud az": "--profile --region --project",
        "git": "-C -c --git-dir --work-tree",
        "gh": "-R --repo",
        "ssh": "-i -p -o -l -F -J -L -R -D",
        "make ninja": "-C --directory -f --file -I -o",
        "just task": "-f --justfile -d --working-directory --dir -t --taskfile",
        "mise": "-C --cd -E --env -j --jobs",
        "go": "-C",
        "cargo": "-Z --config --color --manifest-path",
        "gradle": "-p --project-dir -x --exclude-task --tests --console",
        "mvn": "-pl --projects -f --file -P -s -T -rf",
        "xcodebuild": "-scheme -project -workspace -destination -configuration -sdk -target",
    }.items()
    for name in names.split()
}
_NONE: frozenset[str] = frozenset()
_MAY_WRAP = {*_WRAPPERS, *_WRAPPING_SUBCOMMANDS, *_MARKERS, "python"}


def program(words: tuple[str, ...]) -> str:
    """The base name of the real program: "cms" for `uv run cms search x`."""
    name, words = unwrap(words)
    script = inline_script(name, words) if name in SHELLS else None
    if script and len(steps := split(script)) == 1:
        words = unwrap(steps[0].words)[1]
    return _base_name(words[0]) if words else ""


def unwrap(words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """The real command's words, and the name that tables know it by: "python" for python3.12."""
    if not words:
        return "", words
    for _ in range(MAX_WRAPPERS):
        name = _usual_name(words[0])
        if name not in _MAY_WRAP:
            return name, words
        if name == "docker" and words[1:2] == ("compose",):
            name, words = "docker-compose", (words[0], *words[2:])
        start = _start_of_wrapped(name, words)
        if not 0 < start < len(words):
            return name, words
        words = words[start:]
    return _usual_name(words[0]), words


def operands(name: str, words: tuple[str, ...]) -> list[str]:
    """The arguments before `--` that are neither options nor the values of known options."""
    valued = _VALUED.get(name, _NONE)
    found = []
    arguments = iter(words[1:])
    for word in arguments:
        if word[:1] not in "-+":
            found.append(word)
        elif word == "--":
            break
        elif word in valued:
            next(arguments, "")
    return found


def inline_script(name: str, words: tuple[str, ...]) -> str | None:
    """The shell text that an unwrapped command runs, as in `bash -c TEXT` or `ssh host TEXT`."""
    if name in SHELLS or name == "nix-shell":
        for at, word in enumerate(words[1:-1], 2):
            if word in ("--run", "--command") or (word[:1] == "-" and word[1:].endswith("c")):
                return words[at]
            if word.endswith(".sh"):
                break
    elif name == "ssh":
        return " ".join(words[_next_operand(name, words, _next_operand(name, words, 1) + 1) :])
    return None


def _base_name(path: str) -> str:
    name = path.rpartition("/")[2].rpartition("\\")[2]
    return (name.partition("@")[0] or name).removesuffix(".exe").removesuffix(".cmd")


def _usual_name(word: str) -> str:
    name = word if word.isalpha() else _base_name(word)
    if name[-1:].isdigit():
        stem = name.rstrip("0123456789.").removesuffix("-")
        if stem in ("python", "pypy", "pip", "gcc", "g++", "clang", "clang++", "ruby", "php"):
            name = stem
    return _SYNONYMS.get(name, name)


def _next_operand(name: str, words: tuple[str, ...], at: int) -> int:
    valued = _VALUED.get(name, _NONE)
    while at < len(words) and (words[at].startswith("-") or is_assignment(words[at])):
        at += 2 if words[at] in valued else 1
    return at


def _start_of_wrapped(name: str, words: tuple[str, ...]) -> int:
    """Where the wrapped command starts; out of range or 0 if there is none."""
    at = _next_operand(name, words, 1)
    if name == "python":
        return at if "-m" in words[1:at] else 0
    if name in _MARKERS:
        if name == "mise" and words[at : at + 1] not in (("exec",), ("x",)):
            return 0  # what follows `--` are a task's arguments
        marked = next((i + 1 for i, word in enumerate(words) if word in _MARKERS[name]), 0)
        return marked or (at + 1 if name == "mise" else 0)
    if name in _WRAPPERS:
        if name == "command" and at > 1:
            return 0  # `command -v` only looks a name up
        own = _WRAPPERS[name]
    else:
        subcommands = _WRAPPING_SUBCOMMANDS[name]
        length = 2 if words[at : at + 1] == ("tool",) else 1
        own = subcommands.get(" ".join(words[at : at + length]), -1)
        if own < 0:
            return 0
        at = _next_operand(name, words, at + length)
    if own:
        at += own + (words[at + own : at + own + 1] == ("--",))
    # Options in this place go to a container's own entry point.
    return at if at < len(words) and not words[at].startswith("-") else 0
