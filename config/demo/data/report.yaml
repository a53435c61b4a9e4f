# The pages of an invented report, by heading.
Power on Tansy Holm: >-
  The wind turbine and the solar panels made 94 per cent of the island's electricity this year.
  The diesel generator supplied the rest, nearly all of it in the week that the turbine stood still.
Plans for the power grid: >-
  Next year the co-operative will add a second bank of batteries and paint the wind turbine's tower.
  The price of electricity stays the same for every house.
