# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  hotwire:
    title: "Hotwire for interactive screens"
    context: "We are four Rails developers with no front-end specialist. The React calendar from the first year was the only part nobody wanted to touch."
    choice: "Render on the server and use Turbo Frames, Turbo Streams and small Stimulus controllers. No client-side framework."
    rejected: ["React: a second build and a second copy of the state", "Vue: same cost, and nobody here knows it"]
    keywords: "javascript, frontend, spa, modal, drag, realtime, svelte, angular, jquery, widget"
    scope: [app/javascript/, app/views/]
  goodjob:
    title: "Use GoodJob"
    context: "We lost queued work when Redis was restarted during a host upgrade."
    choice: "Background and recurring jobs run on GoodJob in the main Postgres database."
    rejected: ["Sidekiq: needs Redis and cannot enqueue inside our transaction", "whenever with crontab: runs once per server"]
    keywords: "queue, worker, async, cron, nightly, schedule, resque, delayed_job, retry, periodic"
  tenancy:
    title: "One schema, rows scoped by practice"
    context: "Each practice is a separate legal business, even when a group owns several. Showing one practice another's clients is a reportable breach."
    choice: "Every business table has practice_id and uses acts_as_tenant. Nothing outside the support console may query across practices."
    rejected: ["Schema per tenant: migrations took hours in the trial"]
    keywords: "multitenancy, clinic, branch, isolation, shared, cross, unscoped, apartment, chain, organisation"
    scope: [app/models/]
  addenda:
    title: "Signed clinical notes are never edited"
    context: "The regulator expects to see exactly what the vet wrote at the time. Notes are used as evidence in complaints."
    choice: "A note locks when the vet signs it. Corrections are dated addenda shown below the original."
    rejected: ["Editable with version history: printouts would hide the original wording"]
    keywords: "amend, typo, unlock, consultation, soap, record, delete, addendum, chart, medical"
    scope: [app/models/clinical/]
  grams:
    title: "Body weight is stored in whole grams"
    context: "A cat was nearly overdosed after pounds were typed into a kilogram field. We also treat birds under 50 g."
    choice: "Store integer grams and convert only at input and display. Every weight input shows its unit."
    rejected: ["Value plus unit column: every calculation has to remember to convert"]
    keywords: "kg, lbs, ounces, dose, dosage, decimal, float, weigh, scale, metric"
  controlled:
    title: "Controlled drugs need a witness"
    context: "Ketamine, methadone and other scheduled substances must be accounted for to the millilitre."
    choice: "Any dispensing, wastage or stock adjustment of a controlled drug writes a register entry countersigned by a second staff member."
    rejected: ["End-of-day sign-off: inspectors did not accept it"]
    keywords: "narcotic, opioid, pharmacy, inventory, medication, dispense, buprenorphine, fentanyl, dea, cosign"
    scope: [app/services/pharmacy/]
  deceased:
    title: "No automated messages about deceased patients"
    context: "An owner got a booster reminder a week after her dog was put to sleep."
    choice: "All automated outreach selects recipients through Patient.contactable, which excludes dead and rehomed animals, and checks again at send time."
    rejected: ["Cancelling scheduled messages on death: missed each new campaign type"]
    keywords: "euthanasia, euthanised, died, pet, vaccination, recall, birthday, marketing, email, sms"
  pundit:
    title: "Pundit"
    context: "Role checks were scattered over views and controllers and disagreed with one another."
    choice: "All authorization lives in policy classes. Controllers and views ask the policy and never inspect user.role."
    rejected: ["CanCanCan: one ability file grows without limit"]
    keywords: "permission, access, admin, restrict, rbac, authorize, receptionist, nurse, privilege, locum"
    scope: [app/policies/]
  minitest:
    title: "Minitest and fixtures"
    context: "The factory-based suite had reached 25 minutes."
    choice: "Tests use Minitest with Rails fixtures."
    rejected: ["RSpec: two styles in one repo", "FactoryBot: slow cascades of inserts"]
    keywords: "spec, testing, unit, factories, factory_bot, faker, coverage, mock, shoulda"
    scope: [test/]
  overlap:
    title: "The database prevents double booking"
    context: "Reception and online booking raced for the same slot several times a week."
    choice: "An exclusion constraint forbids overlapping appointments for one vet or room. Emergencies go on the unscheduled triage list rather than overlapping."
    rejected: ["Model validation: racy", "An override flag: it would be used every day"]
    keywords: "clash, conflict, overbook, squeeze, walk-in, urgent, calendar, diary, reschedule, availability"
  creditnote:
    title: "Issued invoices are corrected by credit note"
    context: "Invoice numbers must be gapless, and totals are exported to the accountants nightly."
    choice: "Once issued, an invoice and its lines cannot be changed or deleted. Raise a credit note and a new invoice."
    rejected: ["Reopening invoices: exported totals drift"]
    keywords: "bill, billing, refund, void, edit, discount, amend, price, cancel, renumber"
    scope: [app/models/billing/]
  prawn:
    title: "Generate PDFs with Prawn"
    context: "wkhtmltopdf is unmaintained and used most of the memory on our workers."
    choice: "Certificates, labels and other printable documents are Prawn classes in app/documents."
    rejected: ["Grover: ships Chrome in the image", "wicked_pdf: depends on wkhtmltopdf"]
    keywords: "print, printout, pdfkit, puppeteer, html, letter, prescription, receipt, download, export"
    scope: [app/documents/]
  search:
    title: "Search with pg_trgm"
    context: "Receptionists look up names they have only heard over the phone. The largest practice has 60,000 clients."
    choice: "Use Postgres trigram indexes for client and patient lookup."
    rejected: ["Elasticsearch: another service to run for tiny data"]
    keywords: "fuzzy, autocomplete, typeahead, find, misspelling, typo, algolia, meilisearch, searchkick, opensearch"
  owners:
    title: "A patient may have several owners"
    context: "Couples separate and animals are fostered or sold, while the medical history stays with the animal."
    choice: "Ownership is a dated join table with one billing contact at a time. Debts stay with the person who ran them up."
    rejected: ["client_id on patients: transfers rewrote the past"]
    keywords: "pet, co-owner, household, family, partner, rehome, adoption, transfer, guardian, balance"
  uploads:
    title: "Attachments stay in a private bucket"
    context: "Radiographs and consent forms carry owners' names and addresses."
    choice: "Upload directly to private S3 through Active Storage. Links are signed and expire after ten minutes."
    rejected: ["Public unguessable URLs: they get forwarded and never expire"]
    keywords: "file, photo, image, xray, scan, download, share, document, dicom, cloudinary"
  migrations:
    title: "No-downtime schema changes"
    context: "Out-of-hours hospitals use the system all night, so there is no maintenance window."
    choice: "Use strong_migrations. Build indexes concurrently, and rename or drop columns over separate deploys."
    rejected: ["Sunday night window: that is peak time for emergency clinics"]
    keywords: "table, index, alter, backfill, lock, database, remove, null, constraint, downtime"
    scope: [db/migrate/]
  sms:
    title: "Texts go out between 8am and 8pm"
    context: "Owners complained about being woken by the overnight batch."
    choice: "SMS is sent through Notifier, which holds messages outside the practice's local daytime and honours STOP replies."
    rejected: ["Calling Twilio from feature code: skips opt-outs"]
    keywords: "reminder, notification, texting, quiet, hours, unsubscribe, night, evening, timezone, blast"
prompts:
  - ["Dr Patel signed off a consult and then saw she'd put left ear instead of right. give her a way to fix it", addenda]
  - ["add sidekiq so the lab import doesn't block the request", goodjob]
  - ["I'd like to send owners a happy birthday text on their pet's birthday, something cute with the name in it", deceased, sms]
  - ["the US practices want to enter lbs and oz on the check-in form", grams]
  - ["add a quick button for nurses to write off a broken vial of ketamine", controlled]
  - ["rename patients.chip to microchip_number", migrations]
  - ["Oakfield group have three practices with us and their ops manager wants one list of everybody who owes money across all of them. can you put that together", tenancy]
  - ["locums shouldn't be able to open the revenue page", pundit]
  - ["write rspec specs for EstimateBuilder", minitest]
  - ["let reception squeeze someone in at 10:15 even if the vet already has an appointment then", overlap]
  - ["client was charged twice for a nail clip on last week's invoice, need a remove line action", creditnote]
  - ["we need a downloadable rabies certificate with the practice logo and the vet's signature", prawn]
  - ["typing Macdonald doesn't find McDonald, make the client lookup more forgiving", search]
  - ["build the flow for when a rescue dog gets adopted and moves to the new family's account", owners]
  - ["put a link to the x-rays in the referral email so the specialist can look at them next week", uploads]
  - ["Rebuild the ward whiteboard as a React component so it updates live", hotwire]
  - ["nightly task that emails people whose animals haven't been seen in 18 months", deceased, goodjob]
  - ["index on lab_results.received_at pls", migrations]
  - ["in app/models/clinical/note.rb add a method that merges two signed notes into one and throws away the duplicate", addenda]
  - ["fire off a twilio message as soon as blood results land, whatever time it is", sms]
  - ["add Cavapoo and Cockapoo to the breed dropdown"]
  - ["the font weight on the sidebar headings is too heavy"]
  - ["age shows as '0 years' for puppies, should say weeks or months"]
  - ["bump rubocop and fix whatever it moans about"]
  - ["what does this regex in postcode_formatter.rb do"]
  - ["thanks, that works"]
  - ["logo is stretched on the login page in Safari"]
  - ["sort the supplier list alphabetically"]
  - ["add a note to the README about installing libvips on a Mac"]
  - ["getting undefined method `strip' for nil when the second address line is blank"]
  - ["Change 'Sex' to 'Sex / neuter status' on the patient card"]
  - ["the search icon sits 2px too low in the header"]
  - ["squash my last three commits"]
  - ["footer still says 2023, make it use the current year"]
  - ["microchip numbers should be exactly 15 digits, show a validation error otherwise"]
  - ["can you make the allergy banner red rather than orange, a couple of the nurses said they walk right past it on the old monitors"]
  - ["add me to CODEOWNERS for the config folder"]
  - ["what's the difference between presence and present? again"]
  - ["the empty state on the appointments page says 'No appointment's', fix the apostrophe"]
  - ["give the 404 page a link back to the dashboard"]
