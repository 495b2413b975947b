package io.sfmirror.process;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.PausePoint.AFTER_THE_COMMIT;
import static io.sfmirror.support.PausePoint.BEFORE_ADDING_A_COLUMN;
import static io.sfmirror.support.PausePoint.BEFORE_COMMITTING_THE_FIRST_PAGE;
import static io.sfmirror.support.PausePoint.BEFORE_COMMITTING_THE_SECOND_PAGE;
import static io.sfmirror.support.PausePoint.BEFORE_CREATING_THE_WORK_TABLE;
import static io.sfmirror.support.PausePoint.BEFORE_WRITING_THE_SECOND_PAGE;
import static io.sfmirror.support.PausePoint.LOCK_TAKEN;
import static io.sfmirror.support.PausePoint.ONE_WORK_TABLE_DROPPED;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.firstRow;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The real process is held still at a named point and killed there. The database must show just
 * what that point implies, and the next run must do just what is left.
 */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("dialects")
@Slow
class KillTest extends ScenarioTest {
  private static final int ROWS = 200;
  private static final int EDITED = 120;
  private static final int NEW = 5;

  @Parameter private TestDatabase database;
  private OrgObject accounts;
  private List<String> ids;
  private List<List<String>> formerRows;
  private List<List<String>> formerCheckpoint;
  // The Ids of each page of the Bulk job, by the page's first row.
  private final SortedMap<Integer, List<String>> pages = new ConcurrentSkipListMap<>();

  /** In a full run, one server of each built-in dialect. */
  static Stream<TestDatabase> dialects() {
    return Stream.of(Kind.DUCKDB, Kind.POSTGRESQL, Kind.MYSQL, Kind.SQLSERVER)
        .flatMap(
            kind ->
                TestDatabases.oneOrAll().stream().filter(database -> database.is(kind)).limit(1));
  }

  @Override
  protected TestDatabase database() {
    return database;
  }

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    ids = s.insert(accounts, ROWS);
    s.org.limitPages(50);
    // A reconcile would mend whatever a kill had lost.
    s.defaults.put("reconcile", "off");
  }

  @Test
  void theLockDiesWithTheProcess() throws IOException {
    loadAndChangeTheOrg();
    try (Child child = Child.pausedAt(LOCK_TAKEN, s.arguments("sync"))) {
      s.json("sync").exits(Exit.POSTPONED);
      child.kill();
    }
    assertTheNextRunDoesItAll();
  }

  @Test
  void beforeTheNewColumnNothingIsLeft() throws IOException {
    loadAndChangeTheOrg();
    killAt(BEFORE_ADDING_A_COLUMN);
    assertThat(s.db.columns("sf_account")).doesNotContain("added__c");
    assertThat(workTables()).isEmpty();
    assertTheNextRunDoesItAll();
  }

  @Test
  void beforeTheWorkTableTheNewColumnIsLeftEmpty() throws IOException {
    loadAndChangeTheOrg();
    killAt(BEFORE_CREATING_THE_WORK_TABLE);
    assertThat(s.db.count("{sf_account} WHERE [added__c] IS NULL")).isEqualTo(ROWS);
    assertThat(workTables()).isEmpty();
    assertTheNextRunDoesItAll();
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "ROWS_IN_THE_WORK_TABLE",
        "BEFORE_THE_DELETE",
        "BETWEEN_DELETE_AND_MERGE",
        "BETWEEN_MERGE_AND_CHECKPOINT",
        "BEFORE_THE_COMMIT"
      })
  void upToTheCommitOnlyTheWorkTableHasTheChanges(PausePoint point) throws IOException {
    loadAndChangeTheOrg();
    killAt(point);
    assertThat(s.db.count("{sfw_account}")).isEqualTo(EDITED + NEW);
    assertThat(s.db.count("{sf_account} WHERE [added__c] IS NOT NULL")).isZero();
    assertTheNextRunDoesItAll();
  }

  @Test
  void afterTheCommitTheChangesAreIn() throws IOException {
    loadAndChangeTheOrg();
    killAt(AFTER_THE_COMMIT);
    assertThat(s.db.count("{sfw_account}")).isEqualTo(EDITED + NEW);
    assertThat(workTables()).as("for rows and deletes").hasSize(2);
    assertTheNextRunOnlyDoesTheBackfill();
  }

  @Test
  void inTheCleanUpSomeWorkTablesAreLeft() throws IOException {
    loadAndChangeTheOrg();
    killAt(ONE_WORK_TABLE_DROPPED);
    assertThat(workTables()).hasSize(1);
    assertTheNextRunOnlyDoesTheBackfill();
  }

  @ParameterizedTest
  @EnumSource(names = {"AFTER_THE_FIRST_RANGE", "BEFORE_COMMITTING_THE_SECOND_RANGE"})
  void upkeepGoesOnAfterItsLastCommittedRange(PausePoint point) throws IOException {
    s.load();
    accounts.putField(Describes.field("Added__c:int"));
    ids.forEach(id -> accounts.changeSilently(id, Map.of("Added__c", "7")));
    killAt(point);

    long filled = s.db.count("{sf_account} WHERE [added__c] = 7");
    assertThat(filled).isBetween(25L, 50L);
    assertThat(s.json("status").first().path("upkeep").path("rowsDone").asLong()).isEqualTo(filled);
    onceUnlocked("sync").exits(Exit.OK).changes(updated(ROWS - (int) filled));
    assertThat(s.queries(accounts, "queryAll"))
        .isNotEmpty()
        .allMatch(soql -> soql.contains("Id > "));
    s.assertMirrored(accounts);
    assertThat(workTables()).isEmpty();
  }

  @Test
  void aFirstLoadKeepsItsCommittedPagesThroughKillAfterKill() throws IOException {
    prepareFirstLoad();
    killAt(BEFORE_COMMITTING_THE_FIRST_PAGE);
    assertLoadingWithPages(0);
    killAt(BEFORE_WRITING_THE_SECOND_PAGE);
    assertLoadingWithPages(1);
    // This run starts with the job's second page, so its own second is the job's third.
    killAt(BEFORE_COMMITTING_THE_SECOND_PAGE);
    assertLoadingWithPages(2);

    long rest = ROWS - s.db.count("{sf_account}");
    recover().reads(rest).changes(inserted(rest));
    assertThat(s.sent("bulk.create")).as("it goes on with the same job").isEmpty();
  }

  @Test
  void aFirstLoadIsDoneWithItsLastCommit() throws IOException {
    prepareFirstLoad();
    killAt(AFTER_THE_COMMIT);
    s.assertMirrored(accounts);
    assertThat(workTables()).isEmpty();
    recover().reads(0).changesNothing();
  }

  /** Gives the next run some of everything: a new column, a delete, edits and inserts. */
  private void loadAndChangeTheOrg() {
    s.load();
    formerRows = rows();
    formerCheckpoint = checkpoint();
    accounts.putField(Describes.field("Added__c:int"));
    accounts.hardDelete(ids.get(0));
    ids.subList(1, 1 + EDITED).forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    // Only the filling of the new column brings this row's value.
    accounts.changeSilently(ids.get(ROWS - 1), Map.of("Added__c", "7"));
    s.insert(accounts, NEW);
    s.passHours(1);
  }

  private void prepareFirstLoad() {
    s.defaults.put("largeExtract", "100");
    // DuckDB commits only every few hundred thousand rows.
    s.overrideDialect("commit.rows=1");
    s.init();
    s.passHours(1);
    s.on(
        every("bulk.results"),
        (request, normal) -> {
          Response page = normal.get();
          // The jobs of verify, which order the rows differently, do not ask for the name.
          if (page.text().contains("\"Name\"")) {
            pages.put(firstRow(request), ids.stream().filter(page.text()::contains).toList());
          }
          return page;
        });
  }

  private void killAt(PausePoint point) throws IOException {
    try (Child child = Child.pausedAt(point, s.arguments("sync"))) {

      child.kill();
    }
  }

  /** A server frees a dead process's lock once it notices that the connection is gone. */
  private Result onceUnlocked(String command) {
    return IntStream.range(0, 500)
        .mapToObj(i -> s.json(command))
        .filter(result -> result.code() != Exit.POSTPONED)
        .findFirst()
        .orElseThrow();
  }

  private void assertTheNextRunDoesItAll() {
    assertThat(rows()).isEqualTo(formerRows);
    assertThat(checkpoint()).isEqualTo(formerCheckpoint);
    recover().reads(EDITED + NEW).changes(inserted(NEW), updated(EDITED + 1), deleted(1));
  }

  private void assertTheNextRunOnlyDoesTheBackfill() {
    assertThat(s.db.count("{sf_account} WHERE [name] = 'Edited'")).isEqualTo(EDITED);
    assertThat(checkpoint()).isNotEqualTo(formerCheckpoint);
    assertThat(s.json("status").owed()).containsExactly("back-fill");
    recover().reads(0).changes(updated(1));
  }

  private void assertLoadingWithPages(int committed) {
    assertThat(s.db.ids("sf_account"))
        .containsExactlyInAnyOrderElementsOf(
            pages.values().stream().limit(committed).flatMap(List::stream).toList());
    assertThat(workTables()).isEmpty();
    assertThat(s.json("status").text("status")).isEqualTo("loading");
    // Waits for the lock with a command that loads nothing.
    onceUnlocked("verify");
  }

  private Result recover() {
    Result result = onceUnlocked("sync").exits(Exit.OK);
    s.assertMirrored(accounts);
    assertThat(workTables()).isEmpty();
    return result;
  }

  private List<List<String>> rows() {
    return s.db.rows("SELECT [id], [name], [_synced_at] FROM {sf_account} ORDER BY [id]");
  }

  private List<List<String>> checkpoint() {
    return s.db.rows("SELECT * FROM {sfmirror_checkpoints}");
  }

  private List<String> workTables() {
    return s.db.names().stream().filter(name -> name.startsWith("sfw_")).toList();
  }
}
