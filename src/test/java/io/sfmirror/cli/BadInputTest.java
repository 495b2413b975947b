package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One clear message, the right exit code, no stack trace, and no change to the database. */
class BadInputTest extends ScenarioTest {
  @BeforeEach
  void fillOrg() {
    s.insert(s.accounts("Amount:currency"), 1);
    s.org.define(Describes.object("Contact", "003"));
    s.org.define(Describes.object("Invoice__c", "a01"));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
              objets | Account | 2 | Did you mean objects?
              objects | [Acount] | 2 | Did you mean Account?
              objects | [Account, Invoice] | 2 | Did you mean Invoice__c?
              objects | [] | 2 | no objects are listed
              objects | *__c | 2 | must be in quotes
              objects | [{name: Account, fields: [Amont]}] | 2 | Did you mean Amount?
              objects | [{name: Account, where: Amount >}] | 2 | filter of Account is not valid
              objects | [{name: Account, where: 'Amount > 0) OR (Amount < 0'}] | 2 | do not pair up
              objects | [{name: Account, watermarkField: Name}] | 2 | filterable datetime or number
              objects | [{name: Account, table: contact}, Contact] | 2 | would collide as sf_contact
              objects | [{name: Account, watermark: window}] | 2 | needs a length
              objectsFile | absent.txt | 2 | absent.txt does not exist
              parallelism | 0 | 2 | from 1 to 32
              keepIdleRuns | 40d | 2 | longer than keepRuns (30d)
              defaults.lookback | 10 | 2 | with a unit
              defaults.deletes | soft | 2 | remove, flag, ignore
              defaults.history | formulas | 2 | write true or false
              defaults.keepHistory| off  | 2 | or write all
              defaults.events  | often | 2 | write true or false
              defaults.eventInterval | 0s | 2 | eventInterval cannot be '0s'
              objects          | [{name: Account, eventInterval: 5s}] | 2 | Add 'events: true'
              salesforce.eventsUrl | http://api.pubsub.example:443 | 2 | over https only
              salesforce.eventsUrl | https://localhost:70000 | 2 | the address of the Pub/Sub API
              salesforce.eventsReserve | 100% | 2 | a share below 100%
              defaults.blobs   | true | 2 | takes the directory
              defaults.blobs   | ~/files | 2 | cannot start with ~
              objects          | [{name: Account, keepHistory: 30d}] | 2 | does nothing by itself
              objects          | [{name: Account, history: on}, {name: Contact, table: account_versions}] | 2 | history of Account would collide
              salesforce.clientSecret | ${SF_SECRET} | 2 | SF_SECRET is not set
              salesforce.clientSecret | wrong | 3 | consumer secret
              salesforce.accessToken | both | 2 | Keep the keys of one flow
              salesforce.url | http://127.0.0.1:PORT | 3 | Cannot connect to Salesforce
              salesforce.apiVersion | 99 | 2 | newer than the SOAP client
              target.url | jdbc:postgresql://127.0.0.1:PORT/crm | 4 | Cannot reach the database
              target.url | jdbc:mysql://127.0.0.1:PORT/crm | 4 | Cannot reach the database
              target.url | jdbc:trino://127.0.0.1:PORT/lake/crm | 4 | Cannot reach the database
              target.url | jdbc:trino://me:secret@127.0.0.1:PORT/lake/crm | 2 | target.user and target.password
              target.staging | staging | 2 | only for jdbc:trino
              target.compactEvery | 1h | 2 | only for jdbc:trino
              defaults.blobs   | gs://bucket/files | 2 | a directory, or s3://bucket/folder
              defaults.blobs   | s3:bucket | 2 | a directory, or s3://bucket/folder
              defaults.blobs   | s3://bucket/a/../b | 2 | a directory, or s3://bucket/folder
              s3 | {accessKeyId: mine} | 2 | go together
              s3 | {endpoint: 's3.example.com'} | 2 | the server's URL
              target.url | jdbc:sqlite:crm.db | 2 | no dialect for jdbc:sqlite
              target.url | jdbc:duckdb: | 2 | would lose every row
              target.url | jdbc:duckdb:no/such.duckdb | 4 | Create that folder
              target.workPrefix | sf_ | 2 | would collide
              target.tablePrefix | sfmirror_ | 2 | sfmirror's own tables
          """)
  void inTheConfig(String key, String value, int code, String words) {
    String[] path = key.split("\\.");
    Map<String, String> section =
        path.length == 1
            ? s.top
            : Map.of("defaults", s.defaults, "salesforce", s.salesforce, "target", s.target)
                .get(path[0]);
    section.put(path[path.length - 1], value.replace("PORT", "" + Scenario.closedPort()));
    Result result = s.json("sync", "--create-missing").fails(code, words);
    assertThat(result.json().path("error").asText()).contains(words);
    assertThat(folder.resolve("salesforce.duckdb")).doesNotExist();
  }

  @Test
  void aMistypedKeepRunsIsNotAlsoBlamedOnKeepIdleRuns() {
    s.top.putAll(Map.of("keepRuns", "90x", "keepIdleRuns", "40d"));
    assertThat(s.json("sync").fails(2, "keepRuns cannot be '90x'").json().path("error").asText())
        .doesNotContain("keepIdleRuns");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              snyc | Did you mean sync?
              sync --ful | Did you mean --full?
              sync --since yesterday | such as 2026-03-04
              sync --full --since 2026-03-04 | contradict
              sync --shard 3/3 | from 0 to N - 1
              sync --objects Contact | does not select
              init --drop --if-not-exists | contradict
              run | needs a schedule
          run --every 1h --objects Acount | Did you mean Account?
          run --every 1h --time-zone Europe/Paris | contradict
              run --cron 61 | five fields
              run --cron=@ --time-zone Europe/Pariss | Did you mean Europe/Paris?
              status --max-lag soon | with a unit
          """)
  void onTheCommandLine(String command, String words) {
    assertThat(s.run(command.split(" ")).fails(Exit.USAGE, words).err().lines()).hasSize(1);
    assertThat(folder.resolve("salesforce.duckdb")).doesNotExist();
  }

  @Test
  void aWorkTableThatIsAnotherObjectsTable() {
    s.top.put("objects", "[Account, {name: Contact, table: tmp_account}]");
    s.target.put("workPrefix", "sf_tmp_");
    s.run("init").fails(Exit.USAGE, "sf_tmp_account", "workPrefix");
  }

  @Test
  void aMissingConfig() {
    Scenario.main(Map.of(), "sync", "-c", folder.resolve("absent.yaml").toString())
        .fails(Exit.USAGE, "absent.yaml does not exist");
  }
}
