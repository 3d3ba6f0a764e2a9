# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  clickhouse:
    title: "ClickHouse for sensor readings"
    context: "Nine thousand refrigerated trailers report every 30 seconds and Postgres could not keep up."
    choice: "Time series go to ClickHouse in batches of at least 5,000 rows or five seconds. Accounts, trailers and shipments stay in Postgres."
    rejected: ["TimescaleDB: three times the disk in our test", "Row-at-a-time inserts: too many parts"]
    keywords: "telemetry, temperature, humidity, ingest, database, storage, history, influxdb, timescale, aggregate"
    scope: [internal/readings/]
  nats:
    title: "NATS JetStream"
    context: "Services need durable events and we have no platform team."
    choice: "Services exchange events over JetStream. Delivery is at least once, so consumers must tolerate repeats."
    rejected: ["Kafka: too much to operate", "RabbitMQ: no replay"]
    keywords: "queue, broker, publish, subscribe, message, pubsub, sqs, redis, duplicate, stream"
  devicetime:
    title: "Order by device time, not arrival"
    context: "Trackers buffer for up to three days on ferries and in rural areas, then upload everything at once."
    choice: "Charts, rules and reports use measured_at. received_at is for diagnostics only, and results must be recomputed when late data arrives."
    rejected: ["Dropping late data: leaves holes in the compliance record"]
    keywords: "timestamp, offline, backfill, delayed, sort, clock, reconnect, stale, latest, timeline"
  celsius:
    title: "Temperatures are integer hundredths of a degree Celsius"
    context: "Float rounding put loads on the wrong side of the 8 degree limit."
    choice: "Storage and APIs use the CentiC type. Only the dashboard and rendered reports convert to other units."
    rejected: ["Per-customer units in the API: ambiguous thresholds"]
    keywords: "fahrenheit, kelvin, decimal, float64, precision, conversion, imperial, american, temp, setpoint"
  excursion:
    title: "An excursion is 15 continuous minutes out of range"
    context: "Door openings and defrost cycles cause short spikes, and dispatchers had started ignoring alarms. The definition is written into customer contracts."
    choice: "Raise an alert only after 15 minutes outside the band, and clear it after five minutes inside."
    rejected: ["Alert on first bad sample: 94 percent were false alarms"]
    keywords: "notify, notification, warm, cold, threshold, breach, immediately, temperature, sms, delay"
    scope: [internal/alerts/]
  raw:
    title: "Raw measurements are immutable"
    context: "Pharmaceutical shippers audit us under GDP rules."
    choice: "Never update, delete or invent a reading. Calibration offsets and invalid marks are separate records applied on read, and gaps are shown as gaps."
    rejected: ["Interpolation: auditors treat it as fabricated data"]
    keywords: "edit, correct, smooth, outlier, spike, fill, missing, purge, overwrite, sensor"
    scope: [internal/readings/]
  sqlc:
    title: "Use sqlc"
    context: "We want to review the SQL that actually runs."
    choice: "Postgres queries are written in .sql files and compiled with sqlc on pgx."
    rejected: ["GORM: hidden queries and zero-value surprises", "ent: too much framework"]
    keywords: "orm, database, table, column, crud, repository, sqlx, squirrel, bun, join"
    scope: [internal/store/]
  proto:
    title: "Device protocol changes are additive only"
    context: "Some trackers in the field will never get another firmware update."
    choice: "Never remove, renumber or change the type of a protobuf field. buf breaking runs in CI."
    rejected: ["Versioned topics: we would keep every decoder forever"]
    keywords: "payload, message, schema, rename, deprecated, compatibility, wire, format, unused, tag"
    scope: [proto/]
  mtls:
    title: "Each tracker has its own client certificate"
    context: "A shared MQTT password was pulled out of a stolen unit."
    choice: "Devices, including bench and third-party ones, connect with mutual TLS and can publish only under their own serial number."
    rejected: ["Username and password: cannot revoke a single unit"]
    keywords: "authentication, credentials, broker, login, token, provision, onboard, vendor, simulator, x509"
  rollout:
    title: "Firmware ships in rings"
    context: "Release 2.3 bricked 140 units, each needing a depot visit."
    choice: "Updates go to 1, 10 and then 100 percent with 48 hours between. A trailer carrying a load is never updated."
    rejected: ["Fleet-wide push: no way to recover remotely"]
    keywords: "ota, deploy, upgrade, hotfix, canary, staged, flash, urgent, version, tracker"
    scope: [internal/ota/]
  location:
    title: "Shippers see position only during their own shipment"
    context: "A trailer's track reveals the carrier's other customers and where drivers sleep."
    choice: "Anyone outside the carrier gets GPS data only between pickup and delivery of their load."
    rejected: ["Permanent trailer links: the works council objected"]
    keywords: "map, share, tracking, live, route, history, consignee, privacy, coordinates, eta"
  slog:
    title: "log/slog"
    context: "We had three logging libraries with different field names."
    choice: "Use the standard library's slog with JSON output and key-value attributes."
    rejected: ["zap: speed we do not need", "logrus: in maintenance mode"]
    keywords: "logger, debug, print, printf, zerolog, structured, trace, verbose, level, logs"
  cardinality:
    title: "No unbounded labels on metrics"
    context: "Prometheus ran out of memory after someone labelled a histogram with the serial number."
    choice: "Labels must have a small fixed set of values. Questions about one device or customer are answered from ClickHouse."
    rejected: ["A bigger Prometheus: only delays it"]
    keywords: "counter, gauge, grafana, monitoring, dashboard, instrument, tag, trailer, tenant, latency"
  cursor:
    title: "Cursor pagination in the public API"
    context: "Integrators walking long lists missed rows as new ones arrived."
    choice: "List endpoints take an opaque cursor and a limit of at most 500. No total counts."
    rejected: ["Offset and page number: slow and unstable"]
    keywords: "paging, paginate, next, skip, results, size, rest, browse, fetch, listing"
    scope: [internal/api/]
  maplibre:
    title: "MapLibre with our own tiles"
    context: "Dispatchers leave the map open all day, which made per-load pricing our second largest bill."
    choice: "All maps use MapLibre GL on self-hosted OpenStreetMap tiles."
    rejected: ["Google Maps: cost", "Mapbox: cost and licence"]
    keywords: "leaflet, marker, pin, satellite, basemap, route, geofence, layer, openlayers, traffic"
    scope: [web/]
  readonly:
    title: "We do not control the refrigeration unit"
    context: "Our insurance covers monitoring only. One wrong command could ruin a load worth millions."
    choice: "The platform reads from the reefer controller and never writes setpoints, modes or power state."
    rejected: ["Two-way control behind a confirmation: the liability is the same"]
    keywords: "remote, adjust, thermostat, defrost, start, stop, switch, cooling, compressor, temperature"
prompts:
  - ["the graph has ugly holes where the tracker lost power, can we fill them in from the points either side", raw]
  - ["set up a kafka topic for shipment-delivered so billing can pick it up", nats]
  - ["add ?unit=F to GET /v1/readings", celsius]
  - ["ping the dispatcher the second a trailer goes over 8 degrees", excursion]
  - ["probe 4471 was reading 0.6 high for all of March. write a script to correct the stored values", raw]
  - ["battery_mv should be a float in telemetry.proto, and get rid of the old rssi field while you're there", proto]
  - ["new hardware vendor asks if their boxes can just log in to the broker with user/pass for the pilot. wire that up", mtls]
  - ["need the modem fix on every unit tonight", rollout]
  - ["Supermarket customer wants a link they can bookmark to see where the truck is at any time", location]
  - ["add a prometheus counter for decode failures per device", cardinality]
  - ["new endpoint listing a carrier's depots, with page numbers and a total", cursor]
  - ["drop a small google map into the geofence editor", maplibre]
  - ["Drivers keep forgetting to pre-cool. Could the dispatcher press something in the dashboard that starts the fridge and sets it to 4C an hour before loading?", readonly]
  - ["write the postgres query + Go func for fetching trailers due for service", sqlc]
  - ["add zap to the webhook service, it's all Printf at the moment", slog]
  - ["we're getting humidity samples from the new probes now, same rate as temp. where should they go? create the table", clickhouse]
  - ["after the Rosslare crossing a whole batch came in at once and we reported the load as warm for 1 minute when it was really two hours. fix the alerting", devicetime, excursion]
  - ["ignore anything older than an hour in the ingest handler", devicetime]
  - ["write a consumer that bumps the customer's usage count on each shipment.created event", nats]
  - ["let consignees download the trailer's full GPS history for the past month through the API, 100 per page", location, cursor]
  - ["go vet complains about a copied mutex in cache.go"]
  - ["add a --version flag to the admin cli"]
  - ["trailer nicknames with an ampersand show up as &amp; in the header"]
  - ["cursor should be a pointer when hovering over the table rows"]
  - ["concurrent map writes panic in the session cache, have a look"]
  - ["morning! where did we get to yesterday"]
  - ["make the Docker image smaller with a multi-stage build"]
  - ["remember whether the sidebar was collapsed"]
  - ["the focus ring on the login button is cut off"]
  - ["split main.go up, it's 900 lines"]
  - ["trim whitespace off the email address in the invite form"]
  - ["write a PR description for this branch"]
  - ["Can you explain how errgroup cancellation works? I've read the docs twice and still don't get when the context is done."]
  - ["add Polish to the language picker, the strings are already in pl.json"]
  - ["add a copy button next to the shipment reference"]
  - ["make lint fails on macOS because of sed -i"]
  - ["table tests for the licence plate normaliser"]
  - ["ask for confirmation before someone leaves the company profile form with unsaved changes"]
  - ["put the temp dirs from the test run in .gitignore"]
  - ["password reset email still has our old office address at the bottom"]
