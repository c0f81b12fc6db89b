# A small wholesaler of coffee and tea, with three days of rows:
#
# Day 1  Everything is new.
# Day 2  Harbour Cafe moves up to the gold tier. Order 1001 is shipped.
#        Order 1002 passes to another customer, which ends its old purchase.
# Day 3  Harbour Cafe is back in silver: a third version, not a repeat of the first.
#        A late row says that order 1001 was packed before it was shipped.
#        Order 1003 is deleted, and the mugs are gone from the product list.
#        Order 1005 arrives with two totals for one moment, so it is set aside.

format: 1
name: Shop
description: "A small wholesaler, with a customer system and a web shop."

sources:
  - name: crm
    description: The customer system.
    tables:
      # Every customer, every day: one that is missing was deleted.
      - name: customers
        feed: full
        columns:
          - {name: customer_no, type: text}
          - {name: company, type: text}
          - {name: city, type: text}
          - {name: tier, type: text}
        primary_key: [customer_no]
  - name: shop
    description: The web shop.
    tables:
      - name: products
        feed: full
        columns:
          - {name: sku, type: text}
          - {name: title, type: text}
          - {name: list_price, type: "decimal(12,2)"}
        primary_key: [sku]
      # Only what changed. `changed_at` puts late rows in their place, and `op` marks a delete.
      - name: orders
        ordered_by: changed_at
        deleted_when: {column: op, equals: D}
        columns:
          - {name: order_no, type: text}
          - {name: customer_no, type: text}
          - {name: status, type: text}
          - {name: total, type: "decimal(12,2)"}
          - {name: changed_at, type: timestamp}
          - {name: op, type: text}
      - name: order_lines
        columns:
          - {name: order_no, type: text}
          - {name: sku, type: text}
          - {name: quantity, type: integer}
          - {name: unit_price, type: "decimal(12,2)"}

# A hub lists the keys by which the business knows something.
hubs:
  - name: customer
    description: A company that buys from us.
    key: [customer_no]
    from:
      - {table: crm.customers, key: [customer_no]}
  - name: order
    key: [order_no]
    from:
      - {table: shop.orders, key: [order_no]}
  - name: product
    key: [sku]
    from:
      - {table: shop.products, key: [sku]}

# A link records that keys were seen together.
links:
  - name: purchase
    description: Who placed an order. An order has one customer at a time.
    ends:
      - {hub: order, driving: true}
      - {hub: customer}
    from:
      - {table: shop.orders, keys: {order: [order_no], customer: [customer_no]}}
  - name: order_line
    ends:
      - {hub: order}
      - {hub: product}
    from:
      - {table: shop.order_lines, keys: {order: [order_no], product: [sku]}}

# A satellite keeps what one source table says about a hub or link, and every change of it.
satellites:
  - name: customer_profile
    hub: customer
    from: crm.customers
    attributes: [company, city, tier]
  - name: order_details
    hub: order
    from: shop.orders
    attributes: [status, total]
  - name: product_details
    hub: product
    from: shop.products
    attributes: [title, list_price]
  # When each purchase held.
  - name: purchase_period
    link: purchase
    from: shop.orders
    kind: effectivity
  - name: line_amounts
    link: order_line
    from: shop.order_lines
    attributes: [quantity, unit_price]

diagrams:
  - name: Overview
    hubs:
      customer: [40, 152]
      order: [336, 152]
      product: [632, 152]
    links:
      purchase: [216, 296]
      order_line: [456, 296]
    satellites:
      customer_profile: [40, 0]
      order_details: [336, 16]
      product_details: [632, 16]
      purchase_period: [0, 296]
      line_amounts: [672, 272]
