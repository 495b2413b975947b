{{! DISTINCT makes MySQL work out the Ids first, which lets the query read this same table. }}
DELETE {{table}} FROM (SELECT DISTINCT {{id}} FROM ({{ids}}) listed) gone
STRAIGHT_JOIN {{table}} ON {{table}}.{{id}} = gone.{{id}}
