UPDATE {{table}}
SET {{deletedAt}} = {{goneAt}}, {{syncedAt}} = {{now}}{{#isDeleted}}, {{isDeleted}} = TRUE{{/isDeleted}}
WHERE {{deletedAt}} IS NULL AND {{id}} IN ({{ids}})
