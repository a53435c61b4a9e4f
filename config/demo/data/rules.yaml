# Invented rules, by subject.
ferry:
  - Cancel the ferry when the wind is above force seven.
  - Count the ferry passengers at the gangway, and again before casting off.
  - Check the life jackets on the ferry before the first crossing of the day.
  - Load freight on the ferry before passengers, with the heaviest crates amidships.
  - In fog, slow the ferry to five knots and sound the horn every two minutes.
  - When a ferry crossing is cancelled, tell the passengers at least an hour ahead.
  - Keep passengers seated until the ferry is tied up at the pier.
  - Radio the harbour when the ferry leaves the pier and when it arrives.
  - Refuel the ferry at the pier before any passengers board.
bakery:
  - Feed the sourdough starter at noon with equal weights of flour and water.
  - Fold the sourdough four times, half an hour apart, before shaping the loaves.
  - Light the bread oven three hours before the first loaves go in.
  - Bake sourdough loaves with steam for the first twenty minutes.
  - Let rye bread rest for a day before slicing the loaf.
  - Weigh the flour and salt for every dough, and never measure by the cup.
  - Order more bread flour when only ten sacks are left.
  - Bake anything with nuts after the bread, on its own trays.
  - If the sourdough is slow to rise, give the dough more time, not more starter.
bees:
  - Open a hive only on a calm, dry day, when the bees are out flying.
  - Puff a little smoke at the hive entrance and wait a minute for the bees to settle.
  - Look for queen cells in every hive once a week while the bees may swarm.
  - Take honey from a hive only when the bees have capped the frame.
  - Stock each hive with bees bred on the island.
  - Scrub the hive tool before moving from one hive to the next.
  - Feed the bees fondant if a hive feels light in winter.
  - Wear a veil near the hives, however gentle the bees seem.
  - Strap down every bee hive before a storm.
telescope:
  - Use only red torches near the telescope, so that eyes stay used to the dark.
  - Keep the telescope capped while the sun is up.
  - Align the telescope on two bright stars before stargazing begins.
  - Start with the widest eyepiece, and centre the star in the telescope before changing it.
  - Cover the telescope mirror as soon as dew forms.
  - Clean the telescope mirror with distilled water, and never wipe it dry.
  - Park the telescope and close the observatory shutter before leaving.
  - Plan stargazing at the telescope for the week around the new moon.
website:
  - Run the tests before every deploy of the website.
  - Deploy the website to the staging server first, and make a test booking there.
  - Back up the database before a deploy that has a migration.
  - Deploy the website in the morning, and test it before lunch.
  - If a deploy breaks the website, roll back first and look for the bug afterwards.
  - Write a failing test for each website bug before fixing the code.
  - Keep passwords out of the website's code and its deploy logs.
  - Restore a database backup to the staging server once a month, as a test.
  - Have someone review the website's code before each deploy.
