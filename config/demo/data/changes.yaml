# Invented facts that change or disagree, as arguments of memory_add.
- {days_ago: 350, key: ferry/first, text: The first ferry leaves Tansy Holm at 07:10.}
- {days_ago: 180, key: ferry/first, text: The first ferry leaves Tansy Holm at 07:40.}
- {days_ago: 30, key: ferry/first, text: The first ferry leaves Tansy Holm at 08:00., pinned: true}
- {days_ago: 330, key: bees/hives, text: Idris Vantongeren keeps six bee hives on Tansy Holm.}
- {days_ago: 150, key: bees/hives, text: Idris Vantongeren keeps nine bee hives on Tansy Holm.}
- {days_ago: 300, key: website/bookings, text: The booking website takes about five bookings a day.}
- {days_ago: 290, key: power/spare, text: A spare bearing for the wind turbine takes a week to arrive.}
- {days_ago: 75, key: bakery/store, text: The bakery's store room has space for thirty sacks of flour.}
- {days_ago: 240, key: puffins/path, text: The cliff path runs over the puffin burrows at Gull Point.}

# The wording alone says that the first no longer holds.
- {days_ago: 320, text: The bakery opens at 07:00.}
- {days_ago: 110, text: The bakery now opens at 06:30.}

# Two people disagree, so these are conflicts. The last pair is then settled.
- {days_ago: 60, author: Tobin Quill, text: A return ticket for the ferry costs 12 crowns.}
- {days_ago: 12, author: Anouk Ferreby, text: A return ticket for the ferry costs 14 crowns.}
- {days_ago: 45, author: Jory Pellam, text: The bakery is open on Mondays.}
- {days_ago: 9, author: Mirela Oakhart, text: The bakery is not open on Mondays.}
- {days_ago: 200, author: Tobin Quill, text: A bottle of cider costs 5 crowns.}
- {days_ago: 90, author: Wenna Thistlewood, text: A bottle of cider costs 6 crowns.}
