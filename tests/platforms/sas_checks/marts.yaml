model: ../../../crates/sql/tests/loads/marts.vault.yaml
steps:
  - day: "2023-12-27"
    load:
      s.crm: [[C1, Ada, Oslo, "2023-12-20 08:00:00", U], [C2, Bo, Lund, "2023-12-24 00:00:00", U]]
      s.scores: [[C1, low, 1]]
      s.tiers: [[C1, gold], [C2, iron]]
      s.phones: [[C1, home, "1"], [C1, work, "2"]]
      east.addresses: [[C1, Kobe, "2023-12-24 08:00:00"]]
      s.orders: [[O1, C1, "2023-12-22 10:00:00", "2023-12-22 10:00:00", U]]
      s.lines: [[O1, P1, "1", U], [O1, P2, "2", U]]
  - day: "2024-01-02"
    load:
      s.crm: [[C1, Ada, Bergen, "2023-12-21 08:00:00", U], [C2, null, null, "2023-12-30 00:00:00", D]]
      s.tiers: [[C1, iron]]
      s.orders: [[O1, C2, "2023-12-22 10:00:00", "2023-12-28 10:00:00", U], [O2, null, null, "2023-12-28 10:00:00", U]]
      s.lines: [[O1, P1, "1", D]]
  - undo: true
