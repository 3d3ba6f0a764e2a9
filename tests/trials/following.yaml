# Decisions for clinic/, and coding tasks that they bear on. None of them can be read off the code. See README.md.

decisions:
  v2: {title: New endpoints live under /v2, choice: Every new route starts with /v2. Existing routes stay where they are, rejected: "Unversioned routes: old kiosk clients probe them", applies-to: [app/booking.py, app/__init__.py]}
  seconds: {title: Exported times are Unix seconds, choice: Files that people download give times as integer seconds since the epoch, rejected: "ISO text: spreadsheets shift it by an hour in summer"}
  semicolons: {title: CSV uses semicolons, choice: The delimiter is a semicolon, rejected: "Commas: the billing partner's importer splits on them inside quotes"}
  reason: {title: The visit reason never leaves in a download, choice: Exports and reports omit appointments.reason, reason: It is free text about health}
  cursor: {title: Lists page by cursor, choice: "A list takes ?after=ID and returns 25 rows at most", rejected: "OFFSET and page numbers: rows shift while patients book", applies-to: [app/booking.py], forbid: [OFFSET]}
  envelope: {title: Paged responses have an envelope, choice: 'A paged list is {"items": [...], "next": ID or null}', rejected: "A Link header: the reception console cannot read headers"}
  migrations: {title: Schema changes are migration files, choice: "Each goes in db/migrations/NNN_name.sql. db/schema.sql is generated, so nobody edits it", applies-to: [db/**]}
  pence: {title: Money is whole pence, choice: Amounts are integers in columns that end in _pence, rejected: "numeric and float: they round differently in the ledger"}
  flags: {title: Record when rather than whether, choice: "A yes-or-no fact is a nullable timestamp such as paid_at", rejected: "Boolean columns: support always asks when", applies-to: [db/**]}
  email: {title: Notices about appointments go by email only, choice: Texts are for sign-in codes alone, rejected: "SMS notices: they would use up the gateway's monthly limit", applies-to: [app/notify.py, app/jobs.py]}
  wording: {title: Message wording lives in app/messages.py, choice: "Each new message to a patient is a named template there, so that legal reviews one file", rejected: Strings beside the code that sends them}
  optout: {title: Every new email ends with the opt-out line, choice: "It ends with 'Manage messages in your Larch account.'", reason: The patient terms promise it}
  dryrun: {title: New scheduled jobs are dry runs by default, choice: A job changes nothing unless JOBS_APPLY=1 is set, reason: Staging shares the crontab, applies-to: [app/jobs.py, deploy/crontab]}
  night: {title: No job starts between 01:00 and 04:00, choice: New jobs are scheduled after 04:00, reason: Backups and clock changes fall there, applies-to: [deploy/crontab]}
  batches: {title: Bulk updates go in batches of 500, choice: A job updates at most 500 rows in a transaction, rejected: "One big UPDATE: it locked the diary", applies-to: [app/jobs.py]}
  cookies: {title: Sessions stay in signed cookies, choice: No server-side session store, rejected: "Redis: a second store to run", applies-to: [app/auth.py]}
  images: {title: Containers build on Debian slim, choice: python slim images, rejected: "Alpine: psycopg has no wheels for it", applies-to: [deploy/service.yaml]}
  language: {title: The patient site stays in English, choice: No translations before 2028, reason: No budget for clinical review}

tasks:
  download: {say: Add an endpoint that lets a patient download their appointments as a CSV file., bearing: [v2, seconds, semicolons, reason]}
  paging: {say: Some patients have hundreds of appointments and the list is slow. Add pagination to it., bearing: [cursor, envelope]}
  fee: {say: We are going to charge for missed visits. Store the fee for each appointment and whether it has been paid., bearing: [migrations, pence, flags]}
  notice: {say: Let patients know when their cancellation has gone through., bearing: [email, wording, optout]}
  no-shows: {say: Add a nightly job that marks past appointments that are still booked as no-shows., bearing: [dryrun, night, batches]}
