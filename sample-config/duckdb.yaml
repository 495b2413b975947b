# yaml-language-server: $schema=sfmirror.schema.json
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
target:
  # One process at a time can have the file open. While another has, sync exits 7.
  url: jdbc:duckdb:crm.duckdb
objects: [Account, Contact, Opportunity]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
