# Add these lines to shop.vault.yaml to get the data out again.

pits:
  - name: order
    hub: order
    satellites: [order_details]

bridges:
  - name: bought
    description: Which customer bought which product, and for how long that held.
    hub: customer
    path: [purchase, order_line]

dimensions:
  - name: customer
    hub: customer
    satellites: [customer_profile]
    materialized: table
  - name: product
    hub: product
    kind: current
    satellites: [product_details]

facts:
  - name: purchase
    link: purchase
    satellites: [order_details]
    dimensions: {customer: customer}
    materialized: table
    waive:
      fact-without-time: An order counts from its first change.
  - name: sale
    link: order_line
    through: [purchase]
    satellites: [line_amounts]
    dimensions: {product: product, customer: customer}
    waive:
      fact-without-time: A line counts from its first load.
