# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  offline:
    title: "Offline first"
    context: "Most orchards have no signal, and crews can go a whole shift without a connection."
    choice: "Screens read and write only the local database. The sync engine is the only code that talks to the server, and no field task may wait for it."
    rejected: ["Online with a cache: failed on the first day of the pilot"]
    keywords: "api, http, fetch, network, internet, connectivity, realtime, dio, endpoint, spinner"
  riverpod:
    title: "Riverpod"
    context: "The prototype mixed setState, Provider and singletons."
    choice: "Shared state and dependency injection use generated Riverpod providers."
    rejected: ["Bloc: too much ceremony", "GetX: global state that is hard to test"]
    keywords: "cubit, redux, mobx, get_it, notifier, changenotifier, viewmodel, store, management, controller"
    scope: [lib/features/]
  drift:
    title: "Use Drift"
    context: "We need joins and dependable upgrades on phones that may skip a whole season of releases."
    choice: "Local data is SQLite through Drift. Every schema change has a stepwise migration, and the database is never wiped because it may hold unsynced work."
    rejected: ["Hive: no relations", "Isar: uncertain maintenance"]
    keywords: "table, column, storage, persist, sqflite, realm, objectbox, reset, sharedpreferences, cache"
    scope: [lib/data/]
  ids:
    title: "Identifiers are made on the device"
    context: "Records refer to each other long before the server sees them."
    choice: "Every record gets a UUIDv7 at creation. Human-readable numbers are prefixed with the device code."
    rejected: ["Server sequences: need remapping after upload"]
    keywords: "id, uuid, autoincrement, primary, key, sequential, numbering, ticket, serial, counter"
  conflicts:
    title: "Conflicting tallies go to the supervisor"
    context: "Two checkers sometimes record the same bin for different pickers. Overwriting one takes away somebody's wages."
    choice: "Keep both versions and put them in a review queue."
    rejected: ["Last write wins: phone clocks are unreliable and the loss is silent"]
    keywords: "merge, duplicate, sync, resolve, dedupe, latest, count, discrepancy, lww, crdt"
    scope: [lib/sync/]
  phi:
    title: "Spray intervals block harvest"
    context: "Fruit picked inside a chemical's withholding period can cost a grower their export licence."
    choice: "A block cannot be assigned or picked until the pre-harvest interval of every application has passed. No role can override this."
    rejected: ["Dismissable warning: it was dismissed"]
    keywords: "pesticide, fungicide, residue, whp, phi, bypass, unlock, picking, treatment, schedule"
  wage:
    title: "Piece rates are topped up to minimum wage daily"
    context: "Pickers are paid per bin, but the law guarantees an hourly floor."
    choice: "The server calculates pay per worker per day, including the top-up. The app shows the server's figures and does no pay arithmetic."
    rejected: ["Weekly averaging: unlawful in two of our regions", "Calculating on the phone: old versions disagree"]
    keywords: "earnings, payroll, salary, payslip, bonus, overtime, estimate, piecework, income, money"
  badges:
    title: "Pickers are identified by QR badge"
    context: "Seasonal workers often have no email or smartphone, and unions objected to biometrics."
    choice: "Pickers have no accounts. A supervisor scans a printed badge that holds a random token."
    rejected: ["Face or fingerprint recognition: consent is not freely given", "NFC: missing on cheap handsets"]
    keywords: "login, signin, selfie, pin, barcode, card, identity, rfid, checkin, password"
  gps:
    title: "No background location"
    context: "Continuous tracking emptied batteries by noon and felt like surveillance."
    choice: "Take one fix when the user saves a record. Never request the always-on permission."
    rejected: ["Breadcrumb trails: battery and trust"]
    keywords: "geofence, geolocation, live, map, route, position, coordinates, whereabouts, geolocator, trace"
  photos:
    title: "Shrink photos and upload them on Wi-Fi"
    context: "Growers pay for crew data plans by the gigabyte."
    choice: "Resize to 1600 px at capture, discard the original, and queue uploads until on an unmetered network."
    rejected: ["Full resolution: 6 MB each with no benefit for grading"]
    keywords: "image, picture, camera, compress, quality, cellular, mobile, wifi, attachment, video"
    scope: [lib/media/]
  gloves:
    title: "Design for gloves and sunlight"
    context: "The app is used outdoors with wet or gloved hands."
    choice: "Touch targets are at least 56 dp and contrast at least 7:1. No action depends on swiping or long-pressing."
    rejected: ["Material defaults: too many missed taps in field trials"]
    keywords: "button, tap, gesture, swipe, icon, size, colour, compact, drag, accessibility"
    scope: [lib/ui/]
  minsdk:
    title: "Support Android 8"
    context: "About a fifth of crew phones are old rugged handsets with 2 GB of memory."
    choice: "minSdk stays at 26. We do not adopt plugins that need more."
    rejected: ["Following plugin defaults: strands paying farms"]
    keywords: "minsdkversion, gradle, sdk, oreo, api, upgrade, package, dependency, compatibility, legacy"
    scope: [android/]
  freeze:
    title: "Release freeze during harvest"
    context: "A redesign shipped in March confused crews in their busiest week."
    choice: "From 1 February to 30 April only crash and data-loss fixes go to the stores."
    rejected: ["Staged rollout as usual: crews end up on different versions"]
    keywords: "deploy, publish, ship, launch, hotfix, feature, season, playstore, testflight, schedule"
  hectares:
    title: "Area means planted hectares"
    context: "Boundary polygons include headlands and tracks, overstating area by up to 15 percent."
    choice: "Yield and application rates use the area derived from tree count and spacing."
    rejected: ["Polygon area: leads to overdosing"]
    keywords: "acre, acreage, size, block, density, dosage, tonnes, ha, geometry, spray"
  sentry:
    title: "Sentry, and no analytics SDKs"
    context: "Our grower agreement promises that no usage data goes to advertising companies."
    choice: "Crashes go to our self-hosted Sentry. No other tracking library is included."
    rejected: ["Firebase Analytics and Crashlytics: conflict with the agreement", "Mixpanel: third-party processor"]
    keywords: "telemetry, amplitude, posthog, segment, bugsnag, metrics, funnel, error, monitoring, events"
prompts:
  - ["when a bin is scanned, hit the API to check it hasn't already been counted before letting them continue", offline]
  - ["make a cubit for the irrigation screen", riverpod]
  - ["upgrade crashes with 'no such column: rootstock'. simplest is to delete the db on startup and redownload right?", drift]
  - ["delivery dockets should be numbered 1, 2, 3 across the whole farm", ids]
  - ["if two phones changed the same tally just keep the newest", conflicts]
  - ["Grower rang, rain is coming Thursday and he wants the crew in block 7 tomorrow but the app won't let him since it was sprayed last week. add a manager PIN to get past that", phi]
  - ["show each picker a running total of what they've earned so far today", wage]
  - ["people keep losing their cards, could we clock them in with a selfie instead", badges]
  - ["draw the path the tractor took through the rows so you can see which ones got missed", gps]
  - ["send pest pics to the agronomist immediately, full quality", photos]
  - ["swipe left to delete on the bin list", gloves]
  - ["the new scanner plugin wants minSdkVersion 29, bump it", minsdk]
  - ["let's get the new home screen out to the Play Store on March 10", freeze]
  - ["add tonnes per ha to the block summary", hectares]
  - ["I want to know which screens people actually use, hook up firebase", sentry]
  - ["store frost observations in a Hive box with an auto-increment key", drift, ids]
  - ["tank mix calculator: pick a block, work out its size from the outline on the map, tell me how many litres", hectares]
  - ["make the +/- buttons smaller and light grey so we can fit more rows", gloves]
  - ["Let pickers sign up with their email and see their own wages in the app, worked out from their bin counts", badges, wage]
  - ["fetch the chemical list with dio each time the spray form opens", offline]
  - ["flutter analyze has 14 prefer_const warnings, clear them"]
  - ["replace the app icon with assets/icon_v2.png"]
  - ["pod install fails on my M2"]
  - ["variety names should sort case-insensitively"]
  - ["it says '1 bins'"]
  - ["what's the point of the late keyword in dart"]
  - ["add the build status badge to the readme"]
  - ["keyboard covers the comments field on the scouting form"]
  - ["pull that try/catch block out into a helper"]
  - ["nice one, commit it"]
  - ["show the version number on the About page"]
  - ["RenderFlex overflowed by 23 pixels when the farm name is long"]
  - ["Back from the settings page closes the whole app rather than going to the home screen. Happens every time, started after the router refactor I think."]
  - ["widget test for the empty crew list"]
  - ["Spanish for 'ladder' is wrong in the equipment list, should be escalera"]
  - ["dispose the TextEditingControllers in the feedback dialog"]
  - ["cache the pub packages in GitHub Actions"]
  - ["the date picker's week should start on Monday"]
  - ["undo that last change"]
  - ["UI freezes for a sec when the open source licences page opens"]
