# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  astro:
    title: "Astro, with islands only where needed"
    context: "Most readers arrive on a phone from search and read one story."
    choice: "Pages are server-rendered Astro. Interactive parts are Preact islands within a 60 kB JavaScript budget per article."
    rejected: ["Next.js: hydrates the whole page", "React islands: most of the budget on the runtime"]
    keywords: "frontend, framework, widget, vue, svelte, spa, bundle, carousel, client, performance"
    scope: [apps/site/]
  paywall:
    title: "Enforce the paywall on the server"
    context: "The old overlay was defeated by reader mode."
    choice: "Non-subscribers receive only the first two paragraphs of a premium story, in any format including feeds and JSON."
    rejected: ["Hiding text with CSS: trivial to bypass"]
    keywords: "locked, gated, teaser, blur, metered, rss, excerpt, subscriber, exclusive, truncate"
  cache:
    title: "HTML is shared and cached at the edge"
    context: "Breaking news brings forty times normal traffic."
    choice: "Fastly caches pages by entitlement tier only. Anything specific to a reader is loaded afterwards from /api/me."
    rejected: ["Vary on cookie: hit rate near zero"]
    keywords: "cdn, personalised, personalized, greeting, recommendations, session, geolocation, varnish, bookmarks, experiment"
    scope: [apps/site/, infra/fastly/]
  purge:
    title: "Purge by surrogate key"
    context: "A full purge on election night took the origin down."
    choice: "Responses are tagged with the ids of the content they contain, and publishing soft-purges those tags."
    rejected: ["Purge all: stampede", "Short TTLs: constant origin load"]
    keywords: "invalidate, cache, stale, flush, refresh, cdn, fastly, clear, outdated"
    scope: [infra/fastly/]
  urls:
    title: "Published URLs are permanent"
    context: "Headlines change several times a day, and inbound links are most of our search ranking."
    choice: "The slug is fixed at first publication. Any move leaves a 301, and withdrawn stories return an explanation with a 410."
    rejected: ["Slug follows headline: broken shares"]
    keywords: "redirect, permalink, rename, path, seo, canonical, 404, unpublish, delete, route"
  corrections:
    title: "Factual changes carry a visible correction"
    context: "The editors' code requires us to acknowledge errors."
    choice: "Changing facts in a published story needs an editor's dated note at the foot. Scripts must not rewrite published copy."
    rejected: ["Silent fixes: upheld complaint in 2022"]
    keywords: "typo, edit, amend, replace, bulk, article, retraction, clarification, mistake, update"
  sanity:
    title: "Sanity"
    context: "Journalists need to edit together, and the same story goes to web, app and print."
    choice: "Editorial content lives in Sanity as Portable Text. Embeds are typed blocks, with no raw HTML."
    rejected: ["WordPress: HTML blobs", "Markdown in git: not for reporters"]
    keywords: "cms, contentful, strapi, schema, richtext, body, iframe, studio, article, wysiwyg"
    scope: [apps/studio/]
  stripe:
    title: "Stripe webhooks are the source of truth for access"
    context: "Readers closed the tab before the redirect and paid for nothing, while others forged the success URL."
    choice: "Entitlements change only when a verified webhook is processed."
    rejected: ["Granting on the return page: unreliable and forgeable"]
    keywords: "checkout, payment, subscribe, subscription, unlock, activate, purchase, upgrade, billing, paypal"
    scope: [packages/billing/]
  cancel:
    title: "Cancelling takes two clicks"
    context: "Consumer law requires leaving to be as easy as joining."
    choice: "Subscribers cancel online with at most one skippable offer. No required survey, chat or phone call."
    rejected: ["Call to cancel: chargebacks and legal risk"]
    keywords: "cancellation, unsubscribe, retention, winback, discount, exit, subscription, terminate, pause, downgrade"
  grace:
    title: "Fourteen days of grace after a failed renewal"
    context: "Most declined cards recover on retry."
    choice: "Past-due subscribers keep full access for 14 days."
    rejected: ["Immediate lockout: doubled involuntary churn"]
    keywords: "dunning, payment, expired, overdue, unpaid, suspend, revoke, billing, lapsed, downgrade"
    scope: [packages/billing/]
  consent:
    title: "Nothing third-party loads before consent"
    context: "The data protection authority warned us about trackers set by embeds."
    choice: "External scripts, pixels, fonts and iframes go through ConsentGate or are self-hosted."
    rejected: ["Google Tag Manager: tags appear without review"]
    keywords: "cookie, gdpr, analytics, youtube, twitter, ads, banner, facebook, tracking, gtm"
  magic:
    title: "Passwordless sign-in"
    context: "Resets were half of support tickets and we suffered credential stuffing."
    choice: "Readers sign in with an emailed link or six-digit code."
    rejected: ["Passwords: support cost", "Social login: duplicate accounts and shared reading data"]
    keywords: "login, authentication, otp, oauth, google, apple, facebook, signup, register, sso"
  images:
    title: "Every picture needs a credit and a licence"
    context: "We paid damages for an agency photo reused after its licence ended."
    choice: "Editorial images render through the Picture component, which shows the credit and checks expiry and permitted channels."
    rejected: ["Plain img tags: no rights check"]
    keywords: "photograph, thumbnail, hero, gallery, caption, copyright, attribution, getty, license, photographer"
  comments:
    title: "Comments are pre-moderated and off for court stories"
    context: "A reader's post can prejudice a trial and put us in contempt."
    choice: "A moderator approves each comment before it appears. Stories tagged crime or courts have no comments."
    rejected: ["Trusted-user bypass: one post is enough"]
    keywords: "discussion, reply, forum, moderation, disqus, coral, ugc, thread, community, autoapprove"
  pnpm:
    title: "Use pnpm"
    context: "Hoisting hid undeclared dependencies between workspaces."
    choice: "pnpm workspaces with a single lockfile."
    rejected: ["npm: phantom dependencies", "Bun: native modules failed in our build"]
    keywords: "yarn, install, package, add, monorepo, npx, lock, upgrade, library, node_modules"
  optin:
    title: "Double opt-in, per newsletter"
    context: "A bulk import got our sending domain blocklisted."
    choice: "An address joins a list only after its owner confirms that list. Buying a subscription is not consent."
    rejected: ["Pre-ticked boxes: invalid consent"]
    keywords: "signup, subscribe, mailing, email, marketing, enrol, checkbox, confirmation, mailchimp, audience"
    scope: [packages/email/]
  embargo:
    title: "Unpublished stories never reach public systems"
    context: "An embargoed investigation leaked through the search index."
    choice: "Drafts and scheduled stories are visible only on the staff-authenticated preview host, and are not sent to outside services."
    rejected: ["Secret preview links: forwarded outside the newsroom"]
    keywords: "share, algolia, sitemap, rss, llm, translation, openai, prepublication, indexing, confidential"
  tokens:
    title: "CSS Modules and design tokens"
    context: "Six regional titles share components but differ in colours and type."
    choice: "Style with CSS Modules and token variables. No literal colours or font names in components."
    rejected: ["Tailwind: awkward theming across titles", "styled-components: runtime cost"]
    keywords: "color, theme, styling, hex, brand, dark, sass, emotion, typography, palette"
    scope: [packages/ui/]
prompts:
  - ["put 'Good morning, Sarah' in the masthead when someone's logged in", cache]
  - ["include full article text in the RSS feed", paywall]
  - ["homepage is stale after publishing, just clear the whole CDN on every publish", purge]
  - ["we're renaming the Business section to Money, update the paths to match", urls]
  - ["We've had the councillor's age and ward wrong in about thirty pieces. Can you do a find and replace over the archive", corrections]
  - ["give reporters a field where they can paste whatever embed code they like from TikTok or wherever", sanity, consent]
  - ["unlock premium as soon as they land on /checkout/success", stripe]
  - ["retention team want a mandatory 'why are you leaving' questionnaire and then two discount screens", cancel]
  - ["on invoice.payment_failed downgrade them to free", grace]
  - ["marketing need the Meta pixel on all pages by friday", consent]
  - ["add Continue with Google", magic]
  - ["build an 'on this day' gallery that pulls old photos out of the archive", images]
  - ["long-time subscribers are annoyed their posts under articles take an hour to show up, let theirs through automatically", comments]
  - ["CI should run npm ci and cache package-lock.json", pnpm]
  - ["sign everyone who gets the morning briefing up to the new food one too", optin]
  - ["reporter wants to send a source a link to her piece before it goes live", embargo]
  - ["make the subscribe button #d4202a", tokens]
  - ["election results widget for article pages, thinking React + recharts", astro]
  - ["regenerate the slug whenever the headline is edited", urls]
  - ["push every document to Algolia on save, body and all, and query it straight from the browser", embargo, paywall]
  - ["reading time says 0 min for really short pieces"]
  - ["strip the commented-out code from formatByline.ts"]
  - ["three authors should read 'A, B and C', at the moment it's 'A and B and C'"]
  - ["tsc says Type 'undefined' is not assignable to string in weather.ts line 40"]
  - ["Escape should close the mobile menu"]
  - ["hmm, not sure about that. what would you do?"]
  - ["add a skip to content link"]
  - ["cancel in-progress workflow runs when a new commit is pushed"]
  - ["football table sorts goal difference as strings so -10 is above -2"]
  - ["write unit tests for timeAgo"]
  - ["the crossword timer keeps running after you've finished the puzzle, a reader wrote in about it and she's quite cross"]
  - ["rebase this on main"]
  - ["zebra stripe on the tide table is off by one row after the header"]
  - ["draft my standup update from yesterday's commits"]
  - ["the share icon has no aria-label"]
  - ["prettier and eslint are fighting over trailing commas"]
  - ["explain satisfies vs as"]
  - ["breadcrumbs wrap onto two lines on narrow phones, truncate the middle one"]
  - ["dev server says port 4321 is in use"]
  - ["convert the promise chains in weather.ts to async/await"]
