"""An agent's tool calls in a project, each with a result of a likely size."""

from made_up.project import Project
from made_up.transcript import Transcript
from made_up.words import identifier, phrase, prose, skewed


class Tools:
    def __init__(self, project: Project, log: Transcript) -> None:
        self.project, self.log, self.chance = project, log, log.chance

    def shell(self, command: str, description: str, output: str = "", status: int = 0) -> None:
        call = self.log.call("Bash", command=command, description=description)
        if self.chance.random() < 0.3:
            for seconds in range(skewed(self.chance, 2, 3.5)):
                so_far = {"output": output[-300:], "fullOutput": output * 2}
                self.log.progress(call, "bash_progress", **so_far, elapsedTimeSeconds=seconds)
        if status:
            text = f"Exit code {status}\n{output}"
            self.log.result(call, text, f"Error: {text}", is_error=True)
        else:
            self.log.result(call, output, {"stdout": output, "stderr": "", "interrupted": False})

    def read(self, path: str) -> None:
        lines = self.project.excerpt(self.chance, path, skewed(self.chance, 80, 200))
        call = self.log.call("Read", file_path=self._absolute(path))
        numbered = "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, 1))
        file = {"filePath": self._absolute(path), "content": "\n".join(lines)}
        self.log.result(call, numbered, {"type": "text", "file": file | {"numLines": len(lines)}})

    def edit(self, path: str) -> None:
        old = self.project.excerpt(self.chance, path, skewed(self.chance, 9, 15))
        added = self.project.new_code(self.chance, skewed(self.chance, 7, 14))
        before, after = "\n".join(old), "\n".join([*old[:2], added, *old[3:]])
        file = self._absolute(path)
        call = self.log.call("Edit", file_path=file, old_string=before, new_string=after)
        details = {"filePath": file, "oldString": before, "newString": after}
        details["originalFile"] = "\n".join(self.project.lines_of(path))
        patch = [{"oldStart": 1, "newStart": 1, "lines": after.split("\n")}]
        self.log.progress(call, "hook_progress", hookEvent="PostToolUse", command="callback")
        self.log.result(call, f"Updated {file}.", details | {"structuredPatch": patch})

    def write(self, path: str) -> None:
        content = self.project.new_code(self.chance, skewed(self.chance, 70, 130))
        file = self._absolute(path)
        call = self.log.call("Write", file_path=file, content=content)
        details = {"type": "create", "filePath": file, "content": content}
        self.log.result(call, f"Created {file}.", details)

    def grep(self, path: str) -> None:
        call = self.log.call("Grep", pattern=identifier(self.chance), path=self.project.cwd)
        lines = self.project.excerpt(self.chance, path, skewed(self.chance, 10, 45))
        found = "\n".join(f"{path}:{number}:{line}" for number, line in enumerate(lines, 1))
        self.log.result(call, found, {"mode": "content", "content": found, "numLines": len(lines)})

    def glob(self, path: str) -> None:
        call = self.log.call("Glob", pattern=f"{path.rpartition('/')[0]}/**")
        found = self.project.files.some(self.chance, skewed(self.chance, 3, 15))
        self.log.result(call, "\n".join(found), {"filenames": found, "numFiles": len(found)})

    def plan(self, path: str) -> None:
        steps = [f"Change {path}", *(phrase(self.chance, 8) for _ in range(4))]
        todos = [{"content": step, "activeForm": step, "status": "pending"} for step in steps]
        call = self.log.call("TodoWrite", todos=todos)
        self.log.result(call, "The list is saved.", {"oldTodos": todos, "newTodos": todos})

    def ask(self, path: str) -> None:
        question = f"Which {phrase(self.chance, 3)} should {path} use?"
        labels = [identifier(self.chance) for _ in range(3)]
        options = [{"label": each, "description": phrase(self.chance, 15)} for each in labels]
        questions = [{"question": question, "header": "Design", "options": options}]
        call = self.log.call("AskUserQuestion", questions=questions)
        details = {"questions": questions, "answers": {question: labels[0]}}
        self.log.result(call, f'"{question}"="{labels[0]}"', details)

    def browse(self, path: str) -> None:
        call = self.log.call(
            "WebSearch", query=f"{path.rpartition('.')[2]} {phrase(self.chance, 6)}"
        )
        self.log.result(call, prose(self.chance, 2500, 3200), {"durationSeconds": 3})

    def _absolute(self, path: str) -> str:
        return f"{self.project.cwd}/{path}"
