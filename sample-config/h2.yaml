# yaml-language-server: $schema=sfmirror.schema.json
# A database that is not built in: a folder of templates and a JDBC driver (ddl-templates/README.md).
salesforce:
  url: https://acme.my.salesforce.com
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
target:
  # async: keeps H2's file open when sfmirror interrupts a thread, as it does to stop.
  # Without WRITE_DELAY=0, H2 2.5 can fail to read a row of over 1 MB that it has not yet written.
  url: jdbc:h2:async:~/crm;WRITE_DELAY=0
  templates: h2
  driver: ${H2_JAR:-h2.jar} # com.h2database:h2
objects: [Account, Contact, Opportunity]
newObjects: create # an object that is added to the list, or that a pattern comes to match, gets its table
