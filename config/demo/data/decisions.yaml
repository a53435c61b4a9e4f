# Invented decisions. Premises are keys from changes.yaml; `after` is an earlier one's place here.
- scenario: Whether the Tansy Holm booking website needs a second server
  choice: Stay on the one small server
  reasoning: At five bookings a day it is idle nearly all the time.
  premises: [website/bookings]
- scenario: How the bakery on Chapel Lane gets through a week without the ferry
  choice: Keep three weeks of flour in the store room
  reasoning: The gale left the island without bread, and there is room for the sacks.
  premises: [bakery/store]
  held: true
- scenario: How often the bakery orders from Hollin Mill
  choice: Order twelve sacks every other week, and use the oldest first
  reasoning: A larger stock must not go stale.
  premises: [bakery/store]
  after: 1
- scenario: Whether to keep spare parts for the wind turbine on Beacon Hill
  choice: Keep one main bearing on the island
  reasoning: A week of diesel costs more than the bearing.
  premises: [power/spare]
  held: true
- scenario: How to protect the puffin burrows at Gull Point
  choice: Move the cliff path twenty metres inland
  reasoning: A burrow can collapse under one footstep.
  premises: [puffins/path]
