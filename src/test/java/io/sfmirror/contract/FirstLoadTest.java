package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.bulkPagesFrom;
import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large first loads go straight into the target, and carry on where they stopped. */
class FirstLoadTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    ids = s.insert(accounts, 60);
    s.org.limitPages(10);
    s.defaults.putAll(Map.of("largeExtract", "50", "reconcile", "off"));
    // DuckDB commits only every few hundred thousand rows.
    s.overrideDialect("commit.rows=1");
    s.init();
    s.passHours(1);
  }

  private List<String> interrupt(String api) {
    return interrupt(api, "sf_account");
  }

  /** Fails the load after about three pages, and returns the Ids that were committed. */
  private List<String> interrupt(String api, String table) {
    s.defaults.put("api", api);
    AtomicInteger pages = new AtomicInteger();
    s.refuse(
        bulkPagesFrom(20).or(every("queryMore").and(request -> pages.incrementAndGet() > 3)),
        "SERVER_UNAVAILABLE",
        "Down");
    Result failed = s.json("sync").exits(Exit.PARTIAL);
    s.endFault();
    List<String> loaded = s.db.ids(table);
    assertThat(loaded).hasSizeBetween(15, 40).hasSize((int) failed.number("inserted"));
    s.passHours(2);
    return loaded;
  }

  @Test
  void eachRowIsWrittenOnceAndNoWorkTableIsMade() {
    accounts.delete(ids.get(0));
    s.passHours(1);
    s.sync("--keep-work-tables").reads(59).changes(inserted(59));
    assertThat(s.sent("bulk.create")).hasSize(1);
    assertThat(s.sent("bulk.delete")).hasSize(1);
    assertThat(s.db.names()).doesNotContain("sfw_account");
    s.assertMirrored(accounts);
    s.sync().reads(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bulk", "soap"})
  void resumesAndLosesNoEditOfThePause(String api) {
    List<String> loaded = interrupt(api);
    List<String> rest = ids.stream().filter(id -> !loaded.contains(id)).toList();
    for (List<String> some : List.of(loaded, rest)) {
      accounts.update(some.get(0), Map.of("Name", "Edited in the pause"));
      accounts.delete(some.get(1));
      accounts.hardDelete(some.get(2));
    }
    s.insert(accounts, 2);
    s.passHours(2);
    s.defaults.put("api", "auto");
    assertThat(s.sync().number("extracted")).isBetween((long) rest.size(), rest.size() + 8L);
    assertThat(s.sent("bulk.create")).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void aSplitLoadResumesEachOfItsJobs() {
    s.defaults.put("largeExtract", "1");
    s.org.limitPages(4);
    s.refuse(bulkPagesFrom(6), "SERVER_UNAVAILABLE", "Down");
    long kept = s.json("sync").exits(Exit.PARTIAL).number("inserted");
    assertThat(s.sent("bulk.create")).hasSize(5);
    s.endFault();
    assertThat(s.db.ids("sf_account")).isNotEmpty().hasSize((int) kept);
    s.passHours(1);

    s.sync().reads(60 - kept);

    assertThat(s.sent("bulk.create")).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void aDeleteOfThePauseIsFoundWithoutALogEvenIfTheCatchUpFails() {
    OrgObject shares = s.sharesWithoutDeleteLog();
    s.insert(shares, 60);
    s.top.put("objects", "[AccountShare]");
    s.init();
    s.passHours(1);
    shares.hardDelete(interrupt("soap", "sf_accountshare").get(0));
    AtomicBoolean loaded = new AtomicBoolean();
    s.whenLogged("AccountShare: committed", () -> loaded.set(true));
    s.refuse(request -> loaded.get(), "SERVER_UNAVAILABLE", "Down");
    s.run("sync", "--verbose").exits(Exit.PARTIAL);
    s.endFault();
    assertThat(s.db.ids("sf_accountshare")).hasSize(60);

    s.sync();
    s.assertMirrored(shares);
    assertThat(s.sync("--dry-run").first().path("plan").findValuesAsText("step"))
        .doesNotContain("reconcile");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows lost", "query changed", "job expired"})
  void startsOverWhenItCannotResume(String reason) {
    List<String> loaded = interrupt("bulk");
    accounts.hardDelete(loaded.get(0));
    switch (reason) {
      case "rows lost" ->
          s.db.execute("DELETE FROM {sf_account} WHERE [id] = '" + loaded.get(1) + "'");
      case "query changed" -> {
        accounts.putField(Describes.field("Added__c:string:9"));
        accounts.changeSilently(loaded.get(1), Map.of("Added__c", "new"));
      }
      default -> s.passDays(8);
    }
    s.top.put("retries", "0");
    s.sync().reads(59);
    s.assertMirrored(accounts);
  }

  @Test
  void anIdDeliveredTwiceIsMergedOnceAndTheNewerCopyWins() {
    skipOnBabelfish("refuses every bulk copy on a connection on which one has failed");
    String id = ids.get(5);
    String older = "\"" + id + "\",\"false\",\"\",\"\",\"2020-01-01T00:00:00.000Z\",\"Older\"\n";
    s.tamper(
        (request, normal) -> {
          EditableResponse reply = normal.get();
          return "null".equals(reply.headers().get("Sforce-Locator"))
              ? reply.edited(csv -> csv + older)
              : reply;
        });
    s.sync().changes(inserted(60));
    s.assertMirrored(accounts);
  }

  @Test
  void theStampsAreIndexedAfterTheRowsAndYourOwnIndexStays() {
    // DuckDB has no index on the stamps, and H2 keeps them during a load.
    if (database.is(Kind.DUCKDB) || database.is(Kind.H2)) {
      assertThat(s.sync("--verbose").statements())
          .isNotEmpty()
          .noneMatch(sql -> sql.contains("DROP INDEX"));
      return;
    }
    s.db.execute("CREATE INDEX mine ON {sf_account} ([createddate])");
    interrupt("bulk");
    assertThat(s.db.indexedColumns("sf_account")).containsExactly("createddate");
    s.sync();
    assertThat(s.db.indexedColumns("sf_account"))
        .containsExactlyInAnyOrder("createddate", "lastmodifieddate", "systemmodstamp");

    s.init("--drop");
    s.overrideDialect("commit.rows=1000");
    s.write("templates/create-index.sql", "CREATE INDEX {{index}} ON {{table}} (no_such_column)");
    s.json("sync").fails(Exit.PARTIAL, "no_such_column");
    assertThat(folder.resolve("templates/create-index.sql").toFile().delete()).isTrue();
    s.sync().reads(0);
    assertThat(s.sent("bulk.create"))
        .as("a load that stops after its last row is not repeated")
        .isEmpty();
    assertThat(s.db.indexedColumns("sf_account"))
        .containsExactlyInAnyOrder("lastmodifieddate", "systemmodstamp");
    s.assertMirrored(accounts);
  }

  @Test
  void aLockThatKeepsTheIndexesFromBeingBuiltStopsNoRows() throws SQLException {
    if (!database.is(Kind.POSTGRESQL) && !database.is(Kind.MYSQL)) {
      assertThat(s.sync().err()).doesNotContain("indexes");
      return;
    }
    interrupt("bulk");
    try (Connection other = s.db.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      // On MySQL any reader is in the way, and on PostgreSQL any writer.
      statement.execute(
          s.db.expand(
              database.is(Kind.MYSQL)
                  ? "SELECT * FROM {sf_account}"
                  : "LOCK TABLE {sf_account} IN ROW EXCLUSIVE MODE"));
      assertThat(s.sync().err()).contains("The indexes of sf_account are not built yet", "held by");
      s.assertMirrored(accounts);
      assertThat(s.db.indexedColumns("sf_account")).isEmpty();
      other.rollback();
    }
    s.passHours(2);
    assertThat(s.sync().reads(0).err()).doesNotContain("not built");
    assertThat(s.db.indexedColumns("sf_account"))
        .containsExactlyInAnyOrder("lastmodifieddate", "systemmodstamp");
    assertThat(s.db.column("SELECT [role] FROM {sfmirror_tables}")).containsExactly("TARGET");
  }
}
