"""What the names of programs, subcommands and tasks say about a command's purpose."""

from cms.text.strings import word_table as _table

# Programs with one purpose, unless SUBCOMMANDS says otherwise.
PROGRAMS = _table(
    look="""
        ls ll tree find fd cat bat head tail less more grep egrep fgrep rg ag ack sed awk gawk cut
        tr sort uniq wc nl tac rev paste join comm column fold fmt tee jq yq xargs diff cmp file
        stat du df pwd cd pushd popd echo printf sleep wait true false : test [ [[ (( expr bc seq
        yes mkdir rmdir touch cp mv rm ln chmod chown install mktemp basename dirname realpath
        readlink which whereis type command hash man env printenv export unset set shopt source .
        eval exec alias declare typeset local readonly read mapfile shift trap exit return break
        continue ulimit umask deactivate date cal whoami id groups hostname uname arch nproc uptime
        free lscpu lsblk lspci lsb_release sw_vers sysctl ps pgrep pidof top htop lsof ss netstat
        fuser kill pkill killall jobs disown fg bg mount dmesg journalctl curl wget http ping dig
        nslookup host nc ifconfig ip tar zip unzip gzip gunzip zcat xz base64 md5 md5sum shasum
        sha1sum sha256sum xxd od hexdump strings nm ldd otool objdump readelf iconv uuidgen open
        xdg-open pbcopy pbpaste clear history cloc tokei nvidia-smi pkg-config dpkg dpkg-query
        apt-cache getent locate mdfind xattr pg_isready json.tool nvm time timeout
    """,
    test="""
        pytest py.test unittest nose2 doctest behave jest vitest mocha ava jasmine karma tap
        playwright cypress wdio rspec cucumber phpunit pest behat ctest gotestsum ginkgo bats
        busted prove
    """,
    build="""
        gcc g++ cc c++ clang clang++ nvcc gfortran rustc javac kotlinc scalac swiftc ghc elixirc
        erlc tsc webpack rollup esbuild tsup swc babel sass build pyinstaller sphinx-build
        pdflatex xelatex lualatex latexmk tectonic msbuild wasm-pack
    """,
    lint="""
        ruff flake8 pylint pyflakes pycodestyle black isort autopep8 yapf mypy pyright basedpyright
        ty pyrefly bandit vulture lint-imports py_compile compileall pre-commit prek eslint
        prettier biome oxlint stylelint dprint knip vue-tsc svelte-check lint-staged commitlint
        markdownlint markdownlint-cli markdownlint-cli2 golangci-lint staticcheck gofmt gofumpt
        goimports govulncheck gosec rustfmt rubocop standardrb brakeman srb ktlint detekt
        checkstyle swiftlint swiftformat clang-format clang-tidy cppcheck phpstan psalm phpcs
        php-cs-fixer pint shellcheck shfmt hadolint yamllint actionlint tflint ansible-lint
        sqlfluff codespell semgrep nixfmt alejandra
    """,
    run="""
        uvicorn gunicorn hypercorn daphne http.server streamlit nodemon vite webpack-dev-server
        http-server live-server serve electron puma rackup sidekiq foreman overmind air
    """,
    deploy="ansible-playbook goreleaser semantic-release release-it gh-pages cap vercel",
    setup="venv virtualenv ensurepip pip-compile pip-sync configure autoreconf protoc createdb",
)

# Subcommands that mean the same whatever the program, known or not.
VERBS = _table(
    look="""
        list ls show status view info inspect describe get log logs ps tree why outdated help
        version whoami which cat diff
    """,
    test="test",
    build="build compile",
    lint="lint fmt format typecheck",
    run="serve server dev start runserver",
    deploy="deploy publish",
    setup="install migrate generate codegen setup configure bootstrap",
)

_SYSTEM_PACKAGES = _table(setup="add update upgrade reinstall tap", look="search policy")
_PYTHON_PROJECTS = _table(
    setup="sync add lock update venv create develop", look="activate freeze check search"
)
_JS_PACKAGES = _table(
    test="t",
    build="pack",
    setup="i ci add update up upgrade rebuild link dedupe",
    look="search root bin config query explain audit pm",
    other="remove rm uninstall init create cache store",
)

# What a program's own subcommands mean. "a_b" is the two words `a b`; "" is no subcommand.
SUBCOMMANDS: dict[str, dict[str, str]] = {
    **dict.fromkeys("apt apt-get brew dnf yum apk".split(), _SYSTEM_PACKAGES),
    **dict.fromkeys("pip uv poetry pipenv pdm rye conda mamba".split(), _PYTHON_PROJECTS),
    **dict.fromkeys(("npm", "pnpm", "bun"), _JS_PACKAGES),
    "yarn": _JS_PACKAGES | {"": "setup"},
    "deno": _table(lint="check", setup="add cache", look="eval"),
    "go": _table(
        build="install", lint="vet", run="run", setup="get mod work", look="env doc"
    ),
    "cargo": _table(
        test="t nextest tarpaulin llvm-cov",
        build="b doc",
        lint="check c clippy audit deny",
        run="run r",
        deploy="release",
        setup="add fetch update",
        look="metadata search",
    ),
    "mix": _table(
        lint="credo dialyzer sobelow",
        test="coveralls",
        build="release assets.deploy",
        run="phx.server",
        setup="deps.get deps.update deps.compile ecto.create local.hex local.rebar",
        look="deps deps.tree hex.info hex.search hex.outdated phx.routes xref",
        other="run",
    ),
    "mise": _table(setup="use trust i", look="tasks env current doctor where"),
    "make": _table(test="check", build="install release", other="bench benchmark") | {"": "build"},
    "ninja": _table(build="install") | {"": "build"},
    "gradle": _table(test="check", build="jar war bootJar", look="tasks dependencies"),
    "mvn": _table(test="verify", build="package install test-compile", look="dependency:tree"),
    "rake": {"": "test"},
    "tox": {"": "test"},
    "nox": {"": "test"},
    "xcodebuild": _table(build="archive") | {"": "build"},
    "rails": _table(run="s", setup="g db:create db:prepare", look="routes runner console c"),
    "bundle": _table(setup="add update") | {"": "setup"},
    "gem": _table(deploy="push"),
    "composer": _table(setup="require update dump-autoload"),
    "dotnet": _table(build="publish pack", run="run watch", setup="restore add ef"),
    "swift": _table(run="run", setup="package"),
    "flutter": _table(lint="analyze", run="run", setup="pub"),
    "dart": _table(lint="analyze", run="run", setup="pub"),
    "bazel": _table(run="run", look="query"),
    "flask": _table(run="run", setup="db"),
    "alembic": _table(setup="upgrade revision", look="current history heads"),
    "prisma": _table(setup="db", lint="validate"),
    "twine": _table(deploy="upload"),
    "coverage": _table(look="report html xml json"),
    "playwright": _table(setup="install-deps", other="codegen show-report show-trace screenshot"),
    "pre-commit": _table(setup="autoupdate"),
    "vite": _table(run="preview"),
    "nix": _table(test="flake_check", setup="flake_update flake_lock", look="eval search"),
    "direnv": _table(setup="allow"),
    "docker": _table(run="run", deploy="push", setup="pull", look="images port stats top"),
    "docker-compose": _table(run="up restart", deploy="push", setup="pull", look="config images"),
    "kubectl": _table(
        deploy="apply rollout set",
        look="top explain rollout_status config",
        other="scale edit patch expose autoscale label annotate delete",  # of a `deploy`
    ),
    "helm": _table(deploy="install upgrade", build="package template"),
    "terraform": _table(deploy="apply", lint="validate", setup="init", look="output"),
    "pulumi": _table(deploy="up"),
    "gh": _table(deploy="release_create release_upload", look="search pr_checks run_watch"),
}  # fmt: skip

# Programs that run a project's own tasks, which are judged by the words in their names.
TASK_RUNNERS = frozenset(
    """
    npm pnpm yarn bun deno turbo nx lerna gulp grunt make ninja just mise task mage rake rails mix
    gradle mvn ant sbt lein composer artisan tox nox invoke poe manage.py django-admin setup.py
    xcodebuild fastlane
    """.split()
)

DATABASE_CLIENTS = frozenset(
    "psql mysql mariadb sqlite3 duckdb mongosh mongo redis-cli clickhouse-client sqlcmd".split()
)

# Programs that run a file, which is judged by the words in its name.
INTERPRETERS = frozenset("python node tsx ts-node ruby perl php elixir lua Rscript pwsh".split())

# Words in the name of a task or script. The first one in the name decides.
NAME_WORDS = _table(
    test="test tests spec specs e2e unittest pytest jest vitest rspec coverage cov smoke",
    build="build compile assemble bundle dist rebuild",
    lint="""
        lint linter fmt format typecheck tsc mypy pyright eslint prettier ruff rubocop clippy vet
        spotless checkstyle ktlint detekt precommit
    """,
    deploy="deploy publish release ship",
    setup="""
        setup install bootstrap init configure migrate migration migrations makemigrations seed
        generate gen codegen autogen deps prepare
    """,
    other="clean reset drop stop down kill teardown cleanup uninstall rollback",
)

# Words that decide only where none of the above does: `dev:test` tests, `check-build` builds.
WEAK_NAME_WORDS = _table(
    test="ci unit integration",
    build="all",
    lint="check checks types style",
    run="dev start serve server runserver run up preview watch",
)
