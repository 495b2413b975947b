package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Reconciles, formula refreshes and back-fills: they never hold back changes, and never start over.
 */
class UpkeepTest extends ContractTest {
  private static final Predicate<Request> UPKEEP_QUERY =
      request -> request.soql().matches("SELECT Id, LastModifiedDate, SystemModstamp\\b.*");

  private OrgObject accounts;
  // In order of Id.
  private List<String> ids;

  private void load(int rows) {
    accounts = s.accounts();
    accounts.putField(Describes.field("Score__c:int").put("calculated", true));
    s.insert(accounts, rows);
    ids = accounts.rows().stream().map(row -> row.get("Id")).toList();
    s.load();
  }

  private void setSilently(String field, String value) {
    ids.forEach(id -> accounts.changeSilently(id, Map.of(field, value)));
  }

  private void edit(String name) {
    accounts.update(ids.get(ids.size() - 1), Map.of("Name", name));
  }

  private String editedName() {
    return s.db.value("sf_account", "name", ids.get(ids.size() - 1));
  }

  /** A sync that has calls for its changes and a few ranges. */
  private Result syncUpToTheReserve() {
    s.leaveApiCalls(10);
    return s.json("sync");
  }

  @Test
  void atTheApiReserveChangesComeFirstAndTheRestGoesOnInLaterRuns() {
    load(30);
    s.org.limitPages(4);
    setSilently("Score__c", "7");
    accounts.setVisible(ids.get(0), false);
    s.passDays(1);

    List<String> queries = new ArrayList<>();
    long done = 0;
    int runs = 0;
    while (true) {
      edit("Edit " + ++runs);
      Result result = syncUpToTheReserve();
      assertThat(editedName()).isEqualTo("Edit " + runs);
      s.requests.stream().filter(UPKEEP_QUERY).forEach(request -> queries.add(request.soql()));
      if (result.code() == Exit.OK) {
        break;
      }
      result.fails(Exit.POSTPONED, "Its changes are committed", "API reserve");
      Result status = s.json("status");
      long doneNow = status.first().path("upkeep").path("rowsDone").asLong();
      if (!status.owed().equals(List.of("deletes"))) {
        assertThat(status.owed()).contains("reconcile", "formula refresh");
        assertThat(doneNow).isGreaterThan(done);
      }
      done = doneNow;
    }
    assertThat(runs).isBetween(3, 5);
    assertThat(queries)
        .as("one query serves both tasks, and no range is read twice")
        .isNotEmpty()
        .doesNotHaveDuplicates()
        .allMatch(soql -> soql.contains("Score__c"));
    s.assertMirrored(accounts);
    assertThat(s.json("status").owed()).isEmpty();
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @Test
  void failedUpkeepBacksOffAndKeepsBeingReported() {
    load(3);
    s.passDays(1);
    s.refuse(UPKEEP_QUERY, "INSUFFICIENT_ACCESS", "Not for you");
    // After how many minutes each run comes, and whether it tries the upkeep.
    List<Boolean> tried = new ArrayList<>();
    for (int minutes : List.of(0, 59, 1, 119, 1)) {
      s.passMinutes(minutes);
      edit("Edit " + tried.size());
      s.json("sync")
          .changes(updated(1))
          .fails(Exit.PARTIAL, "Its changes are committed", "Not for you", "tried again from");
      tried.add(s.requests.stream().anyMatch(UPKEEP_QUERY));
    }
    assertThat(tried).containsExactly(true, false, true, false, true);

    assertThat(s.run("status").exits(Exit.OK).out())
        .contains("failed", "reconcile, formula refresh");
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'since\":\"20',"
            + " 'since\":\"19')");
    s.run("status", "--max-lag", "1h").fails(Exit.PARTIAL, "upkeep has been failing");

    s.endFault();
    assertThat(s.sync("--reconcile").owed()).isEmpty();
  }

  @Test
  void theGuardJudgesTheWholeTableAndDoesNotReadItAgain() {
    load(110);
    s.org.limitPages(4);
    // Every range loses only some rows.
    IntStream.range(0, 110)
        .filter(i -> i % 11 != 10)
        .forEach(i -> accounts.setVisible(ids.get(i), false));
    s.passDays(1);
    edit("First");
    s.json("sync").changes(updated(1)).fails(Exit.PARTIAL, "100 of 110", "--allow-mass-delete");

    s.passMinutes(20);
    edit("Second");
    Result next = s.json("sync").reads(1).changes(updated(1)).fails(Exit.PARTIAL, "100 of 110");
    assertThat(next.owed()).containsExactly("deletes");
    assertThat(s.queries(accounts, "queryAll")).hasSize(1);

    s.sync("--allow-mass-delete").changes(deleted(100));
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void aRangeThatIsAllGoneNeedsNoJob() {
    load(220);
    s.defaults.putAll(Map.of("api", "bulk", "upkeepRows", "100"));
    ids.subList(0, 100).forEach(id -> accounts.setVisible(id, false));
    s.sync("--reconcile", "--allow-mass-delete").changes(deleted(100));
    assertThat(s.queries(accounts, "bulk.create"))
        .map(soql -> soql.replaceFirst(".*IsDeleted = false AND ", ""))
        .as("the first range has no rows, and so needs no job")
        .containsExactly(
            "Id > '" + ids.get(99) + "' AND Id <= '" + ids.get(199) + "'",
            "Id > '" + ids.get(199) + "'");

    s.account("where: Name = 'Kept'");
    edit("Kept");
    s.sync("--allow-mass-delete").changes(updated(1), deleted(119));
  }

  @Test
  void rowsThatTheGuardKeptGetTheBackfillThatTheyMissed() {
    load(101);
    accounts.putField(Describes.field("Added__c:int"));
    setSilently("Added__c", "7");
    ids.subList(0, 100).forEach(id -> accounts.setVisible(id, false));
    s.json("sync").fails(Exit.PARTIAL, "100 of 101");

    ids.forEach(id -> accounts.setVisible(id, true));
    s.passHours(1);
    s.sync().changes(updated(100));
    s.assertMirrored(accounts);
  }

  @Test
  void aSecondNewFieldInAWideTablesNewPartLeavesNeitherEmpty() {
    s.defaults.put("reconcile", "off");
    // The table is then full, so that new fields start a second part.
    s.overrideDialect("row.columns=11");
    load(30);
    s.org.limitPages(4);
    for (String field : List.of("First__c", "Second__c")) {
      accounts.putField(Describes.field(field + ":int"));
      setSilently(field, "7");
      syncUpToTheReserve().exits(Exit.POSTPONED);
    }
    assertThat(s.db.columns("sf_account__part2"))
        .containsExactly("id", "first__c", "_synced_at", "second__c");

    s.leaveApiCalls(1000);
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void aFieldThatIsHiddenHalfwayThroughItsBackfillIsFilledFromTheStart() {
    load(40);
    s.org.limitPages(4);
    accounts.putField(Describes.field("Added__c:int"));
    setSilently("Added__c", "7");
    syncUpToTheReserve().exits(Exit.POSTPONED);
    accounts.hideField("Added__c");
    s.leaveApiCalls(7);
    assertThat(s.syncFinding("stale-column").text("status")).isEqualTo("postponed");

    accounts.putField(Describes.field("Added__c:int"));
    s.leaveApiCalls(1000);
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void aRetypedColumnStaysTextUntilItsBackfillHasEnded() {
    load(24);
    accounts.putField(Describes.field("Code__c:int"));
    setSilently("Code__c", "7");
    s.sync();
    s.org.limitPages(4);
    accounts.putField(Describes.field("Code__c:date"));
    setSilently("Code__c", "2026-01-02");
    // It keeps its number until it is deleted, after the last range.
    accounts.setVisible(ids.get(0), false);
    assertThat(syncUpToTheReserve().exits(Exit.POSTPONED).warnings()).isEqualTo("[]");

    s.leaveApiCalls(1000);
    s.sync();
    assertThat(s.db.type("sf_account", "code__c")).isEqualTo("date");
    s.assertMirrored(accounts);
  }

  @Test
  void ifTheListOfAbsentRowsIsLostTheReconcileStartsOver() {
    load(24);
    s.org.limitPages(4);
    accounts.setVisible(ids.get(0), false);
    s.passDays(1);
    syncUpToTheReserve().exits(Exit.POSTPONED);
    String list =
        s.db.names().stream().filter(name -> name.contains("__absent")).findFirst().orElseThrow();
    s.db.execute("DELETE FROM {" + list + "}");

    s.leaveApiCalls(1000);
    s.sync().changes(deleted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void aTableThatSortsIdsAsWordsAndHasStrayRowsIsReconciled() {
    load(60);
    if (database.is(Kind.MYSQL)) {
      s.db.execute(
          "ALTER TABLE {sf_account} MODIFY [id] VARCHAR(18) CHARACTER SET utf8mb4 COLLATE"
              + " utf8mb4_general_ci NOT NULL");
    } else if (database.is(Kind.POSTGRESQL)
        && s.db.count("pg_collation WHERE collname = 'und-x-icu'") > 0) {
      s.db.execute(
          "ALTER TABLE {sf_account} ALTER COLUMN [id] TYPE varchar(18) COLLATE \"und-x-icu\"");
    }
    s.db.execute("INSERT INTO {sf_account} ([id]) VALUES ('not an Id'), ('001000000000009ZZZ')");
    s.org.limitPages(20);

    s.sync("--reconcile").reads(0).changes(deleted(2));
    s.assertMirrored(accounts);
  }
}
