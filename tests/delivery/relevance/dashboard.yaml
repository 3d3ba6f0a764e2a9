# An invented log. The prompts are model-labelled: each lists the decisions that bear on it.
decisions:
  query:
    title: Server state lives in TanStack Query
    context: Half of our reducers only copied API responses and went out of date.
    choice: Fetch with useQuery hooks. Components never fetch in useEffect.
    rejected: ["Redux: boilerplate", "SWR: weaker mutations"]
  tailwind:
    title: Tailwind for all styling
    context: Three ways of writing CSS had grown up side by side.
    choice: Use utility classes and the theme's colour tokens. No hex values in components.
    rejected: ["styled-components: run-time cost", "CSS modules: a second way"]
  dates:
    title: date-fns instead of Moment
    context: Moment was a fifth of the bundle.
    choice: Format and parse dates with date-fns.
    rejected: ["Moment: size", "Day.js: plugins for everything"]
  i18n:
    title: All visible text is translated
    context: We ship in German and French.
    choice: Every label and message goes through t() with a key in locales/en.json.
    rejected: ["Hard-coded English with a later sweep: never happens"]
  forms:
    title: Forms use react-hook-form with Zod
    context: Validation rules were written twice.
    choice: One Zod schema for each form gives its types and its validation.
    rejected: ["Formik: re-renders", "Yup: weak types"]
  storage:
    title: Access tokens stay in memory
    context: A penetration test stole a token through XSS.
    choice: Keep the token in a module variable and refresh it from a cookie.
    rejected: ["localStorage: readable by any script"]
    scope: [src/auth/]
  charts:
    title: ECharts for visualisation
    context: Customers plot up to a million points.
    choice: All charts use our wrapper around ECharts.
    rejected: ["Recharts: slow past 10,000 points", "D3 by hand: upkeep"]
  flags:
    title: Unfinished features ship behind flags
    context: Long branches caused painful merges.
    choice: Merge to main daily and gate with Unleash.
    rejected: ["Environment variables: need a redeploy"]
  radix:
    title: Build overlays on Radix primitives
    context: Our own dialogs trapped no focus and failed the accessibility audit.
    choice: Dialogs, menus and tooltips come from Radix.
    rejected: ["MUI: brings its own styling"]
  tracking:
    title: No third-party analytics
    context: Our contracts forbid sending usage data outside the EU.
    choice: Usage events go to our own Plausible server, after consent.
    rejected: ["Google Analytics: data leaves the EU", "Mixpanel: the same"]
  e2e:
    title: Playwright for end-to-end tests
    context: We need Safari and several tabs.
    choice: Browser tests are written with Playwright and select by role.
    rejected: ["Cypress: no Safari"]
  pnpm:
    title: pnpm is the package manager
    context: Two lock files kept drifting apart.
    choice: Install dependencies with pnpm only.
    rejected: ["npm: slow", "Yarn: a second lock file"]
  node:
    title: Support the last two versions of evergreen browsers
    context: Polyfills cost 90 KB.
    choice: No polyfills and no Internet Explorer.
    rejected: ["IE11: 0.1% of visits"]
prompts:
  - ["load the list of invoices from the backend and show them in a table", query]
  - ["make the save button green, #22aa55", tailwind]
  - ["show 'last seen 3 hours ago' next to each user", dates, i18n]
  - ["build a page where admins can invite a teammate: email, role, and check the email is valid", forms, i18n]
  - ["users get logged out on refresh, just keep the token in localStorage", storage]
  - ["add a graph of revenue per week to the overview", charts]
  - ["I want the new billing screen visible only to beta customers for now", flags]
  - ["pop up a confirmation modal before deleting a project", radix, i18n]
  - ["track how many people click the upgrade banner", tracking]
  - ["write a cypress test for checkout", e2e]
  - ["npm install lodash and use its debounce in the search box", pnpm]
  - ["a customer on IE11 says the page is blank", node]
  - ["change the empty state wording to 'Nothing here yet'", i18n]
  - ["put the current user's projects in a redux slice", query]
  - ["we need a pie showing spend by team", charts]
  - ["add a date range picker that defaults to the last 30 days", dates]
  - ["the sidebar needs more padding and a dark mode", tailwind]
  - ["add an e2e covering the signup journey", e2e]
  - ["src/auth/client.ts is a mess, tidy it up", storage]
  - ["the phone number input should reject letters", forms]
  - ["Yes please"]
  - ["continue"]
  - ["TypeError: Cannot read properties of undefined (reading 'token')\n    at useQuery (node_modules/@tanstack/react-query/build/index.js:88:14)\n    at Charts (src/auth/Charts.tsx:12:9)\n    at renderWithHooks (react-dom.development.js:16305:18)"]
  - ["run the linter and fix what it finds"]
  - ["open a PR for this"]
  - ["what files did you change?"]
  - ["rename UserCard to MemberCard everywhere"]
  - ["there's an off by one in the median helper"]
  - ["LGTM"]
  - ["summarise what we did today"]
  - ["delete the commented out code in App.tsx"]
  - ["why does typescript complain about this generic?"]
  - ["add a licence file, MIT"]
  - ["try again"]
  - ["use the second option"]
  - ["move the helpers into their own file"]
  - ["is there a keyboard shortcut in vim for this"]
  - ["memoize that sort, it runs on every keystroke"]
  - ["squash the last three commits"]
  - ["hmm that's not what I meant, keep the old behaviour but make it shorter"]
  - ["write a docstring for parseFilter"]
  - ["which version of node am I on"]
