# An invented log, written after the ranking was tuned. The prompts are model-labelled.
decisions:
  compose:
    title: New screens are written in Jetpack Compose
    context: XML layouts and view binding slowed every change.
    choice: No new XML layouts or Fragments. Old screens move over when they are touched.
    rejected: ["Flutter: a rewrite"]
  offline:
    title: The app works offline first
    context: Drivers lose signal in car parks and lifts.
    choice: The UI reads only from Room. Writes are queued and synced by WorkManager.
    rejected: ["Calling the API from view models: fails without signal"]
  location:
    title: Location is sampled every 30 seconds, and only on shift
    context: Continuous GPS emptied the battery by noon, and the works council objected.
    choice: Use the fused provider at balanced accuracy while a shift is open.
    rejected: ["Continuous high-accuracy GPS: battery"]
  maps:
    title: MapLibre for maps
    context: Per-view pricing would have cost more than the servers.
    choice: Draw maps and routes with MapLibre and our own tiles.
    rejected: ["Google Maps SDK: price", "Mapbox: price"]
  sdk:
    title: Android 9 is the oldest supported
    context: The depots' scanners cannot be upgraded.
    choice: minSdk stays at 28. Guard any newer API.
    rejected: ["Android 12: strands 400 devices"]
  flow:
    title: Coroutines and Flow, not RxJava
    context: Two models of asynchronous code confused everyone.
    choice: Suspend functions for single results and Flow for streams.
    rejected: ["RxJava: learning curve", "LiveData: tied to the main thread"]
  photos:
    title: Proof-of-delivery photos are shrunk on the device
    context: Drivers pay for their own data.
    choice: Resize to 1280 pixels and strip EXIF before upload.
    rejected: ["Resizing on the server: the data is already spent"]
  keystore:
    title: Credentials live in the Keystore
    context: Phones get lost.
    choice: Tokens and PINs are encrypted with a Keystore key.
    rejected: ["SharedPreferences: plain text"]
  touch:
    title: Touch targets are at least 64 dp
    context: Drivers wear gloves.
    choice: Buttons and rows are 64 dp or more, and no action needs a swipe or a long press.
    rejected: ["Material's 48 dp: missed taps"]
  crash:
    title: Crashes go to our own Sentry
    context: Addresses appear in breadcrumbs.
    choice: Report crashes to the self-hosted Sentry.
    rejected: ["Firebase Crashlytics: data leaves the company"]
  barcode:
    title: ML Kit reads barcodes
    context: Crumpled labels failed to scan.
    choice: Scan parcels with the bundled ML Kit model.
    rejected: ["ZXing: poor on damaged labels"]
prompts:
  - ["add a settings fragment with a couple of switches", compose]
  - ["when the driver taps delivered, POST it to the API straight away", offline]
  - ["dispatch wants the van's position updated every 2 secs", location]
  - ["show the next stop on a google map", maps]
  - ["can we raise minSdk so I can use the new blur effect", sdk]
  - ["wrap the socket in an Observable with rxjava", flow]
  - ["the pictures of parcels on doorsteps are blurry, send them at full resolution", photos]
  - ["remember the driver's pin so they don't retype it", keystore]
  - ["swipe left on a stop to skip it", touch]
  - ["I'd like to know when the app dies in the field, wire up firebase", crash]
  - ["support QR codes on return labels too", barcode]
  - ["make the icons in the toolbar smaller so that five fit", touch]
  - ["keep tracking GPS after they clock off", location]
  - ["build the screen where drivers see their earnings", compose]
  - ["./gradlew assembleDebug"]
  - ["yep"]
  - ["the parcel count is wrong when a stop has two recipients"]
  - ["what does this annotation mean"]
  - ["sort stops by postcode"]
  - ["give me a one paragraph summary for the standup"]
  - ["pull the latest and tell me what's new"]
  - ["that's overkill, something simpler please"]
  - ["turn this into a data class"]
  - ["add a unit test for the ETA rounding"]
  - ["FATAL EXCEPTION: main\nProcess: com.acme.driver, PID: 4121\njava.lang.NullPointerException: location is null\n\tat com.acme.driver.MapScreen.draw(MapScreen.kt:52)\n\tat android.os.Handler.dispatchMessage(Handler.java:106)"]
  - ["spelling: 'recieved' appears in a few comments"]
  - ["walk me through the control flow in this file"]
  - ["who wrote this and when?"]
