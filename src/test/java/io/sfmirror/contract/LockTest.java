package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Result;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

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
    s.before("queryAll", 1, () -> second.set(s.json("sync")));
    s.sync("--objects", "Account").changes(inserted(2));

    second.get().exits(7);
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
    s.org.limitPages(2);
    AtomicReference<Result> other = new AtomicReference<>();
    s.before(
        "queryMore",
        1,
        () -> {
          s.target.put("tablePrefix", "other_");
          other.set(s.json("sync", "--create-missing"));
        });
    s.sync("--create-missing").changes(inserted(4));
    other.get().exits(0).changes(inserted(4));
    s.assertMirrored(accounts);
  }

  @Test
  void readersSeeTheTableBeforeOrAfterAMergeAndNeverInBetween() throws Exception {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 600);
    s.load();
    ids.subList(0, 200).forEach(accounts::hardDelete);
    ids.subList(200, 600).forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    s.insert(accounts, 50);
    Set<String> seen = new HashSet<>();
    try (Connection reader = s.db.connect();
        Statement statement = reader.createStatement()) {
      CompletableFuture<Result> sync = CompletableFuture.supplyAsync(s::sync);
      for (boolean last = false; !last; ) {
        last = sync.isDone();
        try (ResultSet row =
            statement.executeQuery(
                s.db.expand(
                    "SELECT COUNT(*), COUNT(CASE WHEN [name] = 'Edited' THEN 1 END) FROM"
                        + " {sf_account}"))) {
          row.next();
          seen.add(row.getLong(1) + " rows, " + row.getLong(2) + " edited");
        }
      }
      sync.get().changes(inserted(50), updated(400), deleted(200));
    }
    assertThat(seen)
        .contains("450 rows, 400 edited")
        .isSubsetOf("600 rows, 0 edited", "450 rows, 400 edited");
  }
}
