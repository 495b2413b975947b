# yaml-language-server: $schema=sfmirror.schema.json
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
target:
  # Loads are faster with local_infile=ON on the server; sfmirror finds out by itself.
  url: jdbc:mysql://localhost:3306/crm
  user: ${DB_USER}
  password: ${DB_PASSWORD}
objects: [Account, Contact, Opportunity]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
