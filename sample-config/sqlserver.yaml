# yaml-language-server: $schema=sfmirror.schema.json
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
target:
  # A preview; see docs/databases.md. The server's certificate is checked.
  url: jdbc:sqlserver://db.example.com:1433;databaseName=crm
  user: ${DB_USER}
  password: ${DB_PASSWORD}
  schema: salesforce
objects: [Account, Contact, Opportunity]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
