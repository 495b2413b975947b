UPDATE (SELECT DISTINCT {{id}} FROM ({{ids}}) listed) gone
STRAIGHT_JOIN {{table}} t ON t.{{id}} = gone.{{id}}
SET t.{{deletedAt}} = {{goneAt}}, t.{{syncedAt}} = {{now}}{{#isDeleted}}, t.{{isDeleted}} = TRUE{{/isDeleted}}
WHERE t.{{deletedAt}} IS NULL
