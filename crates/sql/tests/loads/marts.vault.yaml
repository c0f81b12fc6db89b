sources:
  - name: s
    tables:
      - name: crm
        ordered_by: changed_at
        deleted_when: {column: op, equals: D}
        columns: [{name: customer}, {name: name}, {name: city}, {name: changed_at, type: timestamp}, {name: op}]
      - name: scores
        ordered_by: lsn
        columns: [{name: customer}, {name: score}, {name: lsn, type: integer}]
      - name: tiers
        feed: full
        columns: [{name: customer}, {name: tier}]
      - name: phones
        columns: [{name: customer}, {name: kind}, {name: phone}]
      - name: orders
        ordered_by: changed_at
        deleted_when: {column: op, equals: D}
        columns:
          - {name: order_no}
          - {name: customer}
          - {name: ordered_at, type: timestamp}
          - {name: changed_at, type: timestamp}
          - {name: op}
      - name: lines
        deleted_when: {column: op, equals: D}
        columns: [{name: order_no}, {name: product}, {name: quantity}, {name: op}]
  - name: east
    time_zone: Asia/Tokyo
    tables:
      - name: addresses
        ordered_by: changed_at
        columns: [{name: customer}, {name: city}, {name: changed_at, type: timestamp}]
hubs:
  - name: customer
    key: [customer]
    from:
      - {table: s.crm, key: [customer]}
      - {table: s.scores, key: [customer]}
      - {table: s.tiers, key: [customer]}
      - {table: s.phones, key: [customer]}
      - {table: east.addresses, key: [customer]}
  - {name: order, key: [order_no]}
  - {name: product, key: [product]}
links:
  - name: purchase
    ends: [{hub: order, driving: true}, {hub: customer, role: buyer}]
    from: [{table: s.orders, keys: {order: [order_no], buyer: [customer]}}]
  - name: line
    ends: [{hub: order}, {hub: product}]
    from: [{table: s.lines, keys: {order: [order_no], product: [product]}}]
satellites:
  - {name: contact, hub: customer, from: s.crm, attributes: [{name: name, personal: true}, city]}
  - {name: score, hub: customer, from: s.scores, attributes: [score]}
  - {name: tier, hub: customer, from: s.tiers, attributes: [tier]}
  - {name: address, hub: customer, from: east.addresses, attributes: [city]}
  - {name: phones, hub: customer, from: s.phones, child_key: [kind], delivers: sets, attributes: [phone]}
  - {name: order, hub: order, from: s.orders, attributes: [ordered_at]}
  - {name: purchase, link: purchase, from: s.orders, kind: effectivity}
  - {name: line, link: line, from: s.lines, attributes: [quantity]}
  - {name: line_held, link: line, from: s.lines, kind: effectivity}
pits:
  - name: customer
    hub: customer
    satellites: [contact, score, tier, address, phones]
    keep: {days: 3, weeks: 2, months: 2, years: 1}
  - {name: order, hub: order, satellites: [order], calendar: daily, since: 2023-12-24}
bridges:
  - {name: bought, hub: customer, path: [purchase, line]}
dimensions:
  - name: customer
    hub: customer
    satellites: [{name: contact, attributes: [name, city]}, score, tier, address]
    materialized: table
  - {name: town, hub: customer, satellites: [{name: contact, attributes: [city]}]}
  - name: now
    hub: customer
    kind: current
    satellites: [{name: contact, attributes: [name, city]}, score, tier, address]
    materialized: table
  - {name: order, hub: order, satellites: [order]}
facts:
  - name: purchase
    link: purchase
    satellites: [order]
    at: ordered_at
    dimensions: {buyer: customer}
    materialized: table
  - {name: sold, link: line, through: [purchase], satellites: [order, tier], at: ordered_at, dimensions: {buyer: customer}, materialized: table}
  - {name: line, link: line, satellites: [line], dimensions: {order: order}, waive: {fact-without-time: Lines have no date}}
