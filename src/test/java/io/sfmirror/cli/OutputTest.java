package io.sfmirror.cli;

import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What people and log collectors get to read. */
class OutputTest extends ScenarioTest {
  private static final String LONG_NAME = "namespace__A_Rather_Long_Name_For_A_Custom_Object__c";
  private static final String RED = "\033[31m";

  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 1);
    s.insert(s.contacts(), 2);
    s.top.put("objects", "['*']");
  }

  @Test
  void everyTableFitsEightyColumnsWithItsNamesWhole() {
    s.org
        .define(Describes.object(LONG_NAME, "a01", LONG_NAME + ":multipicklist:99"))
        .insert(Map.of());
    s.org
        .define(Describes.object("Vote", "083"))
        .refuseQueries(
            "MALFORMED_QUERY",
            "Implementation restriction: Vote requires a filter by a single Id, ParentId or type");
    for (String command :
        List.of(
            "objects",
            "fields " + LONG_NAME,
            "init",
            "sync",
            "status",
            "verify",
            "erase " + LONG_NAME + " a01000000000001")) {
      String out = s.run(command.split(" ")).exits(Exit.OK).out();
      boolean listsTables = command.startsWith("erase");
      assertThat(out)
          .as(command)
          .contains(listsTables ? "sf_" + LONG_NAME.toLowerCase(Locale.ROOT) : LONG_NAME);
      assertThat(out.lines()).as(command).isNotEmpty().allMatch(line -> line.length() <= 80);
    }
  }

  @Test
  void aSyncEndsWithItsTotalsAndItsTime() {
    assertThat(s.run("sync", "--create-missing").out())
        .containsPattern(
            "\n"
                + "Total +3 +3 +0 +0 +0\n"
                + "Finished at 20\\S+Z, after \\d+\\.\\ds and \\d+ API calls.\n"
                + "$");
  }

  @Test
  void failuresAreRedOnlyOnATerminalThatWantsColour() {
    String[] sync = s.arguments("sync");
    Result coloured = s.onTerminal(List.of(), sync);
    assertThat(coloured.out()).contains(RED + "failed");
    assertThat(coloured.err()).contains(RED + "error");
    assertThat(s.run("sync").toString()).doesNotContain("\033");
    s.environment.put("NO_COLOR", "1");
    assertThat(s.onTerminal(List.of(), sync).toString()).contains("failed").doesNotContain("\033");
  }

  @Test
  void onATerminalErrorsBreakBetweenWords() {
    s.environment.put("NO_COLOR", "1");
    String oneLine = s.run("sync").err();
    String wrapped = s.onTerminal(List.of(), s.arguments("sync")).err();
    assertThat(oneLine).hasLineCount(1);
    assertThat(wrapped.lines()).hasSizeGreaterThan(1).allMatch(line -> line.length() <= 80);
    assertThat(wrapped.replace("\n  ", " ")).isEqualTo(oneLine);
  }

  @Test
  void oneCauseIsReportedOnceAndEachObjectStillHasItInJson() {
    s.init();
    s.refuse(every("queryAll"), "SERVER_UNAVAILABLE", "Down for maintenance");
    s.top.put("retries", "0");

    Result run = s.json("sync").exits(Exit.PARTIAL);
    assertThat(run.err())
        .hasLineCount(1)
        .startsWith("error: Account, Contact: ")
        .contains("Down for maintenance");
    assertThat(run.object("Contact").path("error").asText()).contains("Down for maintenance");
    assertThat(s.run("run", "--every", "1h", "--cycles", "1", "--log-json").err())
        .containsOnlyOnce("Down for maintenance")
        .contains("\"objects\":[\"Account\",\"Contact\"]");
  }

  @Test
  void verboseShowsSoqlAndCallsAndJsonLinesCarryTheirObject() {
    s.top.put("objects", "[Account, {name: Contact, api: bulk}]");
    String log = s.run("sync", "--create-missing", "--verbose", "--log-json").exits(Exit.OK).err();

    assertThat(log)
        .containsPattern("\"object\":\"Account\",\"message\":\"SOQL: SELECT Id, .* FROM Account")
        .containsPattern("\"object\":\"Contact\",\"message\":\"SOQL: SELECT Id, .* FROM Contact")
        .containsPattern(
            "\"object\":\"Account\",\"message\":\"Call: POST /services/Soap/u/[\\d.]+ queryAll:"
                + " HTTP 200")
        .contains("\"debug\",\"message\":\"SOQL: SELECT COUNT() FROM Account");
    // The parts of a composite call come without headers of their own.
    assertThat(log.lines().filter(line -> line.contains("\"Call: ")).count())
        .isEqualTo(
            s.requests.stream()
                .filter(request -> request.headers().containsKey("user-agent"))
                .count());
  }

  @Test
  void aBackfillThatIsOwedNamesItsColumn() {
    s.load();
    accounts.putField(Describes.field("Tier__c:int"));
    s.refuse(
        every("queryAll").and(request -> !request.soql().contains(" >= ")),
        "INVALID_OPERATION",
        "No");
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.run("status").out()).contains("back-fill of tier__c");
  }

  @Test
  void helpExplainsACommand() {
    assertThat(Scenario.main(Map.of(), "help", "sync").exits(Exit.OK).out())
        .isEqualTo(Scenario.main(Map.of(), "sync", "--help").out());
    assertThat(Scenario.main(Map.of(), "help").exits(Exit.OK).out()).contains("Commands:", "erase");
    Scenario.main(Map.of(), "help", "synk").fails(Exit.USAGE, "Did you mean sync?");
  }

  @Test
  void mistakesReadAsSentences() {
    s.top.put("objects", "[Acount]");
    s.run("init")
        .fails(
            Exit.USAGE,
            "may not read it. Did you mean Account? If not, take it off the object list.");
    s.run("sync", "--id", "001000000000001")
        .fails(Exit.USAGE, "--id is for the records of one object");
  }
}
