package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase.Kind;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Objects in which nothing has changed share their look at the catalog, and their commit. */
class IdleObjectsTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void loadTwoObjects() {
    accounts = s.accounts("Due__c:date");
    ids = s.insert(accounts, 2);
    s.contacts();
    s.top.put("objects", "'*'");
    s.load();
  }

  @Test
  void eachFurtherOneCostsThreeStatementsAndIsStillRecorded() {
    int ofTwo = s.sync("--verbose").statements().size();
    IntStream.range(0, 4)
        .forEach(
            i ->
                s.insert(
                    s.org.define(Describes.object("Item" + i + "__c", "a0" + i, "Name:string:9")),
                    i % 2));
    s.load();
    Result idle = s.sync("--verbose");

    // With lock=row, each lock takes a connection and a commit of its own.
    assertThat(idle.statements().size() - ofTwo).isBetween(4, 4 * (database.is(Kind.H2) ? 20 : 3));
    assertThat(
            s.db.count(
                "{sfmirror_runs} WHERE [status] = 'ok' AND [run_id] IN (SELECT [run_id] FROM"
                    + " {sfmirror_runs} WHERE [window_start] = '2026-03-04T11:50:00Z')"))
        .isEqualTo(6);
    s.passHours(1);
    assertThat(s.sync().text("windowStart")).isEqualTo("2026-03-04T12:50:00Z");
  }

  @Test
  void anIdleObjectWhoseLockIsTakenIsPostponedAlone() {
    AtomicReference<Result> sync = new AtomicReference<>();
    s.before(first("queryAll"), () -> sync.set(s.json("sync")));
    s.json("verify", "--objects", "Account").exits(Exit.OK);
    assertThat(sync.get().exits(Exit.POSTPONED).json().findValuesAsText("status"))
        .containsExactly("postponed", "ok");
  }

  @Test
  void anIdleCommitDoesNotUndoARunThatCameInBetween() {
    s.on(
        first("composite"),
        (request, normal) -> {
          Response nothingHasChanged = normal.get();
          accounts.update(ids.get(0), Map.of("Name", "Edited"));
          s.passHours(1);
          s.sync().changes(updated(1));
          return nothingHasChanged;
        });
    s.sync();
    assertThat(s.json("status").text("watermark")).isEqualTo("2026-03-04T11:00:00Z");
  }

  @Test
  void whatTheUserDidToAnIdleTableIsStillNoticed() {
    s.db.execute("ALTER TABLE {sf_account} DROP COLUMN [name]", "DROP TABLE {sf_contact}");
    assertThat(
            s.json("sync")
                .fails(Exit.USAGE, "sf_contact")
                .object("Account")
                .path("updated")
                .asInt())
        .isEqualTo(2);
    s.db.execute("DELETE FROM {sf_account}");
    s.sync("--create-missing").changes(inserted(2));
    s.assertMirrored(accounts);
  }

  @Test
  void keepIdleRunsPrunesOnlyTheEntriesOfRunsThatFoundNothing() {
    s.sync();
    s.sync();
    s.top.put("keepIdleRuns", "0");
    s.sync();
    assertThat(
            s.db.column(
                "SELECT [inserted] FROM {sfmirror_runs} WHERE [object_name] = 'Account' ORDER BY"
                    + " [started_at]"))
        .containsExactly("2", "0");
    assertThat(s.json("status").text("status")).isEqualTo("ok");
  }
}
