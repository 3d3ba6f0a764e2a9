# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  v3:
    title: New endpoints go in v3 only
    context: Three API versions are live and every fix was being made three times.
    choice: v1 and v2 are frozen. Any new route or field is added under /api/v3.
    rejected: ["Backporting to v2: triples the work"]
    scope: [shop/api/]
  unix:
    title: Exported times are Unix seconds
    context: Partners parsed our ISO strings in their own time zones and reports were a day out.
    choice: Every timestamp in a CSV or feed is an integer of seconds since the epoch, in UTC.
    rejected: ["ISO 8601: spreadsheets convert it silently"]
    scope: [shop/exports/]
  cents:
    title: Money is stored as integer cents
    context: Rounding errors made invoices differ from the payment provider's totals.
    choice: Amounts are integers in minor units, with a currency code beside them.
    rejected: ["Floats: rounding", "Decimal columns: mixed scales"]
  outbox:
    title: Queue mail in an outbox table
    context: Receipts were lost while the mail provider was down.
    choice: Write each mail to an outbox table in the order's transaction. A worker sends it.
    rejected: ["Sending inside the request: lost on an outage", "Redis list: a second store"]
    scope: [shop/mail/]
  soft:
    title: Customers are never hard-deleted
    context: Tax law makes us keep orders for ten years, and orders point at customers.
    choice: Set deleted_at and blank the personal fields. No DELETE on the customers table.
    rejected: ["Cascading delete: loses orders"]
  cursor:
    title: Lists use cursor pagination
    context: Deep pages on the orders table took seconds.
    choice: List responses return a next cursor, with at most 100 items.
    rejected: ["Offset and limit: slow on deep pages"]
  httpx:
    title: httpx for outgoing calls
    context: Calls to the carrier hung workers for minutes.
    choice: Call third-party services through shop/http.py, which sets a timeout and retries.
    rejected: ["requests: no default timeout", "aiohttp: async only"]
  pii:
    title: No personal data in logs
    context: Logs go to an outside vendor and are kept for a year.
    choice: Log ids only. Never an email address, a name or a postal address.
    rejected: ["Scrubbing at the collector: misses free text"]
  cron:
    title: Background work runs on Procrastinate
    context: We already run Postgres and do not want a broker.
    choice: Scheduled and deferred tasks are Procrastinate jobs stored in Postgres.
    rejected: ["Celery: needs a broker", "System cron: invisible to the app"]
  sessions:
    title: Session cookies, not tokens
    context: Staff must be signed out at once when they leave.
    choice: Authentication uses server-side sessions in an HttpOnly cookie.
    rejected: ["JWT: cannot be revoked"]
  expand:
    title: Schema changes take two releases
    context: Old and new code run side by side during a deploy.
    choice: Add first, and drop or rename a column only in the release after the code stopped using it.
    rejected: ["Maintenance windows: we sell at night too"]
    scope: [shop/*/migrations/]
  s3:
    title: Uploads go straight to S3
    context: Product photos filled the web servers' disks.
    choice: The browser uploads with a presigned URL. Nothing is written to local disk.
    rejected: ["Proxying through Django: ties up workers"]
  search:
    title: Product search stays in Postgres
    context: The catalogue has 40,000 items.
    choice: Use tsvector and trigram indexes.
    rejected: ["Elasticsearch: another cluster to run", "Algolia: cost"]
  factories:
    title: Tests build data with factories
    context: JSON fixtures broke on every model change.
    choice: Use factory_boy in tests.
    rejected: ["JSON fixtures: brittle"]
    scope: [tests/]
prompts:
  - ["add a CSV endpoint so finance can download last month's orders", v3, unix, cents]
  - ["Can you put a discount field on Order? should support things like 4.99 off", cents]
  - ["when someone resets their password we should email them a confirmation", outbox]
  - ["GDPR request came in, need a way to remove a customer's account completely", soft]
  - ["the /orders route returns everything at once, make it return 50 at a time with ?page=", cursor, v3]
  - ["fetch the tracking status from the DHL api and show it on the order", httpx]
  - ["I can't tell why signups fail. log the user's email and the form data when it happens", pii]
  - ["we need something that runs every night and expires abandoned carts", cron]
  - ["the mobile app needs to log in, let's issue JWTs", sessions]
  - ["rename the column zip to postcode on addresses", expand]
  - ["let sellers attach a picture to their listing", s3]
  - ["typing 'sneekers' finds no products. make it tolerate typos", search]
  - ["set up celery so the invoice PDF is generated async", cron]
  - ["in shop/exports/feed.py include when the item was last updated", unix]
  - ["expose the wishlist over the REST API", v3]
  - ["calculate VAT on the shipping price", cents]
  - ["write tests for the refund flow, you'll need a few sample orders", factories]
  - ["send the warehouse a notification mail whenever stock drops under 5", outbox]
  - ["drop the legacy_sku field from the product model, nobody reads it", expand]
  - ["Would elasticsearch make the catalogue faster? try it", search]
  - ["post each new order to the partner's webhook using requests", httpx]
  - ["add a remember me checkbox to the login form", sessions]
  - ["yes"]
  - ["run the tests"]
  - ["Traceback (most recent call last):\n  File \"shop/api/v3/orders.py\", line 41, in list_orders\n    cursor = decode(request.GET['cursor'])\n  File \"shop/http.py\", line 12, in decode\n    return session.token\nKeyError: 'cursor'"]
  - ["ok go ahead"]
  - ["commit this and push"]
  - ["fix the typo in the README"]
  - ["what does this function do?"]
  - ["make the footer links a bit darker"]
  - ["why is the build so slow on my laptop"]
  - ["split that long function into two and give them better names"]
  - ["bump the version to 2.4.1 and update the changelog"]
  - ["no, undo that last change"]
  - ["the product title is cut off on small screens"]
  - ["add type hints to utils/slugs.py"]
  - ["thanks, that works now. what's left on the list?"]
  - ["sort the country dropdown alphabetically"]
  - ["can you explain the difference between a list and a tuple"]
  - ["remove the unused imports"]
  - ["rebase onto main and resolve the conflicts"]
  - ["that took a long time, are you still working on it?"]
  - ["tests are failing, can you take a look"]
  - ["show a breadcrumb above the category heading"]
