SELECT format('GRANT %s%s ON %I.%I TO %s%s', g.privilege_type,
              ' (' || quote_ident(acl.column_name) || ')', n.nspname, c.relname,
              CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END,
              CASE WHEN g.is_grantable THEN ' WITH GRANT OPTION' END)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace,
LATERAL (SELECT NULL::name AS column_name, c.relacl AS items
         UNION ALL
         SELECT attname, attacl FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped) acl,
LATERAL aclexplode(acl.items) g
WHERE n.nspname = {{schemaName}} AND c.relname = {{tableName}} AND g.privilege_type = 'SELECT'
