# yaml-language-server: $schema=sfmirror.schema.json
# Every key. A value is the default unless it is plainly an example; see docs/configuration.md.
# Paths are relative to this file.

salesforce:
  url: https://acme.my.salesforce.com # your My Domain; a Lightning URL works too

  # The keys that are present choose the login flow. Client credentials, the recommended one:
  clientId: ${SF_CLIENT_ID}
  clientSecret: ${SF_CLIENT_SECRET}
  # JWT bearer, with clientId:
  #   username: integration@example.com
  #   privateKeyFile: server.key
  #   audience: https://login.salesforce.com
  # Refresh token, with clientId and perhaps clientSecret:
  #   refreshToken: ${SF_REFRESH_TOKEN}
  #   tokenFile: full.yaml.token        # where a rotated token and its session are kept
  # SOAP login, which Salesforce is retiring, with username:
  #   password: ${SF_PASSWORD}
  #   securityToken: ${SF_SECURITY_TOKEN}
  # A ready token:
  #   accessToken: ${SF_ACCESS_TOKEN}
  # The login of the Salesforce CLI:
  #   cliAlias: my-org

  apiReserve: 20% # of the org's daily API calls, left for others; or a number of calls
  readTimeout: 10m # the longest wait for a reply, and the longest silence within one
  connections: 5 # how many requests may be open in the org; one more is kept for changes
  # apiVersion: "65.0"   # up to 68.0, which JWT-based access tokens need and get by default
  eventsUrl: https://api.pubsub.salesforce.com:443 # for change events
  eventsReserve: 20% # of the org's daily deliveries of events, left for others; or a number
  eventsTimeout: 5m # a stream of events that is silent for this long is replaced

target:
  url: jdbc:postgresql://localhost/crm # default: jdbc:duckdb:salesforce.duckdb
  user: ${DB_USER}
  password: ${DB_PASSWORD}
  schema: salesforce # default: the connection's
  tablePrefix: SF_
  workPrefix: SFW_
  identifierCase: lower # or upper, preserve, snake
  timeout: 20s # of silence, before sfmirror asks whether the server is still working
  # templates: my-templates   # files that override those of ddl-templates
  # driver: h2.jar            # for a database that is not built in

  # Only for jdbc:trino; see docs/databases.md.
  # staging: s3://acme-lake/staging    # or a directory: rows travel through it as Parquet
  # stagingInTrino: local:///staging   # Trino's name for that place, if it has another
  # lease: 60s                         # how long a table's lock outlasts a run that has died
  # compactEvery: 24h                  # how often tables are compacted, or off
  # keepSnapshots: 7d                  # a compaction expires the snapshots that are older

# For an s3:// URL in blobs or target.staging. What is left out comes from the environment.
s3:
  region: eu-west-1
  # endpoint: https://s3.example.com:9000   # for a server other than Amazon's
  # accessKeyId: ${S3_KEY}
  # secretAccessKey: ${S3_SECRET}
  # roleArn: arn:aws:iam::123456789012:role/sfmirror   # assumed with those credentials
  # externalId: ${S3_EXTERNAL_ID}           # if the role demands one

parallelism: 4 # objects at a time
retries: 5 # after a transient fault
retryDelay: 1s # the first wait; each further one doubles
keepRuns: 30d # how long sfmirror_runs keeps an entry
keepIdleRuns: 1d # the same for runs that found nothing; default: keepRuns
newObjects: create # an object without a table gets one; or skip; default: fail

# These rules hold for every object.
privacy:
  exclude: ["*.SSN*", Contact.Birthdate] # never read
  hash: ["type:email"] # stored as HMAC-SHA-256
  allow: [Contact.Age_Band__c] # copied although it derives from a protected field
  hashKey: ${HASH_KEY} # or ${file:secrets/hash-key}

# Any key of an object but name and table.
defaults:
  watermark: target-max # or stored, last-run, window
  lookback: 10m # how far before the watermark each window starts
  # deletes: remove   # or flag, ignore. Written out, it also removes the rows that flag has kept.
  massDelete: auto # or guard, allow: whether rows that vanish in numbers are deleted
  api: auto # or soap, bulk
  largeExtract: 10000 # from this many rows on, auto takes Bulk
  bulkTimeout: 2h # after this a Bulk job is aborted, and SOAP takes over
  upkeepRows: 500000 # the most rows that a reconcile or refresh reads between two commits
  formulaRefresh: 24h # how often all formula fields are read again; off also stops following parents
  reconcile: 24h # how often all Ids and stamps are compared, or off
  deepReconcile: 30d # within what time the reconciles compare every value of every row, or off
  accept: [] # kinds of problem that are accepted in advance, such as stale-column
  indexes: lookups # or a list of fields; default: none
  history: false # true keeps every version of each row in <table>_versions
  keepHistory: all # or how long a version stays after it has ended, such as 730d
  historyOfFormulas: false # true lets a change of computed fields alone make a version
  blobs: off # or the directory or s3:// URL into which files are downloaded

objects:
  - Account
  - Contact
  - "*__c" # a pattern picks only objects that can be replicated
  - name: Opportunity
    where: Amount > 0 # SOQL, combined with the change filter
    excludeFields: [Description]
    deletes: flag
    events: true # under `sfmirror run`, its changes arrive within seconds; default: false
    eventInterval: 10s # the least time between two reads for its events
  - name: User
    table: People # sf_people
    fields: [Name, Email, LastLoginDate] # Id and the stamps always come along
    refreshFields: [LastLoginDate] # read again with the formulas
    every: 6h # under `sfmirror run`, no more often than this; or auto
  - name: LoginHistory
    watermark: stored
    watermarkField: LoginTime
    startDate: "2026-01-01"
    enabled: false # paused
  - name: CampaignMember
    watermark: window
    window: 24h
    reconcile: "off"

objectsFile: objects.txt
excludeObjects: ["*History", "*Share"] # LoginHistory stays: a name beats a pattern
