# yaml-language-server: $schema=sfmirror.schema.json
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
target:
  # The catalog, here lake, must be an Iceberg one; see docs/databases.md.
  url: jdbc:trino://trino.example.com:443/lake/salesforce?SSL=true
  user: ${DB_USER}
  password: ${DB_PASSWORD}
  staging: s3://acme-lake/staging # rows travel through here as Parquet; without it, inside statements
s3:
  region: eu-west-1 # the credentials come from the environment
objects: [Account, Contact, Opportunity]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
