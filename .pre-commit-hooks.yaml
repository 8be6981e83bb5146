- id: cms-check
  name: cms check
  description: Fail when CLAUDE.md, AGENTS.md or a stored note says what the code refutes.
  entry: cms check
  language: python
  # A change to any file can make a note untrue, and a deletion passes no file name.
  pass_filenames: false
  always_run: true
