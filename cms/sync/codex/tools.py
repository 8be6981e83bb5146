"""Pair calls with their ends, which may come in an output, a later poll or an event."""

import re

from cms.store.ids import stable_id
from cms.sync.claude.fields import label, mapping, string
from cms.sync.claude.results import Verdict, read_answers
from cms.sync.codex.calls import Request, calls_of, command_line, part_ids, read_request
from cms.sync.codex.open_calls import OpenCall, OpenCalls
from cms.sync.codex.patches import reported_changes
from cms.sync.codex.results import json_object, output_text, read_end, read_output
from cms.sync.codex.rollout import Rollout
from cms.sync.codex.scripts import scripted_calls, scripted_ends
from cms.sync.codex.stretches import fit_to_wait, joined
from cms.sync.events import Result, runs_cms
from cms.sync.lines import Record
from cms.sync.own_commands import without_own_words
from cms.text.clean import clean_output, output_kind

# Some model servers count their calls from 0 in every session, or every reply.
_COUNTED_ID = re.compile(r"(?:.{0,60}[\W_]|[a-z]{0,8})\d{1,4}")
_PATCHED = "Success. Updated the following files"
_CTRL_C = "\x03"


class Tools:
    def __init__(self, rollout: Rollout) -> None:
        self.rollout, self.state, self.events = rollout, rollout.state, rollout.events
        self.open = OpenCalls(rollout.state)

    # Calls

    def call(self, item: Record) -> None:
        request = read_request(item)
        name = string(item, "call_id") or string(item, "id")
        if request.tool == "web_search":  # the server ran it, so no output follows
            self._done(self.rollout.id_of("search", repr(request.arguments)), request)
        elif name:
            call = self._start(name, request)
            if request.tool == "exec" and not self.state.has_command_events:
                self._start_script(name, call, string(item, "input"))

    def _start_script(self, name: str, call: OpenCall, script: str) -> None:
        items = scripted_calls(script)
        self.open.keep(name, call._replace(scripted=len(items)))
        for number, item in enumerate(items):
            # A patch is left to its event.
            if item and ((request := read_request(item)).command or not request.changes):
                self._start(_inner(name, number), request)

    def typed_command(self, command: str) -> None:
        """What the user ran with `!`. The agent did not, so it is no run."""
        request = Request("!", {"command": without_own_words(command)})
        self._done(self.rollout.id_of("!", command), request)

    def _done(self, name: str, request: Request) -> None:
        self._report(self._start(name, request), Verdict("ok", ""))
        self.open.close(name)

    def _start(self, name: str, request: Request) -> OpenCall:
        state, call = self.state, OpenCall()
        state.calls_in_turn += 1
        if origin := self.rollout.origin(request.workdir):
            id = name
            if _COUNTED_ID.fullmatch(name):
                id += "@" + stable_id(state.turn, str(state.calls_in_turn))
            parts = calls_of(request, id, origin, self.rollout)
            for part in parts:
                self.events.calls.setdefault(part.call_id, part)
            call = OpenCall(id, parts[-1].tool, len(parts))
            if command := parts[-1].command:
                call = call._replace(kind=output_kind(command), is_own=runs_cms(command))
            elif call.tool == "write_stdin":  # what is typed may be a password, and is not kept
                call = call._replace(process=str(request.arguments.get("session_id"))[:40])
                typed = string(request.arguments, "chars")
                if _CTRL_C in typed:
                    self.open.mark(call.process, stops=True)
                if runs_cms(typed):
                    self.open.mark(call.process, is_muted=True)
        self.open.add(name, call)
        return call

    # Ends

    def output(self, item: Record) -> None:
        name = string(item, "call_id")
        if not (call := self.open.get(name)):
            return
        output = item.get("output")
        for number, end in enumerate(scripted_ends(output, call.scripted) if call.scripted else ()):
            if inner := self.open.get(inner_name := _inner(name, number)):
                self._answered(inner_name, inner, end)
        self._answered(name, call, read_output(output))
        if call.id and call.tool == "request_user_input":
            self._answers(json_object(output_text(output)))

    def _answered(self, name: str, call: OpenCall, verdict: Verdict | None) -> None:
        if call.kind and verdict and verdict.status == "background" and not call.has_ended:
            if former := self.open.running_as(verdict.task):  # a resumed session numbers them anew
                self.open.close(former)
            self.open.keep(name, call._replace(process=verdict.task))
            self._progress(name, verdict)
            return
        self.open.close(name)
        if call.kind:
            if verdict and verdict.status != "background":
                self._report(call, verdict)
        elif call.tool == "write_stdin":
            self._polled(call, verdict)
        elif verdict or not call.has_ended:
            is_refused = verdict and verdict.status == "cancelled"
            verdict = verdict or Verdict("ok", "")
            self._report(call, verdict._replace(status="error") if is_refused else verdict)

    def _polled(self, poll: OpenCall, verdict: Verdict | None) -> None:
        if verdict and (verdict.status in ("ok", "background") or verdict.exit_code):
            if name := self.open.running_as(poll.process):
                self._progress(name, verdict)
            verdict = None  # it is the command's, and the poll went well
        is_fault = verdict and verdict.status != "unreported"
        self._report(
            poll._replace(process=""), verdict if verdict and is_fault else Verdict("ok", "")
        )

    def _progress(self, name: str, verdict: Verdict) -> None:
        """A running command's next stretch of output, which may be its last."""
        call = OpenCall(**self.state.open_calls[name])
        text = joined(self.open.take_output(call), verdict.text)
        if verdict.status == "background":
            is_kept = not (call.is_own or call.is_muted)
            if is_kept and (kept := fit_to_wait(text, _kind(call, verdict))):
                self.open.keep_output(call, kept)
            self._report(call, verdict._replace(text=""))
        else:
            self._report(call, verdict._replace(text=text))
            self.open.close(name)

    def command_ended(self, event: Record) -> None:
        if event.get("source") not in ("user_shell", "unified_exec_interaction"):
            self.state.has_command_events = True
            command = command_line(event.get("command"))
            self._ended(event, Request("exec_command", {}, label(event, "cwd"), command))

    def files_changed(self, event: Record) -> None:
        self._ended(event, Request("apply_patch", {}, changes=tuple(reported_changes(event))))

    def _ended(self, event: Record, request: Request) -> None:
        name, verdict = string(event, "call_id") or string(event, "id"), read_end(event)
        call = self.open.get(name)
        if not (name and verdict) or (not call and name in self.state.ended):
            return
        # What a script calls in code mode shows in no other record.
        self._report(call or self._start(name, request), verdict)
        if call and not call.process:
            self.open.keep(name, call._replace(has_ended=True))
        else:
            self.open.close(name)

    def abort(self) -> None:
        """The turn ends. Commands in the background run on."""
        for name, fields in list(self.state.open_calls.items()):
            call = OpenCall(**fields)
            if not (call.has_ended or (call.kind and call.process)):
                self._report(call._replace(process=""), Verdict("interrupted", ""))
                self.open.keep(name, call._replace(has_ended=True))

    def _report(self, call: OpenCall, verdict: Verdict) -> None:
        if not call.id:
            return
        status = "interrupted" if call.stops and verdict.status != "background" else verdict.status
        has_text = verdict.text and not call.is_muted and (call.kind or status != "ok")
        output = clean_output(verdict.text, _kind(call, verdict)) if has_text else ""
        task = f"{call.process}@{stable_id(call.id)}" if call.process else ""
        *edits, last = part_ids(call.id, call.parts)
        for id in edits:  # a command may fail after its patch is applied
            at = self.rollout.tick()
            if _PATCHED in verdict.text:
                self.events.add_result(Result(id, "", at, "ok", None, ""))
            elif status != "background":
                self.events.add_result(
                    Result(id, "", at, status, None, "" if call.kind else output)
                )
        code = verdict.exit_code if call.kind else None
        self.events.add_result(Result(last, task, self.rollout.tick(), status, code, output))

    def _answers(self, report: Record) -> None:
        given = mapping(report, "answers")
        lists = {question: mapping(given, question).get("answers") for question in given}
        answers = {q: "; ".join(map(str, a)) for q, a in lists.items() if a and type(a) is list}
        for answer in read_answers("", {"answers": answers}):
            self.rollout.observe("answer", answer)


def _kind(call: OpenCall, verdict: Verdict) -> str:
    return "log" if call.kind in ("", "listing") and verdict.status != "ok" else call.kind


def _inner(script: str, number: int) -> str:
    """The name of a script's call. It looks counted if the script's own does."""
    return f"{number}/{script}"
