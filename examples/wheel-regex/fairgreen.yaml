# `fairgreen demo wheel-regex` downloads packaging 26.2 into src/.
suites:
  unit:
    runner: pytest
    # pytest depends on packaging too. This puts the copy under test ahead of the one installed with it.
    env: { PYTHONPATH: src }
agent:
  fix: { rulesSeconds: 900 }
