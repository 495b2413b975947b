UPDATE {{table}}
SET {{deletedAt}} = {{now}}, {{syncedAt}} = {{now}}{{#isDeleted}}, {{isDeleted}} = TRUE{{/isDeleted}}
WHERE {{deletedAt}} IS NULL AND {{id}} IN ({{ids}})
