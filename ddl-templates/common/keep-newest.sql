DELETE FROM {{table}}
WHERE {{sequence}} IN (
  SELECT {{sequence}} FROM (
    SELECT {{sequence}},
           ROW_NUMBER() OVER (PARTITION BY {{id}} ORDER BY {{#stamp}}{{stamp}} DESC, {{/stamp}}{{sequence}} DESC) AS age
    FROM {{table}}
  ) ranked
  WHERE age > 1
)
