model:
  settings: {max_reject_percent: 60, extra_columns: [extract_date, load_id]}
  sources:
    - name: erp
      tables:
        - name: stock
          feed: full
          batch_column: day
          columns: {sku: text, bin: text, level: float, day: date}
        - name: countries
          columns: {code: text(2), name: text}
        - name: sales
          record_source_column: till
          extract_column: taken
          filter: [{column: till, not_equals: test}]
          columns: {receipt: uuid, sku: text, amount: text, till: text, taken: timestamp, at: time}
          computed:
            - {name: paid, as: "to_number(amount, '1.234,56')", type: "decimal(8,2)"}
  hubs:
    - {name: item, key: [sku], from: [{table: erp.stock, key: [sku]}]}
    - {name: bin, key: [bin], from: [{table: erp.stock, key: [bin]}]}
  references:
    - {name: country, key: [code], from: [{table: erp.countries, key: [code]}], attributes: [name]}
  links:
    - name: place
      ends: [{hub: item, driving: true}, {hub: bin}]
      from: [{table: erp.stock, keys: {item: [sku], bin: [bin]}}]
    - name: sale
      kind: transactional
      ends: [{hub: item}]
      child_key: [receipt]
      attributes: [paid, at]
      from: [{table: erp.sales, keys: {item: [sku]}, child_key: [receipt]}]
  satellites:
    - {name: shelf, hub: item, from: erp.stock, attributes: [bin], hashdiff: false}
    - {name: place, link: place, from: erp.stock, kind: effectivity}
    - {name: listed, hub: item, from: erp.stock, kind: status}
    - {name: sold, hub: item, from: erp.sales, kind: record_tracking}
    - {name: first_till, hub: item, from: erp.sales, kind: non_historised, attributes: [till]}
steps:
  - load:
      erp.stock: [[A, B1, 1, "2024-01-01"], [B, B2, 2, "2024-01-01"], [A, B1, 1, "2024-01-03"]]
      erp.countries: [["NO", Norway], [se, Sweden]]
      erp.sales:
        - [0E984725-C51C-4BF4-9960-E1C80E27ABA0, A, "1.234,50", north, null, "10:00:00.25"]
        - [0e984725-c51c-4bf4-9960-e1c80e27aba1, B, "-3", null, "2024-01-01 08:00:00", null]
        - [0e984725-c51c-4bf4-9960-e1c80e27aba2, C, "1,234", south, null, null]
        - [0e984725-c51c-4bf4-9960-e1c80e27aba3, D, "1", test, null, null]
  - load:
      erp.stock: [[A, B3, 1, "2024-01-02"], [C, B2, 2, "2024-01-02"]]
      erp.countries: [[SE, Sverige]]
      erp.sales:
        - [0e984725-c51c-4bf4-9960-e1c80e27aba0, A, "9", east, null, null]
        - [0e984725-c51c-4bf4-9960-e1c80e27aba4, E, "9", east, null, null]
  - load_fails:
      erp.sales: [[0e984725-c51c-4bf4-9960-e1c80e27aba5, F, "x", east, null, null]]
  - undo: true
