# One entity for each of AutomateDV's macros that an export calls.
format: 1
name: Macros
settings: {recipe: automate_dv, algorithm: md5}
sources:
  - name: shop
    tables:
      - name: orders
        columns:
          - {name: order_no, type: integer}
          - {name: customer_no}
          - {name: total, type: "decimal(12,2)"}
          - {name: status}
      - name: phones
        columns: [{name: customer_no}, {name: kind}, {name: phone}]
hubs:
  - name: customer
    key: [region, customer_no]
    from: [{table: shop.phones, key: [{value: EU}, customer_no]}]
  - name: order
    key: [{name: order_no, type: integer}]
    from: [{table: shop.orders, key: [order_no]}]
links:
  - name: purchase
    ends: [{hub: order, driving: true}, {hub: customer}]
    from: [{table: shop.orders, keys: {order: [order_no], customer: [{value: EU}, customer_no]}}]
  - name: payment
    kind: transactional
    ends: [{hub: order}]
    child_key: [line_no]
    attributes: [total]
    from: [{table: shop.orders, keys: {order: [order_no]}, child_key: [order_no]}]
satellites:
  - {name: order_details, hub: order, from: shop.orders, attributes: [total, status]}
  - {name: purchase_period, link: purchase, from: shop.orders, kind: effectivity}
  - name: customer_phones
    hub: customer
    from: shop.phones
    child_key: [kind]
    delivers: sets
    attributes: [phone]
