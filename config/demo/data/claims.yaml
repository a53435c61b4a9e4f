# Invented, like the co-operative of organisation.yaml.
# Each line is shared by everyone in `by`.
shares:
  - {by: [mirela], to: Bakery, answerable: true, text: Our Harvest Loaf is baked with Pippin apples.}
  - {by: [osric], to: Orchard, text: Every Pippin crate crosses the sound on the Marigold.}
  - {by: [anouk], to: Ferry, text: The Marigold is laid up for all of November.}
  - {by: [anouk, tobin], to: Ferry, text: The north pier floods at spring tides.}
  - {by: [sunniva], to: Boatyard, text: The north pier floods at spring tides.}
  - {by: [tobin], to: Ferry, text: The Kittiwake refit costs 9000 pounds.}
  - {by: [sunniva], to: Boatyard, text: The Kittiwake refit costs 14000 pounds.}
roll_up: {of: The north pier floods at spring tides., to: Harbour}
verified: {by: osric, question: "When does the north pier flood?", answer: At spring tides.}
to_verify:
  {by: osric, claim: The cold store holds ninety crates of apples., question: "How many crates does the cold store hold?"}
prediction: {text: The Kittiwake will be back in service before the Winter Market., days: 40}
# Three departments each know a part of the answer.
asked: {question: "What could hold up the Harvest Loaf?", approver: osric}
waiting: {by: mirela, question: "How much can the harbour crane lift?", departments: [Harbour]}
