"""What the common tools print when they pass and fail. `summaries` reads this table.

A section is `[tool/other/programs purposes]`; `any` stands for every purpose. A row is a signal
(see `summaries`) and a pattern, matched at the start of a line once indentation and a runner's
prefix are gone. Of the rows that start alike, the first that matches wins.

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
[pytest test]
failed  <SOME> (?:[a-z ]{1,20}, \d+ ){0,8}(?:failed|errors?)(?:, \d+ [a-z ]{1,20}?){0,8} in \d
passed  <SOME> (?:passed|xfailed|xpassed)(?:, <SOME> [a-z ]{1,20}?){0,8} in \d
empty   <SOME> (?:skipped|deselected|warnings?)(?:, \d+ [a-z]+){0,3} in \d
empty   no tests (?:ran|collected)
fault   FAILED \S+(?:::|\.py)
fault   ERROR (?:collecting |at (?:setup|teardown) of |\S+\.py(?:::| - |$))
fault   FAILURES ={3}
fault   ERRORS ={3}
fault   <FILE>::\S.{0,200} (?:FAILED|ERROR)(?: +\[ *\d+%\]| *$)
fault   Interrupted: <SOME> errors?
fault   ImportError while (?:loading|importing)
fault   INTERNALERROR>
fault   ERROR: (?:file or directory not found|not found: |usage: )
failed  FAIL Required test coverage
detail  E {3}\s?\S

[unittest test]
failed  FAILED \((?:failures|errors|unexpected successes)=
empty   Ran 0 tests in .{1,20}(?:\n\n?OK)?
empty   NO TESTS RAN
passed  Ran <SOME> tests? in .{1,20}\n\n?OK\b
passed  OK \((?:skipped|expected failures)=
part    OK$
fault   FAIL: \w+ \(
fault   ERROR: \w+ \([\w.]+\)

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

[jest test]
failed  Test Suites: +<SOME> failed
failed  Tests: +<SOME> failed
passed  Tests: +(?:\d+ (?:skipped|todo), ){0,2}<SOME> passed, \d+ total
empty   Tests: +(?:\d+ (?:skipped|todo), ){0,2}\d+ total
part    Test Suites: +(?:\d+ skipped, )?<SOME> passed
failed  Jest: .{0,200}coverage threshold
empty   No test(?:s| files) found
fault   FAIL +\S.{0,200}\.[cm]?[jt]sx?\b
fault   ● (?:Test suite failed to run|.{1,200} › )

[vitest test]
failed  Test Files +<SOME> failed
failed  Tests +<SOME> failed
failed  Errors {2,}<SOME> errors?$
failed  ERROR: Coverage for .{1,80} does not meet
passed  Tests +<SOME> passed(?: \| \d+ [a-z ]{1,20}?){0,3} \(\d+\)
passed  Test Files +<SOME> passed
empty   Tests +(?:no tests|\d+ (?:skipped|todo)\b.{0,20}\(\d+\))
fault   ❯ .{1,200}\(\d+ tests? \| <SOME> failed
fault   Failed (?:Tests|Suites) <SOME> ⎯

[bun test]
failed  <SOME> fail$
failed  <SOME> errors?(?=\n.{0,40}(?:expect\(\) calls|Ran \d+ test))
passed  0 fail$
part    <SOME> pass$
empty   0 pass(?:\n.{0,60} (?:skip|todo|filtered out)){0,3}(?:\n.{0,60}0 fail)?$
fault   \(fail\) \S

[playwright test]
failed  <SOME> (?:failed|interrupted)$
part    <SOME> passed \([\d.]+m?[smh]\)
passed  <SOME> flaky(?:\n.{1,200} › .{1,200}){0,20}$
fault   <SOME>\) (?:\[.{1,40}\] › )?\S+:\d+:\d+ ›
fault   <FILE>:\d+:\d+ › .{1,300}(?=\n +\d+ (?:passed|skipped|did not run))
fault   ✘ +\d+ \S

[node test]
failed  # (?:fail|cancelled) <SOME>$
failed  ℹ (?:fail|cancelled) <SOME>$
failed  ✖ failing tests:
empty   # pass 0(?:\n.{0,60}fail 0)?$
empty   ℹ pass 0(?:\n.{0,60}fail 0)?$
passed  # fail 0$
passed  ℹ fail 0$
part    # pass <SOME>$
part    ℹ pass <SOME>$
fault   not ok \d+\b(?!.{0,200}# (?:TODO|SKIP))

[mocha test]
failed  <SOME> failing$
part    <SOME> passing(?: \(\d+m?[sm]\))?$
empty   0 passing\b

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

[go/gotestsum test]
failed  FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\]))
empty   ok +\s\S+\s.{0,80}\[no tests to run\]
part    ok +\s\S+\s+(?:[\d.]+s|\(cached\))
empty   testing: warning: no tests to run(?:\nPASS)?
part    PASS$
idle    \? +\s\S+\s+\[no test files\]
fault   --- FAIL: \S
fault   panic: test timed out
failed  DONE \d+ tests?<..><SOME> (?:failures?|errors?) in \d
passed  DONE <SOME> tests?(?:, \d+ skipped)? in \d
empty   DONE 0 tests in \d
detail  <FILE>(?<=_test\.go):\d+: \S

[go/golangci-lint/staticcheck build lint]
fault   <FILE>(?<=\.go):\d+:\d+: \S
fault   vet: \S

[golangci-lint lint]
passed  0 issues\.$
failed  <SOME> issues?:$

[cargo test]
failed  test result: FAILED\.
idle    test result: ok\. 0 passed; .{0,60} 0 filtered out
empty   test result: ok\. 0 passed
part    test result: ok\. <SOME> passed
failed  error: (?:(?:doc)?test (?:run )?failed|\d+ targets? failed)
fault   test \S.{0,200} \.\.\. FAILED$
failed  Summary \[.{1,16}\] [\d/]+ tests? run:<..><SOME> (?:failed|timed out|exec failed)
passed  Summary \[.{1,16}\] <SOME> tests? run: <SOME> passed
fault   FAIL \[ *[\d.]+s\]

[cargo build lint]
failed  error: (?:could not compile|aborting due to|failed to run custom build)
passed  Finished \S+ (?:profile )?\[.{1,40}\] target
fault   error\[E\d+\]
fault   Diff in \S+(?::| at line )\d+:
note    = (?:note|help): .{0,120}(?:clippy|#\[(?:warn|deny)\()

[rspec test]
failed  <N> examples?, (?:<SOME> failures?|0 failures<..><SOME> errors? occurred)
passed  <SOME> examples?, 0 failures
empty   0 examples, 0 failures
fault   rspec '?\./\S+[:\[]\d
detail  Failure/Error:

[minitest/rails test]
failed  <N> (?:runs|tests), \d+ assertions, (?:<SOME> failures|0 failures, <SOME> errors)
passed  <SOME> (?:runs|tests), \d+ assertions, 0 failures, 0 errors
empty   0 (?:runs|tests), 0 assertions
fault   bin/rails test \S+:\d+$

[rubocop lint]
passed  <N> files? inspected, no offenses detected
passed  <N> files? inspected, (?P<offenses>\d+) offenses? detected, (?P=offenses) \w+ corrected
failed  <N> files? inspected, <SOME> offenses? detected
detail  <FILE>:\d+:\d+: [CWEF]: \S

[mix test]
failed  <N> (?:(?:doctest|propert|feature|test)[a-z]{0,3}, (?:\d+ )?){1,4}(?<=\d )(?<! 0 )failure
failed  <N> (?:doctest|propert|feature|test).{1,80}0 failures<..><SOME> invalid
empty   0 (?:tests, 0 )?failures
empty   All tests have been excluded\.(?:\n.{0,100}){0,4}0 failures
passed  <SOME> (?:(?:doctest|propert|feature|test)[a-z]{0,3}, \d+ ){1,4}(?<= 0 )failures
fault   <SOME>\) (?:test|doctest|property) .{1,200} \([A-Z][\w.]+\)$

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
fault   \*\* \((?:Mix|[\w.]+Error|EXIT|exit)\b

[junit/phpunit test]
fault   Tests run: \d+, (?=.{0,80}Time elapsed)(?:Failures: <SOME>|Failures: 0, Errors: <SOME>)
part    Tests run: <SOME>, .{0,80}Time elapsed
failed  Tests run: \d+, +(?:Failures: <SOME>|Failures: 0, Errors: <SOME>)
passed  Tests run: <SOME>, Failures: 0, Errors: 0
empty   Tests run: 0,
empty   No tests to run\.
passed  OK \(<SOME> tests?[,)]
failed  \[ +<SOME> (?:tests|containers) failed +\]
part    \[ +<SOME> tests successful +\]
failed  <N> tests? completed, <SOME> failed
fault   <FILE>(?: > .{1,200}|\.\w.{0,200}) (?:FAILED$|<<< (?:FAILURE|ERROR)!)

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

[ctest test]
failed  <N>% tests passed, <SOME> tests? failed
passed  100% tests passed
failed  The following tests FAILED:
failed  Errors while running CTest
empty   No tests were found
fault   <N>/\d+ Test +#\d+: .{1,200}\*\*\*(?:Failed|Exception|Timeout|Not Run)

[meson test]
failed  Fail: {4,}<SOME> *$
failed  Timeout: {4,}<SOME> *$
part    Ok: {4,}<SOME> *$
fault   <N>/\d+ .{1,200} (?:FAIL|TIMEOUT) +[\d.]+s

[googletest test]
failed  \[  FAILED  \] <SOME> tests?, listed
failed  <SOME> FAILED TESTS?$
fault   \[  FAILED  \] \S
part    \[  PASSED  \] <SOME> test

[dotnet test]
failed  Failed! +- Failed: +<SOME>
part    Passed! +- Failed: +0,
failed  Test Run Failed\.
passed  Test Run Successful\.

[dotnet build]
failed  Build FAILED\.
failed  <SOME> Error\(s\)$
passed  Build succeeded\b
passed  0 Error\(s\)$

[phpunit test]
failed  Tests: \d+, Assertions: \d+<..>(?:Errors|Failures): <SOME>
passed  OK, but \w

[swift test]
failed  Executed \d+ tests?, with<..><SOME> failures?
part    Executed <SOME> tests?, with<..>0 failures
failed  ✘ Test run with \d+ tests?<..>failed
passed  ✔ Test run with <SOME> tests?<..>passed
failed  \*\* TEST FAILED \*\*
passed  \*\* TEST SUCCEEDED \*\*

[swift build]
failed  \*\* BUILD FAILED \*\*
passed  \*\* BUILD SUCCEEDED \*\*
passed  Build complete!

[tally test]
failed  <N> (?:tests? )?passed[,;| ]{1,3}<SOME> (?:tests? )?failed\b
failed  <SOME> (?:tests? )?failed[,;| ]{1,3}\d+ (?:tests? )?passed\b
passed  <SOME> (?:tests? )?passed[,;| ]{1,3}0 (?:tests? )?failed\b
failed  [RST](?:esults?|ummary|ests?|otal)(?: [Rr]esults?)?:<..>\d+ passed\W{1,3}<SOME> failed
passed  [RST](?:esults?|ummary|ests?|otal)(?: [Rr]esults?)?:<..><SOME> passed\W{1,3}0 failed
part    All (?:\d+ )?tests passed
fault   [✕✗✘✖×] \S.{0,200}\d ?m?s[)\]]?$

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

[shell any]
fault   <FILE>:(?: line \d+:| ?\d+:)? (?:\S{1,200}: (?:command )?not found$|command not found: )
fault   \(eval\):\d+: (?:command not found|no such file|no matches found|permission denied)
fault   <FILE>(?<=sh):(?: line \d+:| ?\d+:)? .{0,200}(?:No such file|Permission denied|syntax error)
fault   <FILE>: (?:No module named \S|can't open file ')
fault   Segmentation fault\b
note    [Ee](?i:xit(?:[ _]?(?:code|status))?)[:= ]{1,3}\d{1,3}$

[crash any]
fault   Traceback \(most recent call last\):
fault   panic: \S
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
hint    <FILE>: (?:fatal )?error: \S
detail  <FILE>: .{0,200}(?:No such file or directory|Permission denied|Connection refused)
detail  \[ERROR\] +[^\s\[-]
detail  Caused by: \S
detail  Expected(?: \w+)?: \S
detail  Received(?: \w+)?: \S
detail  CONFLICT \(
detail  ! \[(?:remote )?rejected\]
detail  [✕✗✘✖×❌] \S
detail  ● (?!Console)\S
note    warning: \S
"""
