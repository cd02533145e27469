version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point one way. The packages stand here lowest first, and each
      # may import only what its list allows of those before it. Tests may
      # drive a stage through later ones.
      rules:
        parser:
          files: ["**/parser/*.go", "!$test"]
          list-mode: lax
          deny: &project [{pkg: unleak/, desc: imports point one way}]
        slab:
          files: ["**/internal/slab/*.go", "!$test"]
          list-mode: lax
          deny: *project
        finding:
          files: ["**/internal/finding/*.go", "!$test"]
          list-mode: lax
          deny: *project
        notebook:
          files: ["**/internal/notebook/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding]
        model:
          files: ["**/internal/model/*.go", "!$test"]
          list-mode: lax
          deny: *project
        overlay:
          files: ["**/internal/overlay/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser]
        ir:
          files: ["**/internal/ir/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser]
        lower:
          files: ["**/internal/lower/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/ir]
        outline:
          files: ["**/internal/outline/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/ir]
        query:
          files: ["**/internal/query/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/overlay]
        resolve:
          files: ["**/internal/resolve/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/model, unleak/internal/overlay, unleak/internal/ir, unleak/internal/lower, unleak/internal/outline, unleak/internal/query]
        graph:
          files: ["**/internal/graph/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/model, unleak/internal/ir, unleak/internal/resolve]
        summary:
          files: ["**/internal/summary/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/slab, unleak/internal/model, unleak/internal/ir, unleak/internal/query, unleak/internal/resolve, unleak/internal/graph]
        shape:
          files: ["**/internal/shape/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/ir, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary]
        retention:
          files: ["**/internal/retention/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/model, unleak/internal/ir, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary, unleak/internal/shape]
        growth:
          files: ["**/internal/growth/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/slab, unleak/internal/model, unleak/internal/ir, unleak/internal/resolve]
        rules:
          files: ["**/rules/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/notebook, unleak/internal/model, unleak/internal/overlay, unleak/internal/ir, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary, unleak/internal/retention, unleak/internal/growth]
        stores:
          files: ["**/internal/stores/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/heap, unleak/internal/model, unleak/internal/ir, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary, unleak/internal/retention]
        reflow:
          files: ["**/internal/reflow/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser]
        usage:
          files: ["**/internal/usage/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/model, unleak/internal/ir, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary, unleak/internal/retention]
        fix:
          files: ["**/internal/fix/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding, unleak/internal/model, unleak/internal/ir, unleak/internal/lower, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary, unleak/internal/retention, unleak/internal/growth, unleak/rules, unleak/internal/reflow, unleak/internal/usage]
        suppress:
          files: ["**/internal/suppress/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding, unleak/rules, unleak/internal/reflow]
        analysis:
          files: ["**/internal/analysis/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding, unleak/internal/notebook, unleak/internal/model, unleak/internal/overlay, unleak/internal/query, unleak/internal/resolve, unleak/internal/graph, unleak/internal/summary, unleak/rules, unleak/internal/reflow, unleak/internal/fix, unleak/internal/suppress, unleak/internal/ir, unleak/internal/stores]
        settings:
          files: ["**/internal/settings/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/model, unleak/rules]
        project:
          files: ["**/internal/project/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/model, unleak/internal/reflow, unleak/internal/analysis, unleak/internal/settings]
        baseline:
          files: ["**/internal/baseline/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding, unleak/rules]
        report:
          files: ["**/internal/report/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding]
        heap:
          files: ["**/internal/heap/*.go", "!$test"]
          list-mode: lax
          deny: *project
        confirm:
          files: ["**/internal/confirm/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/report, unleak/internal/heap]
        apply:
          files: ["**/internal/apply/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding, unleak/internal/notebook]
        cache:
          files: ["**/internal/cache/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/overlay, unleak/internal/query, unleak/internal/analysis]
        driver:
          files: ["**/internal/driver/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/internal/finding, unleak/internal/overlay, unleak/internal/query, unleak/rules, unleak/internal/reflow, unleak/internal/suppress, unleak/internal/analysis, unleak/internal/settings, unleak/internal/project, unleak/internal/baseline, unleak/internal/apply, unleak/internal/cache, unleak/internal/heap, unleak/internal/stores]
        mend:
          files: ["**/internal/mend/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser]
        server:
          files: ["**/internal/server/*.go", "!$test"]
          list-mode: lax
          deny: *project
          allow: [unleak/parser, unleak/internal/finding, unleak/internal/notebook, unleak/internal/overlay, unleak/rules, unleak/internal/suppress, unleak/internal/report, unleak/internal/driver, unleak/internal/mend]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
