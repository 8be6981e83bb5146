"""Recognise a correction or a preference in one sentence."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cms.patterns.speech.choices import (
    Choice,
    is_for_now,
    main_clause,
    read_choice,
    stands_alone,
)
from cms.patterns.speech.claims import terms
from cms.patterns.speech.opposites import opposites
from cms.patterns.speech.sentences import is_quoted
from cms.patterns.speech.tools import TOOLS, rivals
from cms.text.words import STOPWORDS

_CUE_WORDS = frozenset(
    """always never ever don't dont don`t don;t dont' do'nt dno't stop quit avoid use uses using
    prefer can't cant cannot shouldn't shouldnt mustn't instead rather before forward future
    emoji emojis semicolons mocks mocking co-author access
    remember sure hate dislike""".split()
)
_WORK_WORDS = frozenset(
    """commit commits pr prs request requests branch branches tests migrations imports functions
    secrets code""".split()
)
_AUXILIARIES = ("do", "does", "should", "must")
_DONT = re.compile(r"\b(?:don[;`\"]?t'?|do'nt|dno't)(?= )")
_CLAUSE_START = re.compile(r"[,;:] | [-–—]+ | (?:and|but|so) | (?<=this project )| (?<=this repo )")
_PREAMBLE = re.compile(
    r"(?:(?:(?P<objects>no+|nope|wrong|wait|stop(?=[,.!])|again|actually|instead|i said"
    r"|i told you(?: to)?|that'?s (?:wrong|incorrect|not right))"
    r"|please|pls|ok|okay|yes|yeah|also|and|but|so|oh|hey|btw|just|note|important|rule"
    r"|(?P<reminds>(?:remember|make sure|be sure|don't forget) "
    r"(?:to|(?:that )?you(?= (?!can|may)))\b)"
    r"|(?:remember|make sure|be sure|don't forget)(?: that)?|i (?:want|need) you to"
    r"|(?P<henceforth>from now on|from here on|going forward|in (?:the )?future))[,.:!\s-]+)*"
)
_HENCEFORTH = re.compile(r",? (?:from now on|going forward|every time|at all times)$|, always$")
_CONDITION = re.compile(r"(?:when|whenever|before|after|if|for|in|on) (?!not\b|so\b|fact\b)")
_REPORTED = re.compile(r"\b(?:says?|wrote|reads|prints|suggests?|should|will|would|\w+bot)\b")
# What follows is one more step of a task, or describes what somebody does.
_CONTINUED = re.compile(r" and $|\b(?:we|they|which|where)\b")
_OBLIGED = r"(?:(?:you|we) (?:should|must|need to|have to) |let'?s )"
_OPENER = re.compile(
    rf"(?P<always>(?:{_OBLIGED}|we )?always (?:want to |need to |make sure (?:to |you )?)?)"
    rf"|(?P<never>(?:{_OBLIGED}|we )?never,? (?:ever )?|(?:don't|do not) ever "
    r"|(?:we (?:don't|do not)|this (?:project|repo) (?:doesn'?t|does not)) (?=use ))"
    r"|(?P<lacks>you (?:(?:don't|do not) have access to|have no access to"
    r"|(?:can'?t|cannot) (?:use|run|access)) )"
    r"|(?P<allows>(?:(?:you|we) (?:can|may|are allowed to)|feel free to"
    r"|it'?s (?:ok|okay|fine) to) )"
    r"|(?P<dislikes>i (?:really )?(?:(?:don't|do not) (?:like|want(?! you| to))|dislike|hate) )"
    r"|(?P<stop>(?:stop|quit) (?=\w+ing ))"
    r"|(?P<dont>(?:don't|do not|you (?:should|must)(?: not|n'?t)|i don't want you to|avoid) )"
    r"|(?P<prefer>(?:(?:i|we) (?:\w+ly |much |always )?)?prefer (?:to use |using |to |you )?"
    r"|(?:we|i always|this (?:project|repo|codebase)) (?:only )?uses? )"
    r"|(?P<use>(?:you (?:should|must|need to|have to) )?(?:only )?use "
    r"|(?:i'?d|i would) (?:rather (?:you )?use|prefer) |we(?:'?re| are) using )"
    rf"|{_OBLIGED}?"
)
_NEXT_REQUEST = re.compile(r"(?:,| and) (?:then|now|fix|try|retry|rerun|continue|go|run the)\b")
_USE = re.compile(r"(?:use|using|run|running|call|calling) ")
_REPLACEMENT = re.compile(
    r"(?:[,;.]| [-–—]+| and) (?:please |just |always |only |we )*(?:use|run) "
)
# "X must always be Y" specifies a feature, unless X or Y belongs to the way of working.
_OF_THE_WORK = re.compile(
    r"(?:(?:all|every|new|our|public|the(?=.* (?:always|never) )) ){0,2}"
    r"(?:commits?|prs?|pull requests?|branch\w*|tests|migrations|imports|functions|secrets|code)"
    r"(?: \w+)? (?:should|must)(?:n'?t)? (?!now |still |pass|fail|work|be (?:\w+ing|fine|green))"
    r"|[^,]{1,60} (?:should|must) (?:always|never|not ever) be (?:committed|pushed|staged|signed"
    r"|merged|edited|squashed|rebased|tested|mocked|deployed|formatted|\w+ by (?:you|hand))\b"
)
_NEGATED = re.compile(r" (?:never|not) |n'?t be |(?:should|must)n'?t ")
_EMPHATIC = re.compile(r"\b(?:always|never|ever)\b")
# What is liked or used is then a thing at hand, and no kind of thing.
_PARTICULAR = re.compile(
    r"(?:the|your|my|our|how|what|where|when|why|that|to|having)\b|.*[/@]|.*\d\.\d+\."
)
_BEFORE_HANDING_IN = re.compile(
    r"(?:run|format|lint|test|update|rebase|pull|ask|check) .{0,80}"
    r"before (?:you |each |every |any )?(?:commit|push|merg|deploy|opening)"
)
_STYLE_BAN = re.compile(r"no (?:more )?(?=(?:emojis?|semicolons|mocks|mocking|co-author)\b)")
# After "always" or "don't", these make an idiom, a report, or what a program should do.
_NO_ORDER = frozenset(
    """mind worry know think forget bother need see understand care have want like get be been had
    seen heard thought got did was is a an the in on at to when with for really even seem hesitate
    remember believe feel work show display render return hide redirect showing displaying happen
    fail true false saw said knew found ran made stop i you we again good
    more less too""".split()
)
_NOT_INFLECTED = ("ss", "us", "eed", "embed", "alias")


class Rule(NamedTuple):
    words: str  # as typed
    parts: tuple[str, str, str]  # for `claims`
    standing: bool  # its wording reaches beyond the task at hand
    choice: Choice | None = None  # if it is about what to use


def may_hold_rule(lower: str) -> bool:
    found = lower.replace(",", " ").replace(".", " ").replace("!", " ").split()
    if not _CUE_WORDS.isdisjoint(found):
        return True
    if ("must" in found or "should" in found) and not _WORK_WORDS.isdisjoint(found):
        return True
    if "not" in found:
        before = (word for word, after in pairwise(found) if after == "not")
        if ", not " in lower or any(word in _AUXILIARIES or names_a_tool(word) for word in before):
            return True
    return "from now" in lower or "from here" in lower or " time" in lower


@lru_cache(maxsize=4096)
def read_rule(sentence: str, objecting: bool = False) -> Rule | None:
    """`objecting` says that the user had just stopped the agent."""
    lower = sentence.lower()
    if len(lower) != len(sentence):
        sentence = lower
    if "don" in lower or "n't" in lower or "'nt" in lower:
        sentence = _with_apostrophes(sentence, lower)
        lower = sentence.lower()
    for start in (0, *(found.end() for found in _CLAUSE_START.finditer(lower))):
        if is_quoted(lower, start):
            continue
        preamble = _PREAMBLE.match(lower, start)
        assert preamble  # it can be empty
        body = lower[preamble.end() :].rstrip(".! ")
        if lower.startswith("no ", start) and _STYLE_BAN.match(lower, start):
            begin, body = start, lower[start:].rstrip(".! ")
        else:
            begin = preamble.start("henceforth") if preamble["henceforth"] else preamble.end()
        trimmed = _HENCEFORTH.sub("", body)
        henceforth = bool(preamble["henceforth"]) or trimmed != body
        objecting = objecting or bool(preamble["objects"])
        rule = _read_clause(trimmed, henceforth, objecting)
        if not rule and preamble["reminds"]:
            rule = _reminder(trimmed)
        if rule:
            if "remember" in preamble[0] and "i" not in lower[:start].split():
                rule = rule._replace(standing=True)
            return None if is_for_now(lower) else _in_its_sentence(rule, sentence, start, begin)
    return None


def ruled_out(rule: Rule, rejected: str) -> str:
    """The words of the command that it forbids everywhere, if it does."""
    wanted, _, scope = rule.parts
    avoid = "" if scope else _command_words(rejected, wanted)
    if (place := rule.words.lower().find(avoid)) > 0:  # options differ by case
        program, space, _ = avoid.partition(" ")
        avoid = program + space + rule.words[place + len(program + space) : place + len(avoid)]
    return avoid


def _command_words(rejected: str, wanted: str) -> str:
    """Nothing for "use `uv run pytest`, not `pytest`": the right command has those words too."""
    rejected = rejected.removesuffix(" here").removesuffix(" anymore").removesuffix(" directly")
    program, *arguments = rejected.replace("`", "").split() or [""]
    is_exact = rejected.endswith("`") or not arguments or arguments[-1].startswith("-")
    is_command = program in TOOLS or program.startswith("--")
    if not is_command or not is_exact or {program, *arguments} <= set(wanted.split()):
        return ""
    return " ".join((program, *arguments))


def names_a_tool(text: str) -> bool:
    first = text.partition(" ")[0].strip("`,;")
    return first in TOOLS or bool(rivals(first))


def without_preamble(sentence: str) -> str:
    preamble = _PREAMBLE.match(sentence.lower())
    return sentence[preamble.end() if preamble else 0 :]


def _with_apostrophes(sentence: str, lower: str) -> str:
    for typo in reversed(list(_DONT.finditer(lower))):
        sentence = f"{sentence[: typo.start() + 1]}on't{sentence[typo.end() :]}"
    return sentence


def _in_its_sentence(rule: Rule, sentence: str, start: int, begin: int) -> Rule | None:
    """A condition before the rule belongs to it. Any other lead-in does not."""
    lead = without_preamble(sentence[:start]).lower()
    opening = start - len(lead)
    if lead.startswith(("if not", "if so", "otherwise")) or _REPORTED.search(lead):
        return None
    if not rule.standing and _CONTINUED.search(lead):
        return None
    if not _CONDITION.match(lead):
        return _cut(rule, sentence[begin:])
    if not stands_alone(lead.rstrip(", ")):
        return None
    wanted, unwanted, scope = rule.parts
    parts = wanted, unwanted, f"{scope} {terms(lead)}".strip()
    if lead.startswith(("before", "after")) and not rule.choice:
        parts = (f"{wanted} {terms(lead)}", "", "") if wanted else parts
    return _cut(rule._replace(parts=parts), sentence[opening:])


def _cut(rule: Rule, words: str) -> Rule:
    if rule.choice or not rule.standing:
        words = _NEXT_REQUEST.split(words, maxsplit=1)[0]
    return rule._replace(words=words.rstrip(".!,: "))


def _read_clause(body: str, henceforth: bool, objecting: bool) -> Rule | None:
    opener = _OPENER.match(body)
    assert opener  # it can be empty
    form, rest = opener.lastgroup, body[opener.end() :]
    standing = henceforth or form in ("always", "never", "lacks", "stop", "prefer")
    if form in ("use", "prefer"):
        return _preference(rest, standing, objecting)
    if form == "lacks":
        return _ban(rest, standing) if names_a_tool(rest) or " here" in rest else None
    if form == "allows":
        return _permission(rest, henceforth)
    if form == "dislikes":
        ban = None if _PARTICULAR.match(rest) else _ban(rest.removeprefix("using "), standing)
        return ban and ban._replace(standing=standing)
    use = _USE.match(rest)
    if form in ("never", "stop", "dont"):
        if use and (use[0].startswith("us") or names_a_tool(rest[use.end() :]) or "`" in rest):
            return _ban(rest[use.end() :], standing)
        if opener[0] == "avoid " and names_a_tool(rest):
            return _ban(rest, standing)
        return _order(rest, standing, forbids=True)
    if form == "always" or (henceforth and not _OF_THE_WORK.match(body)):
        if rest.startswith(("use ", "prefer ")):
            return _preference(rest.partition(" ")[2], standing, objecting)
        return _order(rest, standing, forbids=False)
    rule = _without_opener(rest, objecting)
    return rule._replace(standing=True) if rule and henceforth else rule


def _without_opener(body: str, objecting: bool) -> Rule | None:
    if ban := _STYLE_BAN.match(body):
        return _ban(body[ban.end() :], standing=True)
    if _BEFORE_HANDING_IN.match(body):
        return _order(body, standing=False, forbids=False)
    if (" should" in body or " must" in body) and _OF_THE_WORK.match(body):
        clause = main_clause(body)
        said = terms(clause.replace("mustn't", "must"))
        parts = ("", said, "") if _NEGATED.search(clause) else (said, "", "")
        return Rule("", parts, bool(_EMPHATIC.search(clause))) if stands_alone(clause) else None
    verb, _, rest = body.partition(" ")
    rest = rest if verb in ("run", "use", "it's", "its") else body
    if not names_a_tool(rest):
        return None
    clause = main_clause(rest)
    choice = read_choice(clause)
    replaces = verb == "run" and objecting and clause.endswith(" instead")
    if replaces or (names_a_tool(choice.rejected) and len(choice.chosen.split()) <= 3):
        return _preference(rest, False, objecting)
    return None


def _preference(rest: str, standing: bool, objecting: bool) -> Rule | None:
    clause = main_clause(rest)
    choice = read_choice(clause)
    if not choice.parts[0] or not stands_alone(choice.chosen) or not stands_alone(choice.scope):
        return None
    if not stands_alone(choice.rejected):
        choice = choice._replace(rejected="")
    is_tool, size = names_a_tool(choice.chosen), len(choice.chosen.split())
    is_name = size == 1 or choice.chosen.startswith("`")
    corrects = objecting or bool(choice.rejected) or clause.endswith(" instead")
    if corrects and (is_tool or names_a_tool(choice.rejected) or (objecting and is_name)):
        standing = True
    # A bare "use X to do Y" is how a task is set.
    is_plain = is_tool and is_name and (not choice.parts[2] or " for " in clause)
    is_specific = size <= 4 and not choice.chosen.startswith(("the ", "your ", "my "))
    is_convention = is_specific and _is_convention(clause, choice)
    if standing or is_plain or is_convention or (corrects and is_specific):
        return Rule("", choice.parts, standing, choice)
    return None


def _is_convention(clause: str, choice: Choice) -> bool:
    """As "type hints" and "UTC for timestamps" are, and "curl to fetch the page" is not."""
    if " to " in clause or _PARTICULAR.match(clause) or _PARTICULAR.match(choice.scope):
        return False
    return bool(choice.scope or opposites(choice.parts[0])) or " " in choice.parts[0]


def _reminder(body: str) -> Rule | None:
    if body.partition(" ")[0] in STOPWORDS:
        return None
    rule = _order(body, standing=True, forbids=False)  # "remember to lint" needs no second term
    return rule and rule._replace(standing=False)


def _permission(rest: str, henceforth: bool) -> Rule | None:
    """It lifts a ban, so it must be meant to last. It objects to no command."""
    if not henceforth:
        return None
    rule = _read_clause(rest, henceforth, objecting=False)
    return rule and rule._replace(choice=None)


def _ban(rest: str, standing: bool) -> Rule | None:
    banned, *replacement = _REPLACEMENT.split(rest, maxsplit=1)
    thing = read_choice(main_clause(banned))
    if not thing.parts[0] or not stands_alone(main_clause(banned)):
        return None
    choice = Choice("", thing.chosen, thing.scope)
    if replacement and stands_alone(better := read_choice(main_clause(replacement[0])).chosen):
        choice = choice._replace(chosen=better)
    is_command = names_a_tool(thing.chosen) or thing.chosen.lstrip("`").startswith("--")
    return Rule("", choice.parts, standing or is_command, choice)


def _order(rest: str, standing: bool, forbids: bool) -> Rule | None:
    clause = main_clause(rest)
    if forbids:
        clause = clause.partition(", ")[0]
    said = terms(clause)
    if not is_imperative(clause) or not stands_alone(clause):
        return None
    if len(said.split()) < (1 if standing else 2):
        return None
    return Rule("", ("", said, "") if forbids else (said, "", ""), standing)


def is_imperative(clause: str) -> bool:
    verb = clause.partition(" ")[0]
    inflected = verb.endswith(("s", "ed")) and not verb.endswith(_NOT_INFLECTED)
    return verb.replace("-", "").isalpha() and verb not in _NO_ORDER and not inflected
