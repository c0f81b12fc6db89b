format: 1
name: "{% endset %} {{ 1 / 0 }}"
sources:
  - name: "{{ 1 / 0 }}"
    description: "{{ 1 / 0 }} \"quoted\"\n#} {% endraw %}"
    tables:
      - name: 'a-b {% raw %}'
        columns: [{name: "{# \"id"}, {name: "{{{ x }}}", description: "{% if %}"}]
hubs:
  - name: con
    description: "{{ doc('none') }}"
    key: [id, kind]
    from: [{table: '{{ 1 / 0 }}.a-b {% raw %}', key: ["{# \"id", {value: "{% endmacro %}"}]}]
satellites:
  - {name: '{# x', hub: con, from: '{{ 1 / 0 }}.a-b {% raw %}', attributes: ["{{{ x }}}"]}
