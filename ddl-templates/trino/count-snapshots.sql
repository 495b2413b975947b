SELECT count(*) FROM (
{{#snapshots}}
  {{^-first}}UNION ALL {{/-first}}SELECT committed_at FROM {{table}}
{{/snapshots}}
)
WHERE committed_at > {{since}}
