"""What happens in a made-up session: requests, the work on them, failures and corrections."""

from pathlib import PurePosixPath

from made_up.project import Project
from made_up.tools import Tools
from made_up.transcript import Sidechain, Transcript
from made_up.words import identifier, phrase, prose, skewed

REQUESTS = (
    "Add {a} to the {stem} module",
    "Why does {a} in {path} return the wrong value?",
    "Refactor {stem} so that it no longer needs {b}",
    "The {stem} tests are failing after the change to {a}",
    "Look at how {folder} handles {b}",
)
# A prompt, the command that it leads to, and its description.
CHORES = (
    ("Run the tests", "{test}", "Run the tests"),
    ("Build it and see if it compiles", "{build}", "Build the project"),
    ("Deploy this to staging", "./scripts/deploy.sh --env staging", "Deploy to staging"),
    ("Run the database migrations", "./scripts/migrate.sh up", "Apply database migrations"),
    ("Rebuild the docker image", "docker build -t app .", "Build the docker image"),
)
RULES = ("Never push to main.", "Always run the linter before you commit.")
LOOKS = (
    "git status",
    "git diff {path}",
    "git log --oneline -{n} -- {path}",
    "ls -la {folder}",
    'grep -rn "{a}" {folder} | head -{n}',
    "cd {cwd} && sed -n '1,{n}p' {path} | grep -v {b}",
    "find {folder} -name '*{b}*' -type f | xargs wc -l | sort -rn | head",
    "gh pr view {n} --json title,body,comments --jq '.comments[] | .body'",
    "python3 - <<'EOF'\nimport json\nrows = json.load(open('{a}.json'))\n"
    "for row in rows[:{n}]:\n    print(row['{b}'], row.get('{c}'))\nEOF",
)
SUBAGENT_FILE_SHARE = 0.22  # older clients and other people's copies have only the progress


class Session:
    def __init__(self, project: Project, log: Transcript) -> None:
        self.project, self.stack, self.log, self.chance = project, project.stack, log, log.chance
        self.tools = tools = Tools(project, log)
        self.subagents: list[Sidechain] = []  # those with a file of their own
        self._focus = project.files.some(self.chance, 5)
        # About how many of a thousand steps each makes up.
        self._steps = {
            tools.read: 260,
            tools.edit: 170,
            self._look: 185,
            tools.grep: 112,
            self._test: 45,
            tools.plan: 62,
            tools.write: 33,
            self._mend: 28,
            tools.glob: 26,
            self._delegate: 25,
            self._commit: 22,
            tools.ask: 19,
            tools.browse: 18,
            self._lint: 18,
            self._stumble: 6,
        }

    def turn(self) -> None:
        chance, path = self.chance, self.chance.choice(self._focus)
        self.log.at += skewed(chance, 60, 300)
        self.log.snapshot(self._focus[: chance.randrange(6)])
        if chance.random() < 0.15:  # what the client adds: a skill's text, or a command's
            self.log.prompt(prose(chance, 6000, 15_000), isMeta=True)
        self._open_turn(path)
        count = skewed(chance, 5, 9.5)
        for step in chance.choices(list(self._steps), list(self._steps.values()), k=count):
            if chance.random() < 0.54:
                self.log.think(prose(chance, 155, 440))
            if chance.random() < 0.47:
                self.log.say(prose(chance, 95, 170))
            step(path if chance.random() < 0.7 else self.project.files.one(chance))
        self.log.say(prose(chance, 450, 800))
        self.log.record("system", subtype="turn_duration", durationMs=8000 * count)

    def short_turn(self) -> None:
        """A prompt, a failing test, an edit, the same test passing, and a reply."""
        path = self.chance.choice(self._focus)
        self.log.prompt("Fix the failing {stem} test".format_map(self._blanks(path)))
        self._mend(path)
        self.log.say(prose(self.chance, 300, 310))

    def _open_turn(self, path: str) -> None:
        blanks, dice = self._blanks(path), self.chance.random()
        if dice < 0.05:
            self.log.prompt(self.chance.choice((self.stack.correction, *RULES)))
        elif dice < 0.25:
            prompt, command, description = self.chance.choice(CHORES)
            self.log.prompt(prompt)
            output = self.stack.passed if command == "{test}" else "Done in {n}s"
            self.tools.shell(command.format_map(blanks), description, output.format_map(blanks))
        elif dice < 0.35:
            self.log.prompt(self.chance.choice(("yes", "Go ahead", "continue", "ok, do that")))
        else:
            request = self.chance.choice(REQUESTS).format_map(blanks)
            self.log.prompt(f"{request}\n{prose(self.chance, 60, 260)}")

    def _look(self, path: str, tools: Tools | None = None) -> None:
        command = self.chance.choice(LOOKS).format_map(self._blanks(path))
        lines = self.project.excerpt(self.chance, path, skewed(self.chance, 10, 45))
        output, status = "\n".join(lines), 0
        if self.chance.random() < 0.05:
            output, status = f"{path}: No such file or directory", 1
        (tools or self.tools).shell(command, f"Check {phrase(self.chance, 4)}", output, status)

    def _test(self, path: str) -> None:
        blanks = self._blanks(path)
        command = self.chance.choice((self.stack.test, self.stack.one_test)).format_map(blanks)
        self.tools.shell(command, "Run the tests", self.stack.passed.format_map(blanks))

    def _mend(self, path: str) -> None:
        blanks = self._blanks(path)
        blanks["error"] = self.chance.choice(self.stack.errors).format_map(blanks)
        blanks["code"] = "\n".join(self.project.excerpt(self.chance, path, 30))
        pipe = self.chance.choice(("", "", " 2>&1 | tail -40"))  # which hides the exit status
        command = self.stack.one_test.format_map(blanks) + pipe
        description = "Run the {stem} tests".format_map(blanks)
        self.tools.shell(command, description, self.stack.failed.format_map(blanks), int(not pipe))
        self.tools.edit(path)
        self.tools.shell(command, description, self.stack.passed.format_map(blanks))

    def _lint(self, path: str) -> None:
        if self.chance.random() < 0.5:
            finding = self.chance.choice(self.stack.findings).format_map(self._blanks(path))
            self.tools.shell(self.stack.lint, "Run the linter", finding, 1)
            self.tools.edit(path)
        self.tools.shell(self.stack.lint, "Run the linter")

    def _stumble(self, path: str) -> None:
        """One of two mistakes that recur in every session, and its remedy."""
        if self.chance.random() < 0.5:
            self.tools.shell(self.stack.wrong_command, "Run the tests", self.stack.complaint, 1)
        else:
            refused = "Error: connection to localhost:5432 failed: Connection refused"
            self.tools.shell(self.stack.test, "Run the tests", refused, 1)
            self.tools.shell("docker compose up -d db", "Start the database", "db Started")
        passed = self.stack.passed.format_map(self._blanks(path))
        self.tools.shell(self.stack.test, "Run the tests", passed)

    def _commit(self, path: str) -> None:
        subject, body = phrase(self.chance, 6), prose(self.chance, 200, 300)
        command = f"git add {path} && git commit -m \"$(cat <<'EOF'\n{subject}\n\n{body}\nEOF\n)\""
        made = f"[{self.log.branch} {self.chance.getrandbits(28):07x}] {subject}\n 1 file changed"
        self.tools.shell(command, "Commit the change", made)

    def _delegate(self, path: str) -> None:
        chance, task = self.chance, f"Explore {path}. {prose(self.chance, 1100, 1650)}"
        call = self.log.call("Task", description=phrase(chance, 4), prompt=task)
        log = Sidechain(self.log, call, task)
        tools = Tools(self.project, log)
        log.prompt(task)
        for each in self.project.files.some(chance, skewed(chance, 10, 14)):
            if chance.random() < 0.25:
                self._look(each, tools)
            else:
                chance.choice((tools.read, tools.read, tools.grep, tools.glob))(each)
        log.say(report := prose(chance, 1900, 3800))
        self.log.result(call, report, {"agentId": log.agent, "prompt": task, "content": report})
        if chance.random() < SUBAGENT_FILE_SHARE:
            self.subagents.append(log)

    def _blanks(self, path: str) -> dict[str, object]:
        file = PurePosixPath(path)
        return {name: identifier(self.chance) for name in "abc"} | {
            "n": self.chance.randrange(2, 90),
            "path": path,
            "stem": file.stem,
            "folder": file.parent,
            "cwd": self.project.cwd,
            "test": self.stack.test,
            "build": self.stack.build,
        }
