version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive, unconvert]
  settings:
    depguard:
      rules:
        ontology:
          files: ["**/ontology/**", "!$test"]
          deny:
            - {pkg: github.com/sensegraph/sensegraph/graph, desc: ontology imports nothing of ours}
            - {pkg: github.com/sensegraph/sensegraph/crawler, desc: ontology imports nothing of ours}
            - {pkg: github.com/sensegraph/sensegraph/plugins, desc: ontology imports nothing of ours}
            - {pkg: github.com/sensegraph/sensegraph/server, desc: ontology imports nothing of ours}
        graph-and-crawler:
          files: ["${base-path}/graph/**", "${base-path}/crawler/**", "!$test"]
          deny:
            - {pkg: github.com/sensegraph/sensegraph/ontology, desc: knows nothing of sensors}
            - {pkg: github.com/sensegraph/sensegraph/plugins, desc: knows nothing of sensors}
            - {pkg: github.com/sensegraph/sensegraph/server, desc: knows nothing of sensors}
        plugins:
          files: ["${base-path}/plugins/**", "!$test"]
          deny:
            - {pkg: github.com/sensegraph/sensegraph/graph, desc: analyzers see only the SDK}
            - {pkg: github.com/sensegraph/sensegraph/server, desc: analyzers see only the SDK}
            - {pkg: github.com/cayleygraph, desc: analyzers see only the SDK}
            - {pkg: github.com/cockroachdb/pebble, desc: analyzers keep no files of their own}
            - {pkg: github.com/gin-gonic, desc: analyzers see only the SDK}
        server:
          files: ["${base-path}/server/**", "!$test"]
          deny:
            - {pkg: github.com/cayleygraph/cayley, desc: only graph/ imports Cayley's engine}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
