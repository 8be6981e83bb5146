"""What test runners print. `formats` explains the notation, and has the other tools."""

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
part    <FILE>(?<=\.) +\[100%\]$
detail  E {3} ?\S

[unittest test]
failed  FAILED \((?:failures|errors|unexpected successes)=
empty   Ran 0 tests in .{1,20}(?:\n\n?OK)?
empty   NO TESTS RAN
passed  Ran <SOME> tests? in .{1,20}\n\n?OK\b
passed  OK \((?:skipped|expected failures)=
part    OK(?=\n(?:\Z|\n|Destroying test|Shell cwd))
fault   FAIL: \w+ \(
fault   ERROR: \w+ \([\w.]+\)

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

[go/gotestsum test]
failed  FAIL(?:$|[ \t]+\S+[ \t]+(?:[\d.]+s|\[(?:build|setup) failed\]))
empty   ok [ \t]+\S+[ \t].{0,80}\[no tests to run\]
part    ok [ \t]+\S+[ \t]+(?:[\d.]+s|\(cached\))
empty   testing: warning: no tests to run(?:\nPASS)?
part    PASS(?=\n(?:\Z|\n|ok |coverage: |PASS\n|=== RUN|Shell cwd))
idle    \?[ \t]+\S+[ \t]+\[no test files\]
fault   --- FAIL: \S
fault   panic: test timed out
failed  DONE \d+ tests?<..><SOME> (?:failures?|errors?) in \d
passed  DONE <SOME> tests?(?:, \d+ skipped)? in \d
empty   DONE 0 tests in \d
detail  <FILE>(?<=_test\.go):\d+: \S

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

[rspec test]
failed  <N> examples?, (?:<SOME> failures?|0 failures<..><SOME> errors? occurred)
passed  <SOME> examples?, 0 failures
empty   0 examples, 0 failures$
fault   rspec '?\./\S+[:\[]\d
detail  Failure/Error:

[minitest/rails test]
failed  <N> (?:runs|tests), \d+ assertions, (?:<SOME> failures|0 failures, <SOME> errors)
passed  <SOME> (?:runs|tests), \d+ assertions, 0 failures, 0 errors
empty   0 (?:runs|tests), 0 assertions
fault   bin/rails test \S+:\d+$

[mix test]
failed  <N> (?:(?:doctest|propert|feature|test)[a-z]{0,3}, (?:\d+ )?){1,4}(?<=\d )(?<! 0 )failure
failed  <N> (?:doctest|propert|feature|test).{1,80}0 failures<..><SOME> invalid
empty   0 (?:tests, 0 )?failures
empty   All tests have been excluded\.(?:\n.{0,100}){0,4}0 failures
passed  <SOME> (?:(?:doctest|propert|feature|test)[a-z]{0,3}, \d+ ){1,4}(?<= 0 )failures
failed  Result: \d+/\d+ passed
passed  Result: <SOME> passed(?!.{0,80}(?:fail|invalid))
empty   Result: 0 tests
failed  Failed: <SOME> (?:test|doctest|propert)
fault   <SOME>\) (?:test|doctest|property) .{1,200} \([A-Z][\w.]+\)$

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

[deno test]
failed  FAILED \| \d+ passed
passed  ok \| <SOME> passed

[tally test]
failed  <N> (?:tests? )?passed[,;| ]{1,3}<SOME> (?:tests? )?failed\b
failed  <SOME> (?:tests? )?failed[,;| ]{1,3}\d+ (?:tests? )?passed\b
passed  <SOME> (?:tests? )?passed[,;| ]{1,3}0 (?:tests? )?failed\b
failed  [RST](?:esults?|ummary|ests?|otal)(?: [Rr]esults?)?:<..>\d+ passed\W{1,3}<SOME> failed
passed  [RST](?:esults?|ummary|ests?|otal)(?: [Rr]esults?)?:<..><SOME> passed\W{1,3}0 failed
part    <SOME> passed(?:, \d+ (?:skipped|deselected|warnings?)){0,3}$
part    All (?:\d+ )?tests passed
fault   [✕✗✘✖×] \S.{0,200}\d ?m?s[)\]]?$
"""
