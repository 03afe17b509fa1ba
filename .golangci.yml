version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    staticcheck:
      # The defaults, less QF1008: token.Scope.String() says what token.String() hides.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, io.WriteString]
    # Imports point down the list in docs/architecture.md only.
    depguard:
      rules:
        lang:
          files: ["**/internal/lang/**", "!$test"]
          list-mode: lax
          allow: [github.com/cairn-iac/cairn/internal/lang]
          deny: &ours [{pkg: github.com/cairn-iac/cairn, desc: imports point down the layers only}]
        state:
          files: ["**/internal/state/**", "!$test"]
          list-mode: lax
          allow: [github.com/cairn-iac/cairn/internal/lang, github.com/cairn-iac/cairn/internal/state]
          deny: *ours
        provider:
          files: ["**/internal/provider/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cairn-iac/cairn/internal/lang
            - github.com/cairn-iac/cairn/internal/state
            - github.com/cairn-iac/cairn/internal/provider
          deny: *ours
        install:
          files: ["**/internal/install/**", "!$test"]
          list-mode: lax
          allow: [github.com/cairn-iac/cairn/internal/lang, github.com/cairn-iac/cairn/internal/install, &wait github.com/cairn-iac/cairn/internal/wait]
          deny: *ours
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/cairn-iac/cairn/internal/lang
            - github.com/cairn-iac/cairn/internal/state
            - github.com/cairn-iac/cairn/internal/store
            - *wait
          deny: *ours
        tools:
          files: ["**/internal/sshconn/**", "**/internal/git/**", "!$test"]
          list-mode: lax
          allow: [github.com/cairn-iac/cairn/internal/lang, *wait]
          deny: *ours
        hosts:
          files: ["**/internal/hosts/**", "!$test"]
          list-mode: lax
          allow: [github.com/cairn-iac/cairn/internal/lang, github.com/cairn-iac/cairn/internal/hosts, github.com/cairn-iac/cairn/internal/sshconn, *wait]
          deny: *ours
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - {pkg: github.com/cairn-iac/cairn/internal/stack}
            - {pkg: github.com/cairn-iac/cairn/internal/govern}
            - &view {pkg: github.com/cairn-iac/cairn/internal/view}
            - &cli {pkg: github.com/cairn-iac/cairn/internal/cli}
            - &server {pkg: github.com/cairn-iac/cairn/internal/server}
        govern:
          files: ["**/internal/govern/**", "!$test"]
          deny: [{pkg: github.com/cairn-iac/cairn/internal/stack}, *view, *server, *cli]
        program:
          files: ["**/internal/program/**", "!$test"]
          deny: [{pkg: github.com/cairn-iac/cairn/internal/stack}, *view, *server, *cli]
        # Projects get a copy of these, with no other module.
        sdk:
          files: ["**/sdk/go/cairn/**", "**/sdk/go/protocol/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/cairn-iac/cairn/sdk/go/protocol]
        stack:
          files: ["**/internal/stack/**", "!$test"]
          deny: [*view, *server, *cli]
        view:
          files: ["**/internal/view/**", "!$test"]
          deny: [*server, *cli]
        server:
          files: ["**/internal/server/**", "!$test"]
          deny: [*cli]
  exclusions:
    presets: [std-error-handling]
issues:
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/cairn-iac/cairn]
