package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.FileObjects;
import io.sfmirror.simulator.Logins;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SetupTest extends ScenarioTest {
  private Path config;

  @BeforeEach
  void fillOrg() {
    People people = new People(s, 3);
    people.contacts.putField(Describes.lookup("OwnerId", "User"));
    people.contacts.putField(Describes.lookup("RecordTypeId", "RecordType"));
    people.contacts.putField(Describes.lookup("CampaignId", "Campaign"));
    s.org.define(Describes.object("User", "005", "Email:email:80", "Username:string:80"));
    s.org.define(Describes.object("RecordType", "012"));
    s.org.define(Describes.object("Campaign", "701"));
    s.org.define(Describes.object("Item__c", "a01"));
    config = folder.resolve("new").resolve("sfmirror.yaml");
    s.write("new/.keep", "");
  }

  private Result setUp(String... options) {
    return Scenario.main(
        s.environment,
        Stream.concat(Stream.of("setup", "-c", config.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  private JsonNode syncWithTheNewConfig() {
    s.environment.put("SF_CLIENT_SECRET", Logins.CLIENT_SECRET);
    return Scenario.main(s.environment, "sync", "--json", "-c", config.toString())
        .exits(Exit.OK)
        .json();
  }

  @Test
  void itAsksAgainAfterAMistakeAndWritesAConfigThatWorks() throws IOException {
    List<String> typed =
        List.of(
            "",
            s.simulator.url(),
            Logins.CLIENT_ID,
            "a-wrong-secret",
            "",
            "",
            "",
            Logins.CLIENT_SECRET,
            "localhost/crm",
            "jdbc:duckdb:missing/x.duckdb",
            "jdbc:duckdb:crm.duckdb",
            "",
            "Contcat",
            "",
            "",
            "",
            "maybe",
            "");

    Result result = s.onTerminal(typed, "setup", "-c", config.toString()).exits(Exit.OK);

    assertThat(result.out())
        .contains(
            "Logged in to org",
            "must begin with jdbc:",
            "cannot be created",
            "Answer yes or no.",
            "Did you mean Contact?",
            "[Contact, *__c]",
            "lead to Campaign",
            "export SF_CLIENT_SECRET=")
        .containsPattern("Contact +3\n")
        .containsPattern("Contact.SSN__c +exclude")
        .containsPattern("User.Username +hash")
        .containsPattern("type:email +hash +Contact.Email, User.Email");
    String key = Files.readString(config.resolveSibling("secrets/hash-key")).strip();
    assertThat(key).hasSize(64);
    assertThat(Files.readString(config) + result.out() + result.err())
        .doesNotContain(Logins.CLIENT_SECRET, "a-wrong-secret", key);
    assertThat(Files.readString(config))
        .contains(
            "newObjects: create",
            "# ",
            "\"Contact.Birthdate\"",
            "hashKey: ${file:secrets/hash-key}");
    assertThat(syncWithTheNewConfig().findValuesAsText("name"))
        .containsExactly("Contact", "Item__c", "User", "RecordType");
  }

  @Test
  void optionsDoTheSameWithoutATerminal() throws IOException {
    s.environment.putAll(
        Map.of("SF_CLIENT_ID", Logins.CLIENT_ID, "SF_CLIENT_SECRET", Logins.CLIENT_SECRET));

    setUp(
            "--url",
            s.simulator.url(),
            "--objects",
            "Contact",
            "--no-lookups",
            "--exclude",
            "*.SSN*",
            "--schema",
            "a \"b\" ${c}")
        .exits(Exit.OK);

    assertThat(Files.readString(config))
        .contains("clientId: ${SF_CLIENT_ID}", "    - \"*.SSN*\"", "#   - \"type:email\"")
        .doesNotContain("hashKey");
    assertThat(syncWithTheNewConfig().findValuesAsText("name")).containsExactly("Contact");
    setUp("--url", s.simulator.url()).fails(Exit.USAGE, "--force");
    setUp("--url", s.simulator.url(), "--force").exits(Exit.OK);
    assertThat(Files.readString(config)).contains("\"RecordType\"");
  }

  @Test
  void withoutATerminalAFailureEndsItAndWritesNothing() {
    setUp().fails(Exit.USAGE, "give it with --url");
    String[] login = {"--url", s.simulator.url(), "--client-id", Logins.CLIENT_ID};
    setUp(login).fails(Exit.USAGE, "SF_CLIENT_SECRET");
    s.environment.put("SF_CLIENT_SECRET", "a-wrong-secret");
    setUp(login).fails(Exit.SALESFORCE, "consumer secret");
    s.environment.putAll(
        Map.of("SF_CLIENT_ID", Logins.CLIENT_ID, "SF_CLIENT_SECRET", Logins.CLIENT_SECRET));
    String postgres = "jdbc:postgresql://127.0.0.1:" + Scenario.closedPort() + "/crm";
    setUp("--url", s.simulator.url(), "--database", postgres).fails(Exit.DATABASE, "Cannot reach");
    assertThat(
            setUp("--url", s.simulator.url(), "--database", postgres + "?password=hunter22")
                .fails(Exit.USAGE, "DB_PASSWORD")
                .err())
        .doesNotContain("hunter22");
    setUp("--url", s.simulator.url(), "--hash", "*.Id").fails(Exit.USAGE, "would hit Id");
    assertThat(config).doesNotExist();
  }

  private String[] loggedIn(String... options) {
    s.environment.putAll(
        Map.of("SF_CLIENT_ID", Logins.CLIENT_ID, "SF_CLIENT_SECRET", Logins.CLIENT_SECRET));
    return Stream.concat(
            Stream.of("setup", "-c", config.toString(), "--force", "--url", s.simulator.url()),
            Stream.of(options))
        .toArray(String[]::new);
  }

  private Result script(String... options) {
    return Scenario.main(s.environment, loggedIn(options));
  }

  private void defineRates(String name, String keyPrefix) {
    s.org.define(Describes.object(name, keyPrefix, "IsoCode:picklist:3", "ConversionRate:double"));
  }

  private void defineFiles() {
    String account = s.accounts().insert(Map.of("Name", "Acme"));
    FileObjects files = new FileObjects(s.org);
    files.share(files.upload("offer.txt", FileBody.of("an offer")), account);
    files.attach("note.txt", account, FileBody.of("a note"));
  }

  private static List<String> downloadsIn(Path directory) throws IOException {
    List<String> contents = new ArrayList<>();
    try (Stream<Path> all = Files.walk(directory)) {
      for (Path file : all.filter(f -> f.toString().matches(".*\\.(VersionData|Body)")).toList()) {
        contents.add(Files.readString(file));
      }
    }
    return contents;
  }

  @Test
  void aScriptGetsOnlyTheRatesWithoutAskingForThem() throws IOException {
    defineRates("CurrencyType", "01L");
    defineFiles();

    assertThat(script("--objects", "Item__c").exits(Exit.OK).out()).contains("several currencies");
    assertThat(Files.readString(config)).contains("CurrencyType");

    script("--objects", "Item__c", "--no-rates").exits(Exit.OK);

    assertThat(Files.readString(config))
        .endsWith(
            """
            target:
              url: "jdbc:duckdb:salesforce.duckdb"
              # identifierCase: snake # stage_name for StageName; choose before the first sync

            # API names and patterns. 'sfmirror objects' lists what the org has.
            objects:
              - "Item__c"

            newObjects: create # an object that a pattern comes to match gets its table

            # defaults:
            #   deletes: flag # keep deleted rows, marked in _deleted_at
            #   indexes: lookups # for quicker joins; not on Trino
            """);
    assertThat(script("--objects", "Item__c,currencytype").exits(Exit.OK).out())
        .doesNotContain("several currencies");
  }

  @Test
  void theRatesGetHistoryAlongWithAnyObject() throws IOException {
    defineRates("CurrencyType", "01L");
    script("--objects", "Item__c", "--history", "Item__c").exits(Exit.OK);
    assertThat(Files.readString(config)).contains("\"CurrencyType\"\n    history: true");
  }

  @Test
  void ratesAreOfferedWhereTheOrgHasThem() throws IOException {
    String[] options = {
      "--database", "jdbc:duckdb:a.duckdb", "--objects", "Item__c", "--snake-case"
    };
    defineRates("CurrencyType", "01L");

    assertThat(s.onTerminal(List.of("no", ""), loggedIn(options)).exits(Exit.OK).out())
        .contains("Add CurrencyType? [yes]");
    assertThat(Files.readString(config)).doesNotContain("CurrencyType");

    defineRates("DatedConversionRate", "04w");
    s.onTerminal(List.of("", "", ""), loggedIn("--objects", "Item__c", "--no-rates"))
        .exits(Exit.OK);
    assertThat(Files.readString(config)).doesNotContain("CurrencyType");

    s.onTerminal(List.of("", ""), loggedIn(options)).exits(Exit.OK);
    assertThat(syncWithTheNewConfig().findValuesAsText("name"))
        .containsExactly("Item__c", "CurrencyType", "DatedConversionRate");
  }

  @Test
  void optionsTurnOnSnakeCaseHistoryAndFiles() throws IOException {
    defineFiles();
    s.org.define(Describes.object("Document", "015", "Body:base64"));

    script(
            "--objects",
            "contact,Document,*__c",
            "--no-lookups",
            "--snake-case",
            "--history",
            "C*t,item__c,ContentVersion",
            "--files",
            "my files")
        .exits(Exit.OK);

    assertThat(Files.readString(config))
        .contains(
            "objects:\n  - \"*__c\"\n  - \"ContentDocumentLink\"\n  - name:",
            "- name: \"Contact\"\n    history: true\n  -",
            "- name: \"Item__c\"\n    history: true\n  -",
            "- name: \"ContentVersion\"\n    history: true\n    blobs: \"my files\"\n",
            "- name: \"Document\"\n    blobs: \"my files\"\n");
    assertThat(syncWithTheNewConfig().findValuesAsText("table"))
        .containsExactlyInAnyOrder(
            "sf_contact",
            "sf_item_c",
            "sf_document",
            "sf_attachment",
            "sf_content_version",
            "sf_content_document",
            "sf_content_document_link");
    assertThat(downloadsIn(config.resolveSibling("my files")))
        .containsExactlyInAnyOrder("an offer", "a note");
  }

  @Test
  void itAsksAboutSnakeCaseFilesAndHistory() throws IOException {
    defineFiles();
    s.environment.put("HOME", folder.toString());
    List<String> typed = List.of("yes", "yes", "ftp://a/b", "yes", "~/files", "Acount", "account");

    Result result =
        s.onTerminal(typed, loggedIn("--database", "jdbc:duckdb:a.duckdb", "--objects", "Account"));

    assertThat(result.exits(Exit.OK).out()).contains("s3://bucket/folder", "Did you mean Account?");
    assertThat(Files.readString(config))
        .contains("\n  identifierCase: snake", "- name: \"Account\"\n    history: true\n");
    syncWithTheNewConfig();
    assertThat(downloadsIn(folder.resolve("files")))
        .containsExactlyInAnyOrder("an offer", "a note");
  }

  @Test
  void mistakesInHistoryAndFilesAreRefused() throws IOException {
    script("--objects", "Item__c", "--history", "Contact")
        .fails(Exit.USAGE, "not among the objects");
    script("--history", "Contact.Email").fails(Exit.USAGE, "not an API name");
    script("--files", "files").fails(Exit.USAGE, "nothing to download");
    s.org.define(Describes.object("Attachment", "00P", "Body:base64"));
    script("--files", "s3://").fails(Exit.USAGE, "s3://bucket/folder");
    script("--files", ".keep").fails(Exit.USAGE, "is a file");
    assertThat(config).doesNotExist();

    script("--files", "s3://acme/files").exits(Exit.OK);
    assertThat(Files.readString(config))
        .contains("blobs: \"s3://acme/files\"")
        .doesNotContain("Content");
  }

  @Test
  @Slow
  void aPostgresqlUrlLogsInAndItsPasswordIsNotSaved() throws IOException, SQLException {
    String rules = "host all postgres all trust\nhost all all all scram-sha-256\n";
    String rulesFile = s.write("pg_hba.conf", rules).toString();
    try (EmbeddedPostgres server =
            EmbeddedPostgres.builder().setServerConfig("hba_file", rulesFile).start();
        Connection admin = server.getPostgresDatabase().getConnection();
        Statement statement = admin.createStatement()) {
      statement.execute("CREATE USER \"ann@acme\" PASSWORD 'hunter@2+/%2'");
      statement.execute("CREATE DATABASE \"c r+m\" OWNER \"ann@acme\"");
      String address = "127.0.0.1:" + server.getPort() + "/c%20r+m?sslmode=disable";
      String url = "postgres://ann%40acme:hunter%402+%2F%252@" + address;
      s.environment.put("DB_PASSWORD", "another");

      Result asked =
          s.onTerminal(
              List.of(
                  "postgres://ann:hunter/2@" + address,
                  "postgre://ann:hunter?2@" + address,
                  "postgres://ann:hunter-wrong@" + address,
                  "",
                  url,
                  "",
                  "",
                  ""),
              loggedIn("--objects", "Item__c"));
      Result given = script("--objects", "Item__c", "--database", url);

      for (Result result : List.of(asked, given)) {
        assertThat(result.exits(Exit.OK).out() + result.err())
            .contains("export DB_PASSWORD=...")
            .doesNotContain("hunter");
      }
      assertThat(asked.out()).contains("%2F", "must begin with", "authentication");
      assertThat(Files.readString(config))
          .contains("/c+r%2Bm?sslmode=disable", "user: \"ann@acme\"", "password: ${DB_PASSWORD}")
          .doesNotContain("hunter");
      s.environment.put("DB_PASSWORD", "hunter@2+/%2");
      assertThat(syncWithTheNewConfig().findValuesAsText("name")).containsExactly("Item__c");
      script("--database", url, "--db-user", "bob").fails(Exit.USAGE, "different users");
    }
  }

  @Test
  void theEndOfInputStopsItAndWritesNothing() {
    s.onTerminal(List.of(""), "setup", "-c", config.toString()).fails(Exit.USAGE, "wrote nothing");
    assertThat(config).doesNotExist();
  }
}
