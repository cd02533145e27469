- id: unleak
  name: unleak
  description: Find reference leaks in Python source. Builds unleak, which takes Go.
  entry: unleak check --force-exclude
  language: golang
  types_or: [python, jupyter]
  # unleak already uses every core, and one process shares the imports it loads.
  require_serial: true

- id: unleak-system
  name: unleak
  description: Find reference leaks in Python source, with the unleak that is on PATH.
  entry: unleak check --force-exclude
  language: system
  types_or: [python, jupyter]
  require_serial: true
