UPDATE {{table}}
SET {{deletedAt}} = {{goneAt}}, {{syncedAt}} = {{now}}{{#isDeleted}}, {{isDeleted}} = 1{{/isDeleted}}
WHERE {{deletedAt}} IS NULL AND {{id}} IN ({{ids}})
