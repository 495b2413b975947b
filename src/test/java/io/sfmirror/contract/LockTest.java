package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.PausePoint.ROWS_IN_THE_WORK_TABLE;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DependsOnSql
class LockTest extends ContractTest {
  @Test
  void anOverlappingRunIsPostponedForThatObjectAlone() {
    OrgObject accounts = s.accounts();
    OrgObject contacts = s.org.define(Describes.object("Contact", "003", "Name:string:20"));
    s.top.put("objects", "[Account, Contact]");
    s.init();
    s.insert(accounts, 2);
    s.insert(contacts, 2);
    AtomicReference<Result> second = new AtomicReference<>();
    s.before(first("queryAll"), () -> second.set(s.json("sync")));
    s.sync("--objects", "Account").changes(inserted(2));

    second.get().exits(Exit.POSTPONED);
    assertThat(second.get().object("Account").path("status").asText()).isEqualTo("postponed");
    assertThat(second.get().object("Contact").path("inserted").asLong()).isEqualTo(2);
    s.sync();
    s.assertMirrored(accounts);
    s.assertMirrored(contacts);
  }

  @Test
  void twoConfigsWithOneWorkPrefixRunAtOnce() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 4);
    AtomicReference<Result> other = new AtomicReference<>();
    s.whenAt(
        ROWS_IN_THE_WORK_TABLE,
        () -> {
          s.target.put("tablePrefix", "other_");
          other.set(s.json("sync", "--create-missing"));
        });
    s.sync("--create-missing", "--verbose").changes(inserted(4));
    other.get().exits(Exit.OK).changes(inserted(4));
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({
    "BETWEEN_DELETE_AND_MERGE, 'Row 0, Row 1, Row 2'",
    "BEFORE_THE_COMMIT, 'Row 0, Row 1, Row 2'",
    "AFTER_THE_COMMIT, 'Edited, Row 2, New'"
  })
  void readersSeeTheTableBeforeOrAfterAMergeAndNeverInBetween(PausePoint point, String names) {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.load();
    accounts.hardDelete(ids.get(0));
    accounts.update(ids.get(1), Map.of("Name", "Edited"));
    accounts.insert(Map.of("Name", "New"));
    s.whenAt(
        point,
        () ->
            assertThat(s.db.column("SELECT [name] FROM {sf_account}"))
                .containsExactlyInAnyOrder(names.split(", ")));
    s.sync("--verbose").changes(inserted(1), updated(1), deleted(1));
  }
}
