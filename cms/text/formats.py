"""What builds, linters, task runners and shells print; `suite_formats` has the test runners.

A section is `[tool/other/programs purposes]`; `any` stands for every purpose. A row is a signal
(see `summaries`) and a pattern, matched at the start of a line once indentation and a runner's
prefix are gone. Of the rows that start alike, the first that matches wins; a plain character
goes before `<N>`, and that before `<SOME>`, a class and `<FILE>`.

A pattern has no `|` outside brackets and no unbounded repeat within another. One that starts with
a plain character or a macro costs next to nothing; any other is tried on every line.
"""

MACROS = {
    "<N>": r"\d{1,9}+",
    "<SOME>": r"[1-9]\d{0,8}+",  # a count that is not zero
    "<FILE>": r"[\w./@\\][^\s:(]{0,200}+",
    "<..>": r".{0,120}?\b",  # on to a later word of the line
}

TABLE = r"""
[tox any]
failed  evaluation failed :\(
failed  <FILE>: FAIL code \d
passed  congratulations :\)

[ruff/flake8 lint]
passed  All checks passed!
passed  Found <N> errors? \(\d+ fixed, 0 remaining\)
failed  Found <N> errors? \(\d+ fixed, <SOME> remaining\)
fault   <FILE>:\d+:\d+: [A-Z]{1,5}\d{3,4}\b
detail  [A-Z]{1,5}\d{3,4} (?=.{1,200}\n *--> )

[black/ruff lint]
failed  <SOME> files? (?:would be reformatted|would fail to reformat|failed to reformat)
failed  <N> files? .{1,80}, <SOME> files? (?:would fail|failed) to reformat
passed  <N> files? (?:already formatted|reformatted|(?:would be )?left unchanged)
fault   [Ww]ould reformat:? \S

[mypy lint build]
passed  Success: no issues found
failed  Found <SOME> errors? in \d+ files? \(

[pyright/basedpyright lint build]
failed  <SOME> errors?, \d+ warnings?, \d+ (?:informations?|notes?)
passed  0 errors, \d+ warnings?, \d+ (?:informations?|notes?)
fault   <FILE>:\d+:\d+ - error\b

[pre-commit lint]
fault   <FILE>.{0,70}\.{3}Failed$
part    <FILE>.{0,70}\.{3}Passed$

[tsc/vue-tsc build lint]
failed  Found <SOME> errors?(?: in |\.$)
fault   <FILE>\(\d+,\d+\): error\b
fault   <FILE>\(.{1,200}\(\d+,\d+\): error\b
fault   error TS\d+:

[eslint lint]
failed  ✖ \d+ problems? \(<SOME> errors?
failed  ESLint found too many warnings
failed  Oops! Something went wrong
passed  ✖ \d+ problems? \(0 errors
passed  ✔ No ESLint warnings or errors
fault   <N>:\d+ +[Ee]rror:? +\S
note    <N>:\d+ +[Ww]arning:? +\S

[biome lint]
part    Checked <SOME> files? in \d
failed  × Some errors were emitted
detail  <FILE>(?::\d+:\d+)? (?:lint/|assist/|format ━|parse ━)

[prettier lint]
failed  \[warn\] Code style issues
passed  All matched files use Prettier

[vite/next/webpack build]
passed  ✓ built in \d
part    ✓ Compiled successfully
passed  ○ +\(Static\) +prerendered
passed  ƒ +\(Dynamic\) +server-rendered
passed  webpack .{0,20}compiled (?:successfully|with \d+ warnings? in)
failed  webpack .{0,20}compiled with <SOME> error
failed  error during build:
failed  Failed to compile
failed  > Build (?:error occurred|failed)
fault   Type error: \S
fault   Module not found: \S

[go/golangci-lint/staticcheck build lint]
fault   <FILE>(?<=\.go):\d+:\d+: \S
fault   vet: \S
fault   imports .{1,300}import cycle not allowed
fault   go: (?:cannot find main module|go\.mod file not found|updates to go\.mod needed)

[golangci-lint lint]
passed  0 issues\.$
failed  <SOME> issues?:$

[cargo build lint]
failed  error: (?:could not compile|aborting due to|failed to run custom build)
passed  Finished \S+ (?:profile )?\[.{1,40}\] target
fault   error\[E\d+\]
fault   Diff in \S+(?::| at line )\d+:
note    = (?:note|help): .{0,120}(?:clippy|#\[(?:warn|deny)\()

[rubocop lint]
passed  <N> files? inspected, no offenses detected
passed  <N> files? inspected, (?P<offenses>\d+) offenses? detected, (?P=offenses) \w+ corrected
failed  <N> files? inspected, <SOME> offenses? detected
detail  <FILE>:\d+:\d+: [CWEF]: \S

[mix build]
failed  Compilation error in file \S
failed  Compilation failed due to warnings
part    Generated \w+ app$

[mix lint]
passed  <N> mods/funs, found no issues
failed  <N> mods/funs, found <SOME> \w
passed  done \(passed successfully\)
failed  done \(warnings were emitted\)
detail  ┃ \[[RWFDC]\] \S

[mix any]
failed  \*\* \(Mix\)
fault   \*\* \((?:[\w.]+Error|EXIT|exit)\b

[mvn any]
failed  BUILD FAILURE$
passed  BUILD SUCCESS$
failed  Failed to execute goal \S
failed  -> \[Help 1\]
failed  \[Help 1\] http
fault   <FILE>:\[\d+,\d+\] (?:cannot find|incompatible|error|package \S+ does not)

[gradle any]
failed  BUILD FAILED(?: in \d|$)
failed  FAILURE: Build (?:failed|completed with)
passed  BUILD SUCCESSFUL(?: in \d|$)
fault   > Task \S+ FAILED$
fault   e: \S+\.kts?:
detail  Execution failed for task

[gcc/g++/cc/clang/clang++/javac/mypy build lint]
fault   <FILE>:\d+:(?:\d+:)? (?:fatal )?error: \S
note    <FILE>:\d+:(?:\d+:)? warning: \S
failed  <SOME> errors? generated\.
fault   <SOME> errors?$
fault   <FILE>:.{0,200}(?:undefined reference to|multiple definition of) [`'‘]
fault   Undefined symbols for architecture
fault   <FILE>(?<=ld): (?:cannot find|symbol\(s\) not found|library .{0,60}not found)

[cmake build setup]
failed  CMake Error\b
failed  -- Configuring incomplete
passed  -- Build files have been written
part    \[100%\] Built target

[ninja any]
failed  ninja: (?:build stopped|error:)
fault   FAILED: \S

[dotnet build]
failed  Build FAILED\.
failed  <SOME> Error\(s\)$
passed  Build succeeded\b
passed  0 Error\(s\)$

[swift build]
failed  \*\* BUILD FAILED \*\*
passed  \*\* BUILD SUCCEEDED \*\*
passed  Build complete!

[installer setup]
passed  Successfully installed \S
passed  Installed \d+ packages? in \d
passed  Audited \d+ packages? in \d
passed  added \d+ packages?\b
passed  up to date(?:, audited| in \d)
passed  <N> packages? installed \[
passed  Done in [\d.]+m?s
passed  Bundle complete!

[runner any]
failed  <FILE>(?:(?<=make)|(?<=make\[\d\])): \*\*\* (?!.{0,200}\(ignored\)|Waiting)
failed  npm (?:ERR!|error) (?:code |Missing script|Lifecycle script|Test failed|command failed)
failed  npm (?:ERR!|error) (?:A complete log|could not determine)
detail  npm (?:ERR!|error) \S
failed  ELIFECYCLE\b
failed  ERR_PNPM_[A-Z]
failed  error Command (?:failed|".{1,80}" not found)
failed  error: (?:script ".{1,80}" (?:exited|was terminated)|Script not found)
failed  error: (?:[Rr]ecipe `.{1,80}` failed|[Jj]ustfile does not contain)
failed  ERROR:? +(?:task failed|run failed|command finished with error)
failed  mise ERROR \S
failed  rake aborted!
passed  Tasks: +(?P<tasks>[1-9]\d*) successful, (?P=tasks) total
failed  Failed: {2,}\S+#\S

[shell any]
fault   <FILE>:(?: line \d+:| ?\d+:)? (?:\S{1,200}: (?:command )?not found$|command not found: )
fault   \(eval\):(?:cd:)?\d+: (?:command not found|no such file|no matches found|permission denied)
fault   <FILE>(?<=sh):(?: line \d+:| ?\d+:)? .{0,200}(?:No such file|Permission denied|syntax error)
fault   <FILE>: (?:No module named \S|can't open file ')
fault   Segmentation fault\b
fault   <FILE>(?<=sh): line \d+: +\d+ (?:Segmentation fault|Abort|Killed)
note    [Ee](?i:xit(?:[ _]?(?:code|status))?)[:= ]{1,3}\d{1,3}$

[crash any]
fault   Traceback \(most recent call last\):
fault   panic: \S
fault   <FILE>\(\): (?:invalid|double free|corrupted|unaligned)
fault   <FILE>: .{0,200}Assertion `.{1,200}' failed
fault   thread '.{1,200}' (?:\(\d+\) )?panicked at
fault   Exception in thread "main"
fault   Node\.js v\d+\.\d+\.\d+$
fault   Error: Cannot find module
fault   <FILE>:\d+:in .{1,300}\([A-Z][\w:]*Error\)$

[message any]
hint    error(?:\[[\w-]+\])?: (?!.{0,200}[,;{(]$)\S
hint    Error(?: \[\w+\])?: (?!.{0,200}[,;{(]$)\S
hint    ERROR: \S
hint    fatal(?: error)?: \S
hint    <FILE>(?:(?<=Error)|(?<=Exception))(?: \[\w+\])?(?:: (?!.{0,200}[,;{(]$)\S|$)
hint    <FILE>: (?:fatal |parse |syntax )?error: \S
hint    GraphQL: \S
hint    gh: .{1,200}\(HTTP [45]\d\d\)
detail  ERROR +\S
detail  FATAL:? +\S
detail  Failed to \w
detail  Could not \w
detail  Unable to \w
detail  Cannot \w
detail  <FILE>: (?:cannot|unable to|invalid|unknown|unrecognized) \S
detail  <FILE>: .{0,200}(?:No such file or directory|Permission denied|Connection refused)
detail  (?<=\[ERROR\] )[^\s\[-]
detail  Caused by: \S
detail  Expected(?: \w+)?: \S
detail  Received(?: \w+)?: \S
detail  CONFLICT \(
detail  ! \[(?:remote )?rejected\]
detail  [✕✗✘✖×❌] \S
detail  ● (?!Console)\S
note    warning: \S
"""
