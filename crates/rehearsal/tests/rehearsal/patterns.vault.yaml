format: 1
name: Patterns
sources:
  - name: hr
    tables:
      - name: people
        feed: full
        batch_column: day
        columns: [{name: code}, {name: boss}, {name: town}, {name: kind}, {name: day, type: date}]
        filter: [{column: kind, equals: staff}]
      - name: phones
        columns: [{name: code}, {name: use}, {name: number}]
      - name: calls
        columns: [{name: code}, {name: callee}]
      - name: countries
        columns: [{name: iso}, {name: title}]
hubs:
  - {name: person, key: [code], from: [{table: hr.people, key: [code]}]}
  - {name: line, key: [callee]}
references:
  - {name: country, key: [iso], attributes: [title], from: [{table: hr.countries, key: [iso]}]}
links:
  - name: reports_to
    ends: [{hub: person, role: worker, driving: true}, {hub: person, role: boss}]
    from: [{table: hr.people, keys: {worker: [code], boss: [boss]}}]
  - name: call
    ends: [{hub: person}, {hub: line}]
    from: [{table: hr.calls, keys: {person: [code], line: [callee]}}]
satellites:
  - {name: home, hub: person, from: hr.people, attributes: [town]}
  - {name: presence, hub: person, from: hr.people, kind: status}
  - {name: seen, hub: person, from: hr.people, kind: record_tracking}
  - {name: reporting, link: reports_to, from: hr.people, kind: effectivity}
  - {name: phones, hub: person, from: hr.phones, key: [code], child_key: [use], delivers: sets, attributes: [number]}
