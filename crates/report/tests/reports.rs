use vaultwright_model::{Model, file};
use vaultwright_plan::Plan;
use vaultwright_report::{html, workbook};

const MODEL: &str = r#"format: 1
name: "</title><script>alert(1)</script>"
sources:
  - name: s
    tables:
      - {name: products, columns: [{name: id, type: integer}, {name: sku}, {name: spare}]}
      - name: sales
        columns: [{name: no}, {name: product_id, type: integer}, {name: raw}]
        computed: [{name: buyer, as: trim(raw)}]
hubs: [{name: sale, key: [region, no]}, {name: product, key: [sku], description: "<img src=x>"}]
links:
  - name: sold
    ends: [{hub: sale}, {hub: product}]
    from: [{table: s.sales, keys: {sale: [{value: EU}, no], product: [{lookup: s.products, match: {product_id: id}, take: sku}]}}]
satellites: [{name: sale, hub: sale, from: s.sales, attributes: [{name: buyer, personal: true, description: "=1+1"}]}]
dimensions: [{name: sale, hub: sale, satellites: [sale]}]
facts: [{name: sold, link: sold, dimensions: {sale: sale}}]
"#;

fn planned() -> (Model, Plan) {
    let model = file::read(MODEL).unwrap();
    let plan = Plan::of(&model);
    assert_eq!(plan.problems, []);
    (model, plan)
}

#[test]
fn the_page_keeps_names_as_text_and_needs_nothing_else() {
    let (model, plan) = planned();
    let page = html(&model, &plan);
    assert!(page.contains("&lt;img src=x&gt;") && page.contains("<svg"));
    assert!(!page.contains("<script") && !page.contains("<img"));
    for target in page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(
            page.contains(&format!("id=\"{}\"", target.strip_prefix('#').unwrap())),
            "{target}"
        );
    }
    let (again, its_plan) = planned();
    assert_eq!(page, html(&again, &its_plan));
}

#[test]
fn the_workbook_maps_each_column_both_ways() {
    let bytes = workbook(&planned().1).unwrap();
    assert_eq!(bytes, workbook(&planned().1).unwrap());
    let sheets = vaultwright_rows::workbook_sheets(&bytes).unwrap();
    let has = |sheet: usize, line: &str| {
        let text = sheets[sheet].1.replace('"', "");
        assert!(
            text.lines().any(|it| it.trim_end_matches(',') == line),
            "{line} is not in\n{text}"
        );
    };
    has(0, "vault.sat_sale,buyer,text,Attribute,s.sales,raw,text,trim(raw),yes,=1+1");
    has(0, "vault.hub_sale,region,text,Business key,s.sales,,,The constant 'EU'");
    has(0, "vault.hub_sale,hk_sale,digest,Hash key,s.sales,no,text,SHA-256 of 'EU'; no");
    has(
        1,
        "s.products,sku,text,yes,hub_product.sku, fact_sold.sku,hub_product, link_sold, fact_sold",
    );
    has(1, "s.products,spare,text,no");
    has(
        0,
        "vault.dim_sale,buyer,text,Attribute,s.sales,raw,text,trim(raw); through sat_sale.buyer,yes,=1+1",
    );
    has(1, "s.sales,raw,text,yes,sat_sale.buyer, dim_sale.buyer,,yes");
}

#[test]
fn a_model_with_errors_says_that_its_page_is_not_whole() {
    let model = file::read(&MODEL.replace("hub: sale, from", "hub: nobody, from")).unwrap();
    assert!(html(&model, &Plan::of(&model)).contains("This model has errors"));
}
