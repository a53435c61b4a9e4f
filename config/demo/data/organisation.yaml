# The co-operative and everyone in it are invented. `demo` is the demo account.
name: Tansy Holm Co-operative
departments:
  - {name: Harbour}
  - {name: Ferry, parent: Harbour, answering: open}
  - {name: Boatyard, parent: Harbour}
  - {name: Produce, answering: open}
  - {name: Bakery, parent: Produce, answering: open}
  - {name: Orchard, parent: Produce}
  - {name: Accounts, answering: closed}
people:
  demo: {role: owner, department: Harbour}
  anouk: {role: admin, department: Ferry}
  tobin: {role: member, department: Ferry}
  sunniva: {role: member, department: Boatyard}
  mirela: {role: member, department: Bakery}
  jory: {role: viewer, department: Bakery}
  osric: {role: member, department: Orchard}
  wenna: {role: member, department: Accounts}
projects:
  Harvest fair: [demo, mirela, osric]
shares:
  - {by: demo, to: company, text: The co-operative's members meet in the net loft on the first Monday of each month.}
  - {by: wenna, to: company, text: Expense claims reach Accounts by the 25th to be paid that month.}
  - {by: demo, to: Harbour, text: The harbour crane is certified to lift two tonnes.}
  - {by: anouk, to: Ferry, answerable: true, text: Freight for the morning crossing must be on the pier by 06:40.}
  - {by: tobin, to: Ferry, answerable: true, text: A pallet of freight costs 18 pounds each way.}
  - {by: sunniva, to: Boatyard, text: The slipway is booked for hull painting in the second week of March.}
  - {by: mirela, to: Bakery, answerable: true, text: Wholesale bread orders close at noon on the day before.}
  - {by: osric, to: Orchard, text: The cold store holds ninety crates of apples.}
  - {by: wenna, to: Accounts, text: The co-operative's financial year ends on 31 October.}
  - {by: mirela, to: Harvest fair, text: The harvest fair needs twelve trestle tables from the school.}
  - {by: osric, to: Harvest fair, text: The apple press can be lent to the harvest fair from Friday evening.}
# Shared, and then corrected by its owner, who has not yet shared the new version.
outdated:
  key: harbour/visitor-mooring
  to: Harbour
  was: A visitor's mooring costs 12 pounds a night.
  now: A visitor's mooring costs 15 pounds a night.
