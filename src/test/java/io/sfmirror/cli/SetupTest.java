package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
            "postgresql://localhost/crm",
            "jdbc:duckdb:missing/x.duckdb",
            "jdbc:duckdb:crm.duckdb",
            "Contcat",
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

  @Test
  void theEndOfInputStopsItAndWritesNothing() {
    s.onTerminal(List.of(""), "setup", "-c", config.toString()).fails(Exit.USAGE, "wrote nothing");
    assertThat(config).doesNotExist();
  }
}
