model:
  sources:
    - name: s
      tables:
        - {name: t, ordered_by: seq, columns: {id: text, seq: integer, a: text(3), b: text, n: integer}}
  hubs: &hubs [{name: h, key: [id], from: [{table: s.t, key: [id]}]}]
  satellites:
    - {name: x, hub: h, from: s.t, attributes: [a, b, n]}
    - {name: gone, hub: h, from: s.t, attributes: [b]}
steps:
  - load: &first {s.t: [[K1, 1, A, B, 1], [K1, 3, A, B, 1], [K2, 1, C, null, 2], [null, 1, R, R, 3]]}
  - migrate:
      sources: &wider
        - name: s
          tables:
            - {name: t, ordered_by: seq, columns: {id: text, seq: integer, a: text(9), b: text, n: text}}
      hubs: *hubs
      satellites:
        - {name: y, was: x, hub: h, from: s.t, attributes: [n, {name: case, column: a, was: a}]}
        - {name: added, hub: h, from: s.t, attributes: [a]}
    load: *first
  - load: {s.t: [[K1, 2, ÉÉÉÉÉÉÉÉÉ, B, one]]}
  - migrate:
      sources: *wider
      hubs: [{name: g, was: h, key: [id], from: [{table: s.t, key: [id]}]}]
      satellites:
        - {name: y, hub: g, from: s.t, attributes: [n, {name: case, column: a}, b]}
    load: *first
