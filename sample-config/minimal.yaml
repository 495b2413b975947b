# yaml-language-server: $schema=sfmirror.schema.json
# The least that works. The rows go to salesforce.duckdb, beside this file.
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
objects: [Account, Contact]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
