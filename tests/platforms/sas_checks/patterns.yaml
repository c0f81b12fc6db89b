# A table's columns are written as {name: type}. Each `load` replaces all staged rows.
model:
  settings: {extra_columns: [applied_date]}
  sources:
    - name: crm
      tables:
        - name: customers
          feed: full
          columns: {id: text, "it's &a %name; */": text, user: boolean, case: date}
        - name: phones
          columns: {id: text(4), kind: text, phone: text}
    - name: shop
      time_zone: Europe/Oslo
      tables:
        - name: orders
          ordered_by: at
          deleted_when: {column: op, equals: D}
          columns: {order_no: integer, id: text, total: "decimal(12,2)", at: timestamp, op: text, due: text, weight: text}
          computed:
            - {name: due_on, as: "to_date(due, 'DD.MM.YYYY')"}
            - {name: label, as: "concat(substring(id, 1, 1), ' ', op)"}
  hubs:
    - {name: customer, key: [id], from: [{table: crm.customers, key: [id]}, {table: crm.phones, key: [id]}]}
    - {name: order, key: [{name: order_no, type: integer}], from: [{table: shop.orders, key: [order_no]}]}
  links:
    - name: sale
      ends: [{hub: order, driving: true}, {hub: customer}]
      from: [{table: shop.orders, keys: {order: [order_no], customer: [id]}}]
  satellites:
    - {name: customer, hub: customer, from: crm.customers, attributes: [{name: "it's &a %name; */", personal: true}, user, case]}
    - {name: phones, hub: customer, from: crm.phones, child_key: [kind], delivers: sets, attributes: [phone]}
    - {name: order, hub: order, from: shop.orders, attributes: [total, due_on]}
    - {name: sale, link: sale, from: shop.orders, kind: effectivity}
steps:
  - load:
      crm.customers: [[" c1", "A|~^é", true, "1959-12-31"], [C2, null, null, null], [null, Nobody, false, null]]
      crm.phones: [[C1, home, "1"], [C1, work, null], [C3, home, "3"]]
      shop.orders:
        - [1, C1, "-0.50", "2024-07-01 10:00:00.000120", U, 29.02.2024, null]
        - [1, C1, "-0.50", "2024-07-03 10:00:00", U, 29.02.2024, null]
        - [2, null, "100", "2024-07-01 10:00:00", U, null, null]
        - [3, C2, "1", "2024-07-01 10:00:00", U, 30.02.2024, null]
  - load:
      crm.customers: [[C1, Ada, false, null], [C4, X, null, null], [C4, Y, null, null]]
      crm.phones: [[C1, home, "1"]]
      shop.orders:
        - [1, C2, "7", "2024-07-02 10:00:00", U, null, null]
        - [2, null, null, "2024-07-05 10:00:00", D, null, null]
  - undo: true
  - load:
      crm.customers: [[C1, Ada, false, null], [C2, null, null, null]]
      shop.orders: [[1, C2, "7", "2024-07-02 10:00:00", U, null, null], [4, C2, "7", null, U, null, null]]
  - erase: {vault.dv_erased_hub_customer: [id, c1]}
