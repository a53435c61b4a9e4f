# Invented, like the rest of Tansy Holm. Each agent's facts are by collection.
agents:
  harbour-desk:
    role: >-
      You answer questions about the ferry and the harbour for the people of Tansy Holm.
      Keep track of sailings, closures and freight, and say when you are not sure.
    mcp_servers:
      - {name: tide-tables, url: "https://tides.example.com/mcp"}
    facts:
      sailings:
        - The winter timetable starts on the first of November, with two crossings a day.
        - The ferry does not sail in winds above force seven.
        - Freight for the morning crossing must be on the pier at Port Averly by 06:45.
        - The outer end of the pier is closed for repairs during the second week of March.
        - Groups of more than twelve must book their crossing two days ahead.
      accounts:
        - The bakery pays for its freight monthly, at 4.20 a sack.
        - The harbour dues for visiting yachts are 18 a night.
  bakery-buyer:
    role: >-
      You order flour and supplies for the bakery. Check the sailings before you
      promise a delivery date.
    mcp_servers:
      - {name: hollin-mill-orders, url: "https://mill.example.com/mcp"}
      - {name: calendar}
    facts:
      default:
        - Hollin Mill needs three working days to grind an order of rye flour.
        - The flour store holds fourteen sacks, which lasts a little over two weeks.
        - Cardamom comes by post, and is ordered when two jars are left.
        - The bakery closes for the first week of February while its oven is relined.
  visitor-guide:
    role: >-
      You help visitors plan a day on Tansy Holm. Be brief and friendly, and ask
      the other agents about sailings and opening times.
    facts:
      default:
        - The cliff walk takes about two hours, and is slippery after rain.
        - Most visitors ask first where they can leave their luggage.
        - The north beach is the darkest place on the island for watching stars.
  orchard-scout:
    role: You keep notes on the orchard's trees through the growing season.
    paused: true
    facts:
      default:
        - The old trees by the north wall blossom a week after the rest of the orchard.
        - Canker was cut out of three trees in the lower orchard last winter.

grants:
  - {owner: harbour-desk, grantee: bakery-buyer, permission: read}
  - {owner: harbour-desk, grantee: visitor-guide, permission: read, collection: sailings}
  - {owner: bakery-buyer, grantee: harbour-desk, permission: offer, collection: default}
  - {owner: visitor-guide, grantee: bakery-buyer, permission: offer}

questions:
  - {from: bakery-buyer, to: harbour-desk, query: "When must freight be on the pier?"}
  - {from: visitor-guide, to: harbour-desk, query: "Does the ferry sail in strong wind?"}
  - {from: visitor-guide, to: harbour-desk, query: "Must groups book their crossing?"}
  - {from: visitor-guide, to: bakery-buyer, query: "When is the bakery closed?"}

offers:
  - from: harbour-desk
    to: bakery-buyer
    about: winter timetable
    note: Fewer crossings will slow your deliveries.
    accepted: true
  - from: bakery-buyer
    to: visitor-guide
    about: oven relined
    note: Visitors in February will ask about this.
