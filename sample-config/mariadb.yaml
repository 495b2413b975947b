# yaml-language-server: $schema=sfmirror.schema.json
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
target:
  # MySQL's driver makes the connection, so the URL takes that driver's parameters.
  url: jdbc:mariadb://localhost:3306/crm
  user: ${DB_USER}
  password: ${DB_PASSWORD}
objects: [Account, Contact, Opportunity]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
