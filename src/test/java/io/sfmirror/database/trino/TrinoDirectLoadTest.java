package io.sfmirror.database.trino;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.firstRow;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A large first load commits by one INSERT after another, and resumes after any of them. */
class TrinoDirectLoadTest extends TrinoScenarioTest {
  private static final int ROWS = 24;

  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Count__c:int");
    ids = s.insert(accounts, ROWS);
    s.org.limitPages(4);
    s.defaults.putAll(Map.of("largeExtract", "2", "reconcile", "off"));
    s.target.putAll(Map.of("staging", "staging", "lease", "1h"));
    s.overrideDialect("commit.rows=7");
    s.passHours(1);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*_INSERT_OF_A_LOAD")
  void aKilledLoadReadsOnlyTheRest(PausePoint point) throws IOException {
    s.defaults.put("history", "true");
    killAt(point, "sync", "--create-missing");
    assertThat(s.sent("bulk.create")).hasSize(2);
    long kept = s.db.count("{sf_account}");
    assertThat(kept).isBetween(7L, ROWS - 1L);
    s.passHours(1);

    s.sync().reads(ROWS - kept).changes(inserted(ROWS - kept));

    assertThat(s.sent("bulk.create")).isEmpty();
    assertThat(s.simulator.jobStates()).isEmpty();
    s.assertMirrored(accounts);
    assertThat(new VersionsOf(s, "sf_account").count()).isEqualTo(ROWS);
    assertThat(stagedFiles()).isEmpty();
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  /** The rows of the first page come again in the same commit, or in the last. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anIdThatComesTwiceIsNeverInsertedTwice(boolean inSameCommit) {
    s.salesforce.put("connections", "1");
    s.target.remove("staging");
    AtomicReference<String> row = new AtomicReference<>();
    s.on(
        every("bulk.results").and(page -> s.sent("bulk.create").size() == 1),
        (request, normal) -> {
          EditableResponse page = normal.get();
          row.compareAndSet(null, page.text().lines().toList().get(1));
          boolean repeats =
              inSameCommit
                  ? firstRow(request) == 0
                  : page.headers().get("Sforce-Locator").equals("null");
          return repeats ? page.edited(csv -> csv.replaceFirst(".*\n$", row.get() + "\n")) : page;
        });

    s.sync("--create-missing");

    assertThat(s.db.count("{sf_account}")).isEqualTo(ROWS);
    s.assertMirrored(accounts);
  }

  @Test
  void aColumnIsWidenedMidwayAndDeletedRowsAreFlagged() {
    s.defaults.put("deletes", "flag");
    accounts.update(ids.get(5), Map.of("Count__c", "2.5"));
    accounts.delete(ids.get(6));

    s.load().reads(ROWS);

    s.assertMirrored(accounts);
    assertThat(s.db.column("SELECT [id] FROM {sf_account} WHERE [_deleted_at] IS NOT NULL"))
        .containsExactly(ids.get(6));
  }

  @Test
  void anObjectWithChangesTakesAtMostTwentyStatements() {
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.passHours(1);

    List<String> all = s.sync("--verbose").changes(updated(1)).statements();

    // From taking its lease up to the look for erasures, with which every run ends.
    assertThat(
            all.stream()
                .dropWhile(sql -> !sql.matches("update \\S*sfmirror_leases.*"))
                .takeWhile(sql -> !sql.endsWith("'sfmirror_erasures'")))
        .hasSizeBetween(10, 20);
  }
}
