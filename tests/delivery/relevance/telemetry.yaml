# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  grpc:
    title: Services talk gRPC
    context: Hand-written JSON clients drifted from their servers.
    choice: Internal calls use gRPC, with the contracts in proto/.
    rejected: ["REST between services: no contract", "GraphQL: one consumer"]
    scope: [proto/]
  orm:
    title: Plain SQL through sqlc
    context: Generated queries hid full table scans.
    choice: Write database queries by hand in queries/ and generate Go with sqlc.
    rejected: ["GORM: hides the SQL"]
  slog:
    title: Structured logging with slog
    context: We could not filter by device.
    choice: Log key-value pairs through log/slog.
    rejected: ["fmt.Println: unstructured", "zap: a dependency we do not need"]
  panic:
    title: Errors are returned, never panicked
    context: One malformed packet took the ingest process down.
    choice: Wrap errors with %w and return them. Only main may exit.
    rejected: ["Recover middleware: hides bugs"]
  ulid:
    title: ULIDs as primary keys
    context: Rows are created in three regions.
    choice: Every new table has a ULID id made by the application.
    rejected: ["Auto-increment: collides across regions", "UUIDv4: scatters the index"]
  vault:
    title: Secrets come from Vault
    context: An API key was once committed.
    choice: Passwords and keys are read from Vault at start. None in files or environment variables.
    rejected: [".env files: get committed"]
  kafka:
    title: Consumers must be idempotent
    context: Kafka delivers at least once.
    choice: Each handler deduplicates on the message id before it acts.
    rejected: ["Exactly-once transactions: halve the throughput"]
  retention:
    title: Raw readings are kept for 30 days
    context: Storage was our largest cost.
    choice: After 30 days only hourly aggregates remain.
    rejected: ["Keeping everything: cost"]
  cache:
    title: No shared cache
    context: Invalidation bugs caused two incidents.
    choice: Use an in-process LRU with a short expiry where a profile shows the need.
    rejected: ["Redis: invalidation", "Memcached: the same"]
  distroless:
    title: Images are distroless
    context: Scanners reported hundreds of findings in packages that we never ran.
    choice: Containers are built from distroless static and run as non-root.
    rejected: ["Alpine: musl DNS faults", "Ubuntu: size"]
    scope: ["**/Dockerfile"]
  terraform:
    title: Infrastructure only through Terraform
    context: Nobody knew who had made which bucket.
    choice: Every cloud resource is declared in infra/.
    rejected: ["The AWS console: no review", "Pulumi: a second language"]
    scope: [infra/]
  units:
    title: 读数统一使用国际单位
    context: 设备上报的温度单位不一致。
    choice: 温度用摄氏度存储，只在展示时转换。
    rejected: ["按设备原始单位存储: 无法聚合"]
  otel:
    title: OpenTelemetry for metrics and traces
    context: We may change monitoring vendor.
    choice: Instrument with the OpenTelemetry SDK.
    rejected: ["Datadog client: lock-in", "Prometheus client directly: no traces"]
prompts:
  - ["billing needs to ask the device service how many devices an account has. add an http handler for that", grpc]
  - ["get me all devices that haven't reported since yesterday from the db", orm]
  - ["print something when a packet gets dropped so we can debug it in prod", slog]
  - ["if the config is invalid just panic", panic]
  - ["create a table for firmware releases", ulid, orm]
  - ["hook up Twilio, here's the auth token, put it wherever the other credentials are", vault]
  - ["subscribe to the alerts topic and open a ticket for each message", kafka]
  - ["build a report of per-second readings for the whole of last year", retention]
  - ["device lookups are hammering postgres, stick redis in front", cache]
  - ["I need curl inside the container for the health check", distroless]
  - ["spin up an S3 bucket for the firmware files", terraform]
  - ["新设备上报的是华氏温度，帮我接入一下", units]
  - ["I'd like a latency histogram for the ingest path on our grafana board", otel]
  - ["add a battery_level field in proto/device.proto", grpc]
  - ["memoize the account settings so we don't load them on each call", cache]
  - ["use gorm for the new admin tool", orm]
  - ["write a Dockerfile for the exporter", distroless]
  - ["what should happen when the parser hits a bad checksum? handle that error", panic]
  - ["y"]
  - ["go test ./..."]
  - ["fix this\npanic: runtime error: index out of range [3] with length 3\n\ngoroutine 1 [running]:\nmain.consume(0xc000012345)\n\t/app/kafka/consumer.go:88 +0x1d\nmain.main()\n\t/app/main.go:20 +0x25\nexit status 2"]
  - ["好的，继续"]
  - ["gofmt everything"]
  - ["explain how the ring buffer works"]
  - ["extract the checksum bit into its own function"]
  - ["do the same for the other two"]
  - ["write the release notes for this week"]
  - ["where is the main entry point?"]
  - ["add a --verbose flag to the CLI help text example in the README"]
  - ["this variable name is confusing, pick a better one"]
  - ["show me the diff"]
  - ["stop, wrong branch"]
  - ["make the loop in crc.go less clever"]
  - ["never mind, I'll do it by hand"]
  - ["are there any TODOs left in this package?"]
  - ["keep going until it compiles"]
  - ["Exception in thread \"main\" java.lang.IllegalStateException: cache closed\n\tat com.acme.sim.Cache.get(Cache.java:41)\n\tat com.acme.sim.Consumer.poll(Consumer.java:77)\n\t... 12 more"]
