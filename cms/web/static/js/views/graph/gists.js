// Instincts are worded in a few set ways (cms/patterns). Most tell the news last, where a label is cut.

// An answer that says nothing without its question.
const BARE = /^(yes|no|both|all|none|neither|either|same|also)\b|^\S+( \S+)?$/i;

// Each wording, with what tells most in it and what that was in answer to.
const WORDINGS = [
  [/^Asked "(.+?)", the user chose: (.+)$/, (question, answer) => [answer, question, BARE.test(answer)]],
  [/^(The \w+ \w+): "(?:The (?:issue|problem) (?:is|was) that )?(.+)"$/, (who, words) => [`“${words}”`, who]],
  [/^The user said "(.+)", (of `.+`)$/, (words, command) => [`“${words}”`, `The user said so ${command}`]],
  [/^If (`.+` fails with ".+"), run (`.+ first.*)$/, (failure, cure) => [`Run ${cure}`, `If ${failure}`]],
  [/^(`.+` fails with ".+"); use (`.+)$/, (failure, cure) => [`Use ${cure}`, failure]],
  [/^When (`.+`) failed with "(.+?)", (an edit of .+)$/, (run, error, cure) => [error, `In ${run}; ${cure}`]],
  [/^(\S+ lint rule) (`.+?`) ([\w ]+): (.+)$/, (of, rule, verb, why) => [`${rule}: ${why}`, `${of} ${verb}`]],
];

/** Its `point`, the `setting` of that, and a `label` of one line. Nothing, if it starts with its point. */
export function gistOf({ type, text = "" }) {
  for (const [wording, parted] of type === "instinct" ? WORDINGS : []) {
    const found = wording.exec(text);
    if (!found) continue;
    const [point, setting, isBare] = parted(...found.slice(1));
    return { point, setting, label: isBare ? `${point} · ${setting}` : point };
  }
}
