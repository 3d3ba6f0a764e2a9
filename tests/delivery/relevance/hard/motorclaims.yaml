# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  monolith:
    title: "Modular monolith"
    context: "Two teams share the claims platform and release together. The earlier microservice attempt spent most of its time on plumbing."
    choice: "One deployable. Modules talk through their Contracts projects and never read one another's tables."
    rejected: ["Microservices: operational cost without independent teams"]
    keywords: "service, split, extract, boundary, dependency, join, dbcontext, architecture, grpc, separate"
    scope: [src/Modules/]
  dbup:
    title: "Use DbUp"
    context: "The DBAs must review the exact SQL before a production change."
    choice: "Schema changes are numbered, forward-only SQL scripts. A merged script is never edited."
    rejected: ["EF Core migrations: generated SQL is hard to review"]
    keywords: "database, column, table, index, alter, rollback, ddl, flyway, fluentmigrator, backfill"
    scope: [db/scripts/]
  mapping:
    title: "Map by hand"
    context: "A renamed property silently mapped to zero and reached a settlement letter."
    choice: "Write explicit ToDto extension methods."
    rejected: ["AutoMapper: fails at run time", "Mapster: same convention magic"]
    keywords: "mapper, dto, convert, entity, viewmodel, profile, projection, mapperly, response, boilerplate"
  foureyes:
    title: "Payments above authority need a second approver"
    context: "Internal audit found that one handler could raise and release any amount."
    choice: "Any payment taking a claim's total above the handler's authority limit is approved by a different, more senior person. There is no bulk approval or delegation to oneself."
    rejected: ["Per-payment limit: dodged by splitting"]
    keywords: "payout, approve, authorise, authorize, threshold, supervisor, manager, batch, disbursement, signoff"
    scope: [src/Modules/Payments/]
  reserves:
    title: "Reserves are a ledger of movements"
    context: "Actuaries need the estimated outstanding cost as it stood on any past date."
    choice: "Each change appends a signed movement with a reason code. The current reserve is their sum."
    rejected: ["A mutable amount column: loses development history"]
    keywords: "estimate, adjust, update, overwrite, balance, provision, incurred, exposure, liability, edit"
    scope: [src/Modules/Reserving/]
  lossdate:
    title: "Cover is judged as of the date of loss"
    context: "Customers change vehicles, drivers and excesses mid-term, sometimes just after an accident."
    choice: "At notification we snapshot the policy version in force when the incident happened. All cover and excess logic reads that snapshot."
    rejected: ["Live policy lookup: returns today's terms"]
    keywords: "coverage, deductible, eligibility, endorsement, renewal, lapsed, insured, fnol, refresh, amendment"
  humandecline:
    title: "Only a person can decline a claim"
    context: "Legal advised that automated adverse decisions would need an appeals process we do not have."
    choice: "Rules and fraud scores may fast-track or refer. Rejection always needs a named handler and a written reason."
    rejected: ["Auto-decline above a score: unexplainable to the ombudsman"]
    keywords: "deny, denial, reject, refuse, repudiate, automatic, ai, triage, model, ineligible"
  tipoff:
    title: "Do not reveal fraud investigations"
    context: "A broker saw an SIU referral status and told the claimant."
    choice: "Every external channel shows referred claims as 'In review'. Scores, flags and investigator notes never leave the staff application."
    rejected: ["Showing brokers more detail: they act for the customer"]
    keywords: "portal, suspicious, suspected, tracker, progress, timeline, garage, expose, policyholder, watchlist"
  pii:
    title: "No personal data in telemetry"
    context: "Application Insights is readable by all of IT and cannot honour erasure requests."
    choice: "Log claim and party ids only. Never log names, registrations, bank details, injuries or request bodies."
    rejected: ["Regex scrubbing: misses free text"]
    keywords: "logging, logger, serilog, trace, debug, gdpr, privacy, payload, email, plate"
  outbox:
    title: "Transactional outbox"
    context: "A crash between commit and publish left approved repairs never instructed."
    choice: "Messages to outside systems are saved in the same transaction as the change and relayed to Azure Service Bus afterwards."
    rejected: ["Sending from the handler: dual write"]
    keywords: "event, queue, webhook, notify, integration, garage, masstransit, kafka, rabbitmq, dispatch"
  noda:
    title: "NodaTime"
    context: "Incidents near midnight moved by a day during summer time."
    choice: "Use Instant and LocalDate with an injected IClock. DateTime is not allowed in domain code."
    rejected: ["DateTimeOffset everywhere: no clear model for dates and zones"]
    keywords: "timezone, utc, utcnow, timestamp, dst, bst, clock, dateonly, timeprovider, daylight"
  workdays:
    title: "Service deadlines count working days"
    context: "Our handling commitments exclude weekends and bank holidays, which differ in Scotland."
    choice: "Compute every due date and overdue state with BusinessCalendar for the handling office."
    rejected: ["Calendar days: false breaches after Easter"]
    keywords: "sla, reminder, escalation, late, breach, turnaround, adddays, countdown, ageing, timer"
  entra:
    title: "Entra ID for all sign-in"
    context: "Security will not approve another credential store."
    choice: "Staff use the corporate tenant. Garages, brokers and customers use Entra External ID. We hold no passwords."
    rejected: ["ASP.NET Identity: we would own MFA and resets"]
    keywords: "login, authentication, sso, oauth, oidc, account, signup, auth0, okta, portal"
  retention:
    title: "Keep closed claims for seven years, then anonymise"
    context: "Claims can be litigated long after closure. Injury claims involving children run longer still."
    choice: "Erasure requests restrict access but remove nothing within the retention period. A legal hold suspends anonymisation."
    rejected: ["Hard delete on request: destroys our defence"]
    keywords: "gdpr, purge, deletion, forgotten, archive, cleanup, anonymize, wipe, old, privacy"
  testdb:
    title: "Integration tests run against real SQL Server"
    context: "Tests passed in memory and failed in production on collation and constraints."
    choice: "Use Testcontainers, with Respawn between tests."
    rejected: ["EF InMemory: not relational", "SQLite: different dialect"]
    keywords: "database, mock, fake, xunit, fixture, docker, localdb, dbcontext, repository, ci"
    scope: [tests/]
  problem:
    title: "Errors are ProblemDetails"
    context: "Partners were parsing four different error shapes."
    choice: "APIs return RFC 9457 bodies with a stable code and the proper HTTP status."
    rejected: ["200 with success=false: invisible to monitoring"]
    keywords: "exception, failure, validation, response, endpoint, envelope, middleware, badrequest, 400, 404"
    scope: [src/Api/]
  letters:
    title: "Compliance owns customer wording"
    context: "Letters and emails to claimants contain regulated statements."
    choice: "The text lives in versioned, approved templates in the correspondence system. Code passes a template id and merge fields only."
    rejected: ["Razor templates in the repo: bypass sign-off"]
    keywords: "copy, message, sms, notification, reword, phrase, paragraph, subject, acknowledgement, typo"
    scope: [src/Modules/Correspondence/]
  replica:
    title: "Reports read the warehouse"
    context: "A month-end query blocked new notifications for forty minutes."
    choice: "Aggregates, management information and bulk extracts come from the nightly warehouse copy, never the live database."
    rejected: ["NOLOCK on production: wrong numbers and the same load"]
    keywords: "dashboard, export, csv, excel, analytics, statistics, kpi, powerbi, totals, reporting"
  blazor:
    title: "MudBlazor for staff screens"
    context: "The handler desktop mixed three component libraries."
    choice: "Use Blazor Server with MudBlazor components only."
    rejected: ["Telerik: licence per developer", "Radzen: weaker keyboard support when we tried it"]
    keywords: "ui, grid, dialog, form, page, frontend, react, syncfusion, bootstrap, datepicker"
    scope: [src/Web/]
prompts:
  - ["if the fraud score is over 900 just reject it, no point wasting a handler's time", humandecline]
  - ["add an ef migration for a nullable TowingCompany column", dbup]
  - ["so much boilerplate converting entities to response objects, can we pull in a library for it", mapping]
  - ["team leads want a select all + approve on the pending payments screen", foureyes]
  - ["handler typed 50000 instead of 5000 for the reserve. let them overwrite it", reserves]
  - ["get the excess from the policy API when we calculate the settlement", lossdate]
  - ["Customers keep ringing to ask why things are taking so long. Show on the portal exactly which team has their claim and why it was sent there.", tipoff]
  - ["can't repro the FNOL 500, dump the whole incoming payload to app insights", pii]
  - ["when a repair gets authorised, tell the hire car company's system straight away", outbox]
  - ["highlight claims in red when we haven't responded within 5 days", workdays]
  - ["bodyshops need their own logins, make a users table and a forgot password page", entra]
  - ["got a GDPR request from a guy whose claim closed last year, write something to wipe him", retention]
  - ["switch the repository tests to UseInMemoryDatabase, docker is slow on my laptop", testdb]
  - ["return { ok: false, msg } from the broker endpoint when the reg isn't recognised", problem]
  - ["write a friendly email that goes to the claimant when their car is written off", letters]
  - ["finance want a spreadsheet of average repair cost by make and month going back five years", replica]
  - ["pull salvage out into its own service with its own pipeline", monolith]
  - ["try the Radzen grid for the diary view", blazor]
  - ["add a ReopenedAt property on Claim, set it to DateTime.Now, and add the column", noda, dbup]
  - ["email the policyholder to say we've passed their case to the special investigations unit", tipoff, letters]
  - ["fix the nullable warnings in VehicleLookupClient"]
  - ["registration box should uppercase letters as you type"]
  - ["rename ClmHdlr to ClaimHandler, just the C# class"]
  - ["why is dotnet restore so slow on the build agent"]
  - ["ok go ahead"]
  - ["tab order on the witness form jumps from surname to postcode"]
  - ["add an .editorconfig rule for file-scoped namespaces"]
  - ["photos taken on iPhones appear sideways in the damage gallery"]
  - ["show the claim number in the browser tab title"]
  - ["is a record struct worth it here or should I leave it as a class"]
  - ["'Recieved' is misspelt on the payments tab"]
  - ["resolve the merge conflict in Directory.Packages.props"]
  - ["phone number validator rejects numbers beginning +44"]
  - ["The garage picker shows distances like 3.28471 miles which looks daft, one decimal place is plenty"]
  - ["publish the code coverage report as a build artifact"]
  - ["delete the unused usings across the solution"]
  - ["VIN check digit unit tests please"]
  - ["reserve some space for the spinner so the page doesn't jump"]
  - ["summarise what changed on main since Friday"]
  - ["hot reload stopped working in Rider, any ideas?"]
