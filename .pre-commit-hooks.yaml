- id: unleak
  name: unleak
  description: Find reference leaks in Python source.
  entry: unleak check
  language: golang
  types: [python]
  # unleak already uses every core, and one process shares the imports it loads.
  require_serial: true
