version: "2"

linters:
  enable: [depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    gocritic:
      disabled-checks: [ifElseChain]
    misspell:
      ignore-rules: [cdua, exlude, inlcude, exculde] # typos that we recognise
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: unused-parameter
        - name: redefines-builtin-id
    # Imports run one way: cmd -> matrix -> probe -> toolchains.
    depguard:
      rules:
        toolchains-is-pure:
          files: ["**/toolchains/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp
            - embed
            - encoding/binary
            - errors
            - fmt
            - io/fs
            - maps
            - regexp
            - slices
            - strconv
            - strings
            - sync
            - unicode
            - github.com/Masterminds/semver/v3
            - github.com/envprobe/envprobe/internal/doc
            - github.com/envprobe/envprobe/internal/gpulist
            - github.com/envprobe/envprobe/internal/secret
            - github.com/envprobe/envprobe/internal/spelling
        probes-know-no-matrix:
          files: ["**/probe/**", "**/internal/{inspect,machine,macros,buildlog,image,installed}/*.go", "!$test"]
          deny:
            - pkg: github.com/envprobe/envprobe/matrix
            - pkg: github.com/envprobe/envprobe/internal/report
            - pkg: github.com/envprobe/envprobe/internal/ci
        judging-starts-no-process:
          files: ["**/matrix/*.go", "**/internal/{ci,grid,report}/*.go", "!$test"]
          deny:
            - pkg: os/exec
            - pkg: github.com/envprobe/envprobe/internal/process
            - pkg: github.com/envprobe/envprobe/internal/tester
  exclusions:
    # Closing what was only read, and printing to a writer that keeps its error.
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
