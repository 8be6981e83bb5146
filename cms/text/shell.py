"""Split a bash command line into its simple commands, without running or expanding anything.

What stands inside `$(...)`, backticks, `<(...)` or a heredoc is not a step of the call; a
substitution stays in its word as written. Time is linear in the length. A command beyond
MAX_LENGTH, MAX_STEPS or MAX_DEPTH has no steps. Broken syntax is read as far as it goes.
"""

import re

from cms.text.quoting import SIMPLE_WORD, end_of_brackets, end_of_heredoc, end_of_quote, unquote

MAX_LENGTH = 200_000
MAX_STEPS = 2_000
MAX_DEPTH = 40

# `plain` takes a whole run of words that need no unquoting, which is most of any command.
_TOKEN = re.compile(
    r"(?:[ \t\r]|\\\n)*(?:"
    r"(?P<plain>[!%*-:=?-\[\]-_a-{}~][ !%*-:=?-\[\]-_a-{}~]*(?![^ \n;&|)]))"
    r"|(?P<redirect>\d*(?:<<[<-]?|<[&>]|>[>&|]|[<>](?!\())|&>>?)"
    r"|(?P<operator>&&|\|[|&]?|;;?&|;;?|[&\n()])"
    r"|(?P<comment>#[^\n]*)"
    r"|(?P<end>\Z)"
    rf"|(?P<word>{SIMPLE_WORD}))",
    re.DOTALL,
)
_WORD = re.compile(SIMPLE_WORD, re.DOTALL)
_IN_DOUBLE_QUOTES = re.compile(r'\\.|["`]|\$[({]', re.DOTALL)
_WORD_ENDS = " \t\r\n;&|)"  # `in` is also true for the empty slice at the end of the source

_OPENERS = {"{": "{", "if": "if", "while": "while", "until": "while"}
_HEADED = {"for": "for", "select": "for", "case": "case", "function": "function"}
_CLOSERS = {"}": ("{", "function"), "fi": ("if",), "done": ("for", "while"), "esac": ("case",)}
_KEYWORDS = {*_OPENERS, *_HEADED, *_CLOSERS, "then", "elif", "else", "do", "!", "[[", "time"}


class Heredoc:
    __slots__ = ("body", "delimiter", "expands", "indented")

    def __init__(self, delimiter: str, indented: bool, expands: bool) -> None:
        self.delimiter = delimiter
        self.indented = indented
        self.expands = expands  # its delimiter has no quotes
        self.body = ""


class Step:
    """One simple command."""

    __slots__ = (
        "after", "assignments", "heredoc", "inside", "negated", "redirects", "text", "words",
        "written",
    )  # fmt: skip

    def __init__(
        self,
        words: tuple[str, ...],
        written: tuple[str, ...],
        redirects: tuple[tuple[str, str], ...],
        inside: tuple[str, ...],
        negated: bool,
    ) -> None:
        self.words = words  # unquoted, without assignments and redirects
        self.written = written  # assignments and words as written
        self.assignments = written[: len(written) - len(words)]  # the leading NAME=value
        self.text = " ".join(written)
        self.heredoc: Heredoc | None = None
        self.redirects = redirects  # such as ("2>&", "1") and ("<<", "EOF")
        self.inside = inside  # the kinds of the enclosing blocks, outermost first
        self.negated = negated  # its pipeline starts with `!`
        self.after = ""  # "&&", "||", "|", ";", "&", or "" at the end of the call or its block

    def __repr__(self) -> str:
        return f"Step({self.text!r}, after={self.after!r}, inside={self.inside!r})"


class Block:
    """A compound command. Its kind is "(", "{", "if", "for", "while", "case" or "function"."""

    __slots__ = ("after", "items", "kind", "name", "negated", "redirects", "written")

    def __init__(self, kind: str, negated: bool = False, name: str = "") -> None:
        self.kind = kind  # for the whole call "", or "broken" after a syntax error
        self.name = name  # of a function, or of a loop's variable
        self.written: list[str] = []  # a loop's header from its variable on, or a case's word
        self.items: list[Step | Block] = []
        self.redirects: tuple[tuple[str, str], ...] = ()
        self.negated = negated
        self.after = ""


def split(command: str) -> list[Step]:
    """The simple commands in source order."""
    return parse(command)[1]


def parse(command: str) -> tuple[Block, list[Step]]:
    """The call as a tree of blocks, and the same steps as a flat list."""
    if len(command) <= MAX_LENGTH:
        parser = _Parser(command, 0)
        try:
            parser.read(0)
            return parser.root, parser.steps
        except _TooLarge:
            pass
    return Block("broken"), []


def end_of_substitution(source: str, start: int) -> int:
    """The position after the `$(...)`, `${...}`, `<(...)` or backticks at `start`, or the end."""
    try:
        return _Parser(source, 0).substitution(start)
    except _TooLarge:
        return len(source)


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").partition("[")[0].isidentifier()


class _TooLarge(Exception):
    pass


class _Parser:
    """Reads one list of commands: the whole call, or the inside of one substitution."""

    def __init__(self, source: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _TooLarge
        self.source = source
        self.depth = depth
        self.root = Block("")
        self.steps: list[Step] = []
        self.blocks = [self.root]
        self.inside: tuple[str, ...] = ()
        self.last: Step | Block | None = None  # what the next operator follows
        self.negated = False
        self.header = ""  # set while words are not a command: a loop's list, a case's pattern
        self.function = ""  # a name that waits for its body
        self.heredocs: list[Heredoc] = []  # whose bodies start on the next line
        self.written: list[str] = []
        self.words: list[str] = []
        self.redirects: tuple[tuple[str, str], ...] = ()

    def read(self, at: int) -> int:
        """Reads to the end of the source or of the substitution, and returns that position."""
        source, redirect = self.source, ""
        while token := _TOKEN.match(source, at):
            kind = token.lastgroup or ""
            text = token[kind]
            at = token.end()
            if kind == "plain":
                run = text.split()
                if redirect:
                    self._redirect(redirect, run.pop(0))
                    redirect = ""
                self._add_plain(run)
            elif kind == "end":
                break
            elif kind == "word":
                word = unquote(text)
                if source[at : at + 1] not in _WORD_ENDS:
                    start = at - len(text)
                    at, word = self._rest_of_word(at, word)
                    text = source[start:at]
                if redirect:
                    self._redirect(redirect, word, quoted=word != text)
                    redirect = ""
                elif "\\\n" in text and "'" not in text:
                    self._add(text.replace("\\\n", ""), word)
                else:
                    self._add(text, word)
            elif self.header == "[[":
                if kind != "comment" and text != "\n":
                    self._add(text, text)
            elif kind == "redirect":
                redirect = text
            elif text == "(":
                at = self._opening_parenthesis(at)
            elif text == ")":
                if not self._closing_parenthesis():
                    return at
            elif kind == "operator":
                self._operator(text)
                if text == "\n" and self.heredocs:
                    at = self._heredoc_bodies(at)
        self._end_step()
        if self.depth or self.inside or redirect or self.header:
            self.root.kind = "broken"
        self._end_list(self.root)
        return at

    def _heredoc_bodies(self, at: int) -> int:
        for each in self.heredocs:
            end = end_of_heredoc(self.source, at, each.delimiter, each.indented, self.depth > 0)
            each.body, at = self.source[at:end].rstrip().removesuffix(each.delimiter), end
        self.heredocs.clear()
        return at

    def _add_plain(self, run: list[str]) -> None:
        for index, word in enumerate(run):
            if self.header or (
                (word in _KEYWORDS or "=" in word) if not self.words else self.written == ["time"]
            ):
                self._add(word, word)
            else:
                rest = run[index:] if index else run
                self.written += rest
                self.words += rest
                return

    def _add(self, text: str, word: str) -> None:
        if self.header and self.header != "[[":
            self._header_word(text)
            return
        if text == "{" and self.written == ["time"]:
            self.written, self.words = [], []
        if not self.written and text in _KEYWORDS and self._keyword(text):
            return
        self.written.append(text)
        if self.words or not is_assignment(text):
            self.words.append(word)
        if text == "]]":
            self.header = ""

    def _keyword(self, word: str) -> bool:
        """Acts on a reserved word; false if it also belongs to the step."""
        if word in ("[[", "time"):
            self.header = "[[" if word == "[[" else ""
            return False
        if word == "!":
            self.negated = not self.negated
        elif word in _OPENERS:
            self._open(_OPENERS[word])
        elif word in _CLOSERS:
            self._close(_CLOSERS[word])
        elif word in _HEADED:
            self.header = _HEADED[word]
            if word != "function":
                self._open(self.header)
        return True

    def _header_word(self, word: str) -> None:
        block = self.blocks[-1]
        if self.header == "function":
            self.function, self.header = word, ""
        elif self.header == "for" and word == "do":
            self.header = ""
        elif self.header == "for":
            block.name = block.name or word
            block.written.append(word)
        elif self.header == "case" and word == "in":
            self.header = "pattern"
        elif self.header == "case":
            block.written.append(word)
        elif self.header == "pattern" and word == "esac":
            self.header = ""
            self._close(("case",))

    def _redirect(self, operator: str, target: str, quoted: bool = False) -> None:
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self.heredocs.append(Heredoc(target, operator[-1] == "-", not quoted))
        self.redirects += ((operator, target),)
        if len(self.redirects) > MAX_DEPTH:
            raise _TooLarge

    def _operator(self, operator: str) -> None:
        if self.header == "for":
            self.header = ""
        self._end_step()
        if self.last is not None:
            self.last.after = ";" if operator[0] in ";\n" else "|" if operator == "|&" else operator
            self.negated = self.negated and self.last.after == "|"
            self.last = None
        if operator in (";;", ";&", ";;&") and self.blocks[-1].kind == "case":
            self.header = "pattern"

    def _opening_parenthesis(self, at: int) -> int:
        if self.written == ["time"]:
            self.written, self.words = [], []
        following = self.source[at : at + 1]
        if following == "(" and not self.written:
            end = end_of_brackets(self.source, at - 1)
            if not self.header:
                self.written, self.words = [self.source[at - 1 : end]], ["(("]
            return end
        if following == ")" and (self.function or len(self.written) == 1):
            self.function = self.function or self.written[0]
            self.written, self.words = [], []
            return at + 1
        if self.written:
            self.root.kind = "broken"
            return end_of_brackets(self.source, at - 1)
        if not self.header:
            self._open("(")
        return at

    def _closing_parenthesis(self) -> bool:
        """False if it ends the substitution that is being read."""
        if self.header == "pattern":
            self.header = ""
        elif self.depth and "(" not in self.inside:
            return False
        else:
            self._end_step()
            self._close(("(", "function"))
        return True

    def _open(self, kind: str) -> None:
        if self.depth + len(self.blocks) > MAX_DEPTH:
            raise _TooLarge
        if self.function and kind in "({":
            kind = "function"
        block = Block(kind, self.negated, self.function)
        self.blocks[-1].items.append(block)
        self.blocks.append(block)
        self.inside += (kind,)
        self.last, self.negated, self.function = None, False, ""

    def _close(self, kinds: tuple[str, ...]) -> None:
        self._end_step()
        if self.blocks[-1].kind not in kinds:
            self.root.kind = "broken"
            return
        self.last = block = self.blocks.pop()
        self.inside = self.inside[:-1]
        self.negated = block.negated
        self._end_list(block)

    def _end_list(self, block: Block) -> None:
        if block.items and block.items[-1].after != "&":
            if block.items[-1].after not in ("", ";"):
                self.root.kind = "broken"
            block.items[-1].after = ""

    def _end_step(self) -> None:
        written, words = self.written, self.words
        if written or (self.redirects and self.last is None):
            self.last = step = Step(
                tuple(words), tuple(written), self.redirects, self.inside, self.negated
            )
            if self.heredocs and any("<<" in operator for operator, _ in self.redirects):
                step.heredoc = self.heredocs[-1]
            self.steps.append(step)
            if len(self.steps) > MAX_STEPS:
                raise _TooLarge
            self.blocks[-1].items.append(step)
            self.written, self.words = [], []
        elif self.redirects and self.last is not None:
            self.last.redirects = self.redirects
        self.redirects = ()

    def _rest_of_word(self, at: int, head: str) -> tuple[int, str]:
        """Reads on through the parts of a word that nest, which no regular expression can."""
        source, parts = self.source, [head]
        while source[at : at + 1] not in _WORD_ENDS:
            start, pair = at, source[at : at + 2]
            if pair[0] == '"':
                at = self._double_quoted(at + 1, parts)
            elif pair == "$'" or pair[0] == "'":
                at = self._checked(end_of_quote(source, at))
                parts.append(unquote(source[start:at]))
            elif pair in ("$(", "${", "<(", ">(") or pair[0] == "`":
                at = self.substitution(at)
                parts.append(source[start:at])
            elif pair[0] == "(" and source[at - 1] in "=?*+@!":  # an array, or an extended glob
                at = end_of_brackets(source, at)
                parts.append(source[start:at])
            elif (simple := _WORD.match(source, at)) and simple[0]:
                at = simple.end()
                parts.append(unquote(simple[0]))
            else:
                break
        return at, "".join(parts)

    def _double_quoted(self, at: int, parts: list[str]) -> int:
        source, start = self.source, at
        while found := _IN_DOUBLE_QUOTES.search(source, at):
            at = found.end()
            if found[0][0] != "\\":
                parts.append(unquote(f'"{source[start : found.start()]}"'))
                if found[0] == '"':
                    return at
                start = at = self.substitution(found.start())
                parts.append(source[found.start() : at])
        parts.append(source[start:])
        return self._checked(-1)

    def substitution(self, at: int) -> int:
        source = self.source
        if source[at] == "`":
            return self._checked(end_of_quote(source, at))
        if source.startswith(("${", "$(("), at):
            return end_of_brackets(source, at + 1)
        inner = _Parser(source, self.depth + len(self.blocks))
        end = inner.read(at + 2)
        self.root.kind = self.root.kind or inner.root.kind
        return end

    def _checked(self, end: int) -> int:
        """A quote that never closes takes the rest of the source."""
        if end < 0:
            self.root.kind = "broken"
            return len(self.source)
        return end
