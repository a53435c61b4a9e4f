# Invented conversations. Each message is its author and what they said.
- thread: The swarm
  days_ago: 340
  messages:
    - Wenna Thistlewood: A swarm of bees is hanging from the chapel gate, as big as a football.
    - Idris Vantongeren: Those bees left my third hive this morning with the old queen.
    - Wenna Thistlewood: Is it safe to walk the children past a swarm of bees?
    - Idris Vantongeren: Swarming bees are full of honey and have no hive to defend, so they are calm.
    - Idris Vantongeren: I shook the swarm into a box and saw the queen bee walk in.
    - Wenna Thistlewood: The last few bees have left the gate and followed the swarm.
    - Idris Vantongeren: The swarm is in a new hive, and the bees are already building comb.
    - Idris Vantongeren: The bees in every hive need fresh water nearby.
- thread: A new rye loaf
  days_ago: 312
  messages:
    - Jory Pellam: My first rye loaf came out of the oven as flat as a slate.
    - Mirela Oakhart: Rye dough has little gluten, so bake that loaf in a tin.
    - Jory Pellam: I baked the rye loaf in a tin today, and the crumb was gummy.
    - Mirela Oakhart: You cut the loaf warm. Rye bread needs a day to set.
    - Jory Pellam: I tried the rye dough with caraway and a spoon of treacle.
    - Mirela Oakhart: That is the best rye loaf this bakery has baked in years.
    - Mirela Oakhart: We sold all twenty of Jory's rye loaves before ten o'clock.
- thread: Counting puffins
  days_ago: 286
  messages:
    - Saskia Brightwell: The first puffins landed on the cliffs at dawn today.
    - Tobin Quill: I saw a raft of two hundred puffins on the water below the colony.
    - Saskia Brightwell: Six volunteers helped me check the puffin burrows in every plot.
    - Tobin Quill: How can you tell that a puffin burrow is in use?
    - Saskia Brightwell: Puffins leave fresh soil and feathers at the mouth of the burrow.
    - Saskia Brightwell: We counted four per cent more puffin burrows than last year.
    - Tobin Quill: A puffin nipped my thumb while we were ringing it, and I feel honoured.
    - Saskia Brightwell: The puffin on the burrow camera has laid her egg.
- thread: The double booking
  days_ago: 255
  messages:
    - Tobin Quill: The website gave two families a booking for the same cottage.
    - Pim Lazenby: The website's log shows both bookings arriving in the same second.
    - Pim Lazenby: I reproduced the booking bug with a test that sends two requests at once.
    - Tobin Quill: I moved the second booking to a bigger cottage, and they are delighted.
    - Pim Lazenby: I added a database constraint, so the website refuses overlapping bookings.
    - Pim Lazenby: The booking fix is deployed to the website, and every test passes.
    - Tobin Quill: A week has gone by without a double booking on the website.
- thread: Saturn night
  days_ago: 228
  messages:
    - Caspian Orlo: The sky is clear, so the telescope will be on Saturn from ten.
    - Mirela Oakhart: Can my niece look through the telescope? She knows all the planets.
    - Caspian Orlo: Of course. There is a step stool beside the telescope for small astronomers.
    - Caspian Orlo: We saw the gap in Saturn's rings through the telescope, and its moon Titan.
    - Mirela Oakhart: She thought that Saturn was a sticker on the end of the telescope.
    - Caspian Orlo: After midnight we turned the telescope to the Andromeda galaxy.
    - Caspian Orlo: Nineteen people came to the telescope, a record for a stargazing night.
- thread: The noisy turbine
  days_ago: 197
  messages:
    - Saskia Brightwell: The wind turbine has been making a grinding noise since last night.
    - Halla Renwyck: I climbed the wind turbine and found metal flakes in the bearing grease.
    - Halla Renwyck: I have stopped the wind turbine until a new bearing arrives.
    - Pim Lazenby: How long will the batteries give us power without the turbine?
    - Halla Renwyck: The batteries last two days, and then the generator stands in for the turbine.
    - Halla Renwyck: We winched the new bearing up the turbine tower this morning.
    - Halla Renwyck: The wind turbine is turning again, and the batteries are charging.
    - Saskia Brightwell: The wind turbine is so quiet now that I had to look to be sure.
- thread: Honey harvest
  days_ago: 170
  messages:
    - Idris Vantongeren: I lifted thirty frames of capped honey from the hives today.
    - Jory Pellam: I spun honey all afternoon, and a few bees came to supervise.
    - Idris Vantongeren: The heather honey is as thick as jelly, so we pressed it from the comb.
    - Jory Pellam: We filled the last jar of honey just before dark.
    - Idris Vantongeren: I put the wet honey frames back on the hives for the bees to clean.
    - Idris Vantongeren: The bees in every hive need fresh water nearby.
    - Idris Vantongeren: Our heather honey won second prize at the Port Averly show.
- thread: Pressing day
  days_ago: 141
  messages:
    - Wenna Thistlewood: The apples are ripe, and we start picking in the orchard at nine.
    - Anouk Ferreby: I can bring twelve crates for the apples and a ladder for the tall trees.
    - Wenna Thistlewood: We picked 1,400 kilos of apples for cider, fewer than last year.
    - Halla Renwyck: I oiled the screw of the cider press and sharpened the apple mill.
    - Wenna Thistlewood: The apple juice is sweet enough to make a cider of six per cent.
    - Anouk Ferreby: The children drank apple juice straight from the cider press.
    - Wenna Thistlewood: Three barrels of cider are bubbling in the apple loft.
    - Wenna Thistlewood: I tasted the new cider, and it is dry, with a hint of baked apple.
- thread: Lost chicks
  days_ago: 118
  messages:
    - Tobin Quill: I found a puffin chick under a street lamp, a long way from its burrow.
    - Saskia Brightwell: Puffin chicks mistake lamps for the moon when they leave the burrow.
    - Tobin Quill: The puffin chick spent the night in a shoebox and seems cross but well.
    - Saskia Brightwell: I weighed and ringed the puffin chick, and let it go from the cliff.
    - Saskia Brightwell: The night patrol has rescued 43 puffin chicks this week.
    - Saskia Brightwell: The last puffins have left the colony, and the cliffs are very quiet.
- thread: The gale
  days_ago: 84
  messages:
    - Anouk Ferreby: A gale is coming, so today's noon ferry will be the last crossing.
    - Tobin Quill: I have rung all 26 passengers who had tickets for the evening ferry.
    - Anouk Ferreby: We doubled the ferry's mooring lines, and waves are breaking over the pier.
    - Mirela Oakhart: When will the ferry sail again? My delivery is stuck in Port Averly.
    - Anouk Ferreby: The ferry stays in harbour until the swell drops below two metres.
    - Tobin Quill: Eleven stranded ferry passengers are playing cards in the village hall.
    - Anouk Ferreby: The ferry sailed at dawn with no damage but a lost fender.
- thread: Feast baking
  days_ago: 57
  messages:
    - Mirela Oakhart: The bakery has to bake sixty extra loaves for the island feast.
    - Jory Pellam: I mixed the sourdough last night, and the dough has climbed out of its tub.
    - Mirela Oakhart: Knock the dough back and shape the loaves while the oven heats.
    - Jory Pellam: I scored a fern leaf into every sourdough loaf.
    - Mirela Oakhart: The last loaves came out of the oven at noon, with a fine crust.
    - Jory Pellam: Not a crumb of bread was left after the feast.
- thread: The aurora
  days_ago: 36
  messages:
    - Caspian Orlo: Look north! A green aurora fills the sky above the observatory.
    - Halla Renwyck: I can see stars shining through the aurora, and red at the top of the sky.
    - Caspian Orlo: I left the telescope and photographed the aurora with a wide lens.
    - Caspian Orlo: When the aurora faded we found a faint comet with the telescope.
    - Halla Renwyck: That was my first comet through a telescope, tail and all.
    - Caspian Orlo: I have sent our telescope photographs of the comet to the astronomy club.
- thread: A faster website
  days_ago: 19
  messages:
    - Tobin Quill: The booking calendar on the website takes eight seconds to load.
    - Pim Lazenby: The website was sending one database query for each day of the calendar.
    - Pim Lazenby: I rewrote it as one query, and the booking page loads in a blink.
    - Tobin Quill: I made a test booking on the staging website from my phone, and it worked.
    - Pim Lazenby: I deployed the faster booking calendar to the website this morning.
    - Tobin Quill: The website took 31 bookings today, the most ever.
- thread: Dolphins on the crossing
  days_ago: 6
  messages:
    - Anouk Ferreby: Dolphins rode the ferry's bow wave for half of the morning crossing.
    - Tobin Quill: The ferry passengers were still talking about it on the pier.
    - Anouk Ferreby: I slowed the ferry, so we reached Port Averly ten minutes late.
    - Tobin Quill: Not one passenger has complained about the late ferry.
    - Anouk Ferreby: The ferry passed its yearly inspection in the harbour this afternoon.
    - Anouk Ferreby: That was my thousandth crossing as skipper of the ferry.
- thread: Tucking in the hives
  days_ago: 2
  messages:
    - Idris Vantongeren: I weighed every hive today, and the bees have honey to spare.
    - Wenna Thistlewood: I fitted mouse guards to the two bee hives nearest the hedge.
    - Idris Vantongeren: The new queen is laying well, and her bees cover eight frames of the hive.
    - Idris Vantongeren: The bees in every hive need fresh water nearby.
