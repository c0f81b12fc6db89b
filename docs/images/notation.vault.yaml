format: 1
name: The notation
hubs:
  - {name: customer, key: [customer_no]}
  - {name: order, key: [region, {name: order_no, type: integer}]}
  - {name: employee, key: [staff_no]}
links:
  - {name: purchase, ends: [{hub: order, driving: true}, {hub: customer, role: buyer}]}
  - {name: reports_to, kind: hierarchical, ends: [{hub: employee, role: manager}, {hub: employee, role: report}]}
  - {name: same_customer, kind: same_as, derived: true, ends: [{hub: customer, role: master}, {hub: customer, role: duplicate}]}
  - {name: payment, kind: transactional, child_key: [line_no], ends: [{hub: order}, {hub: employee}], attributes: [{name: amount, type: "decimal(12,2)"}]}
satellites:
  - {name: customer_details, hub: customer, attributes: [{name: full_name, personal: true}, {name: country, refers_to: country}, {name: seen, in_hashdiff: false}]}
  - {name: phones, hub: customer, child_key: [kind], delivers: sets, attributes: [number]}
  - {name: purchase_status, link: purchase, kind: effectivity}
  - {name: order_status, hub: order, kind: status}
  - {name: employee_seen, hub: employee, kind: record_tracking}
  - {name: payment_receipt, link: payment, kind: non_historised, attributes: [receipt_no]}
references:
  - {name: country, key: [code], attributes: [title]}
