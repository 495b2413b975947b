package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two runs of one table, of which the second starts and ends while the first is under way. */
class OverlappingRunsTest extends ContractTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCountTakenBeforeTheOtherRunDoesNotDeleteItsRows(boolean hasStamps) {
    OrgObject accounts =
        hasStamps
            ? s.accounts()
            : s.org.define(Describes.bare("Account", "001", "Id:id", "Name:string:9"));
    s.load();
    s.on(
        first("composite"),
        (request, normal) -> {
          Response noRows = normal.get();
          s.insert(accounts, 3);
          s.sync().changes(inserted(3));
          return noRows;
        });

    s.sync("--full").changesNothing();
    assertThat(s.db.count("{sf_account}")).isEqualTo(3);
  }

  @Test
  void statusShowsTheRunThatEndedLastAndNotTheOneThatItPostponed() {
    s.insert(s.accounts(), 1);
    s.init();
    s.before(first("queryAll"), () -> s.json("sync").exits(Exit.POSTPONED));

    s.sync();
    assertThat(s.db.column("SELECT [status] FROM {sfmirror_runs} ORDER BY [started_at]"))
        .containsExactly("ok", "postponed");
    assertThat(s.json("status").text("status")).isEqualTo("ok");
  }

  @Test
  void anObjectsFailureIsDatedWhenItHappenedAndNotWhenItsRunEnded() {
    s.insert(s.accounts(), 2);
    s.insert(s.org.define(Describes.object("Contact", "003", "Name:string:9")), 1);
    s.top.putAll(Map.of("objects", "[Account, Contact]", "parallelism", "1", "retries", "0"));
    s.init();
    AtomicInteger queries = new AtomicInteger();
    s.tamper(
        (request, normal) -> {
          int query = request.operation().equals("queryAll") ? queries.incrementAndGet() : 0;
          if (query == 2) {
            s.sync("--objects", "Account").changes(inserted(2));
          }
          return query == 1
              ? new Refusal("SERVER_UNAVAILABLE", "Down").replyTo(request)
              : normal.get();
        });

    assertThat(s.json("sync").json().findValuesAsText("status")).containsExactly("failed", "ok");
    assertThat(s.json("status").object("Account").path("status").asText()).isEqualTo("ok");
  }
}
