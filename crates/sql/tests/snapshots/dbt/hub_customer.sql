{# Written by Vaultwright. To change it, change the model. #}
-- depends_on: {{ ref('load_hub_customer') }}
-- depends_on: {{ ref('vault_finish') }}

SELECT hk_customer, customer_no, load_dts, record_source
FROM {{ this }}
