publisher: {handle: samples, publisher_name: Sample listings}
listings:
  - title: Growing ferns
    description: Light, water and soil for ferns in pots and in the open, and how to raise them from spores.
    tags: [gardening, plants]
    facts:
      - Ferns reproduce by spores, and have neither flowers nor seeds.
      - A young frond that is still coiled is called a fiddlehead.
      - Most house ferns grow best in bright light, out of the direct sun.
      - Brown, crisp tips on the fronds are usually a sign of dry air.
      - Spores lie in clusters called sori, on the underside of a frond.
      - A clump of ferns is most easily divided in spring, as growth begins.
      - Staghorn ferns grow on trees in the wild, and can be mounted on a board.
    rules:
      - Check the soil before watering a fern, and keep it moist but never sodden.
      - Sow spores on sterile compost, and keep the pot covered until they sprout.
  - title: HTTP status codes in practice
    description: What the common status codes mean, and when a client should try again.
    tags: [engineering, http]
    licence: CC0-1.0
    facts:
      - Status 401 means that the request lacks valid credentials for the resource.
      - Status 403 means that the server understood the request and refuses it.
      - Status 409 means that the request clashes with the resource's present state.
      - Status 429 means that the client has sent too many requests.
      - A redirect with status 307 or 308 keeps the method and the body.
      - An idempotent request has the same effect whether it is sent once or twice.
    rules:
      - Wait for as long as a Retry-After header asks before sending the request again.
      - Retry a POST only if it carries an idempotency key that the server honours.
  - title: Postgres indexes
    description: Which kind of index answers which query, and how to add one to a busy table.
    tags: [engineering, databases]
    licence: CC-BY-SA-4.0
    facts:
      - A B-tree index serves equality, ranges and sorting on the columns it covers.
      - A GIN index suits values with many parts, such as arrays and documents.
      - A partial index holds only the rows that meet its condition.
      - Postgres does not index the referencing column of a foreign key by itself.
      - Every index makes the writes to its table a little slower.
    rules:
      - Build an index on a busy table concurrently, so that writes can go on.
      - Read the query plan before and after adding an index, on realistic data.
  - title: Sourdough basics
    description: Starters, rising and baking. Two of its facts disagree on purpose, to show what self-consistency measures.
    tags: [cooking]
    facts:
      - A starter is a culture of wild yeast and lactic acid bacteria.
      - Hydration is the weight of the water as a share of the flour's.
      - Dough rises more slowly in the cold, and gains flavour as it does.
      - Steam early in the bake keeps the crust soft while the loaf expands.
      - The oven temperature is 230 degrees.
      - The oven temperature is 250 degrees.
    rules:
      - Let a loaf cool for an hour before cutting it, so that the crumb sets.
  - title: Sternbilder am Winterhimmel
    description: Die hellsten Sterne des Winters, und wie man sie findet.
    tags: [astronomy]
    language: de
    facts:
      - Sirius im Großen Hund ist der hellste Stern am Nachthimmel.
      - Die drei Gürtelsterne des Orion zeigen nach links unten auf Sirius.
      - Beteigeuze ist ein roter Überriese an der Schulter des Orion.
      - Die Plejaden sind ein offener Sternhaufen im Sternbild Stier.
  - title: Writing release notes
    description: A playbook that turns a list of merged changes into notes that users can act on.
    tags: [engineering, writing]
    licence: MIT
    skill: |
      ---
      name: writing-release-notes
      description: Turns merged changes into release notes. Use when a version is about to ship.
      metadata:
        kind: playbook
        triggers: release notes, changelog
      ---

      1. List every change that was merged since the last release.
      2. Drop the changes that no user of the product could notice.
      3. Put whatever breaks existing use first, with the steps to take.
      4. Word each remaining change as something the reader can now do.
      5. Run every command that the notes quote before you publish them.
