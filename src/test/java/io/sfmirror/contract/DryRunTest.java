package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.TypicalRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares what a dry run announces with what the real run then sends. */
class DryRunTest extends ContractTest {
  // Statements that change the object's table, or create a work table. Loading rows is not among
  // them.
  private static final Pattern WRITE =
      Pattern.compile(
          "(ALTER TABLE|COMMENT ON COLUMN|DELETE( FROM)?|MERGE INTO|UPDATE) \\S*sf_account.*|INSERT"
              + " INTO \\S*sf_account.* SELECT .*|UPDATE .* STRAIGHT_JOIN .*|CREATE (UNLOGGED"
              + " )?TABLE \\S*sfw?_account.*");

  // The announced statements that the last real run had no rows for.
  private List<String> unsent;

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"INIT", "VERIFY_AND_REPAIR", "RESUMED_LOAD"})
  void theRunSendsWhatWasAnnounced(TypicalRun run) {
    List<String> command = run.setUp(s);
    assertTheRunFollowsThePlan(command.subList(1, command.size()));
  }

  @Test
  void aRunWithRowsForEveryStepSendsEveryStatement() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 7);
    s.account("where: Name != 'Out'");
    s.load();
    accounts.putField(Describes.field("Added__c:int"));
    accounts.hardDelete(ids.get(0));
    accounts.update(ids.get(1), Map.of("Name", "Out"));
    accounts.setVisible(ids.get(2), false);
    accounts.changeSilently(ids.get(3), Map.of("Added__c", "7"));
    accounts.update(ids.get(4), Map.of("Name", "Edited"));
    accounts.delete(ids.get(5));
    takeOutOfTheTable(ids.get(6));

    JsonNode plan = assertTheRunFollowsThePlan(List.of());
    assertThat(plan.findValuesAsText("step"))
        .containsExactly(
            "align",
            "changed Ids",
            "changed rows",
            "rejected rows",
            "delete log",
            "stage and commit",
            "reconcile and back-fill",
            "commit each range");
    assertThat(plan.findValuesAsText("reason"))
        .noneMatch(String::isBlank)
        .anyMatch(reason -> reason.contains("Added__c"));
    assertThat(unsent)
        .as("upkeep reads no rows from the recycle bin")
        .singleElement()
        .asString()
        .matches("DELETE .*sfw_account__upkeep.*_deleted_at. is not null.*");
  }

  private void takeOutOfTheTable(String id) {
    s.db.execute("DELETE FROM {sf_account} WHERE [id] = '" + id + "'");
  }

  @Test
  void aGapInTheDeleteLogShowsAsAReconcile() {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.defaults.put("reconcile", "off");
    s.load();
    accounts.hardDelete(ids.get(0));
    accounts.purgeDeleteLog();
    takeOutOfTheTable(ids.get(2));
    accounts.update(ids.get(1), Map.of("Name", "Edited"));

    assertThat(assertTheRunFollowsThePlan(List.of()).findValuesAsText("reason"))
        .anyMatch(reason -> reason.contains("the delete log does not reach back to the last run"));
  }

  @Test
  void aDirectLoadHasNoMerge() {
    TypicalRun.LARGE_FIRST_LOAD.setUp(s);
    assertThat(s.run("sync", "--dry-run").exits(Exit.OK).out())
        .contains("1. direct load", "Rows: 4")
        .doesNotContain("sfw_account");
  }

  @Test
  void aResumedLoadIsFollowedByACatchUp() {
    TypicalRun.RESUMED_LOAD.setUp(s);
    JsonNode plan = s.sync("--dry-run").first().path("plan");
    s.sync();

    // Where the load had dropped indexes, a step that builds them comes first.
    assertThat(String.join(", ", plan.findValuesAsText("step")))
        .matches("(align, )?direct load, catch-up");
    JsonNode load = plan.path(plan.size() - 2);
    assertThat(load.path("reason").asText()).contains("after its first 3 rows");
    assertThat(s.sent("queryAll").get(0).soql())
        .startsWith(load.path("soql").asText() + " AND Id > ");
  }

  /** Returns the plan. */
  private JsonNode assertTheRunFollowsThePlan(List<String> options) {
    Result dry = run(options, "--dry-run");
    assertThat(dry.exits(Exit.OK).statements())
        .as("a dry run writes nothing")
        .isNotEmpty()
        .noneMatch(sql -> sql.matches("(?i)(INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP) .*"));
    List<String> announcedQueries = new ArrayList<>();
    List<String> announcedSql = new ArrayList<>();
    for (JsonNode step : dry.first().path("plan")) {
      if (step.hasNonNull("soql") && step.path("rows").asLong(1) > 0) {
        announcedQueries.add(step.path("soql").asText());
      }
      step.path("sql").forEach(statement -> announcedSql.add(statement.asText()));
    }

    Result real = run(options);
    assertThat(
            s.requests.stream()
                .map(request -> request.soql().replaceFirst(" ORDER BY Id LIMIT \\d+$", ""))
                .filter(soql -> soql.matches("SELECT (?!COUNT)(?!.* Id IN \\().*")))
        .as("the queries, apart from counts and rows asked for by Id")
        .containsExactlyElementsOf(announcedQueries);
    assertThat(real.text("windowStart")).isEqualTo(dry.text("windowStart"));
    // Work tables are created as their first rows arrive, in any order. All else must keep its
    // order.
    List<String> sent = writes(real.statements());
    unsent = new ArrayList<>(writes(announcedSql));
    assertThat(unsent).containsAll(sent);
    assertThat(unsent.stream().filter(sent::contains).filter(sql -> !sql.startsWith("CREATE")))
        .containsExactlyElementsOf(sent.stream().filter(sql -> !sql.startsWith("CREATE")).toList());
    unsent.removeAll(sent);
    return dry.first().path("plan");
  }

  private Result run(List<String> options, String... more) {
    return s.json(
        "sync",
        Stream.of(options, List.of(more), List.of("--verbose"))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  /** Without the times and the attempt's Id, which differ from run to run. */
  private static List<String> writes(List<String> statements) {
    return statements.stream()
        .map(
            sql ->
                sql.replaceAll("\\s+", " ")
                    .replaceAll("TIMESTAMP '[^']+'|CAST\\(N'[^']+'|'[-\\p{XDigit}]{36}'", "?"))
        .filter(WRITE.asMatchPredicate())
        .toList();
  }
}
