package io.sfmirror.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Scenario;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What the manual promises of sf_account after a sync, in each mode of {@code deletes}. */
final class Promises {
  private final Scenario s;
  private final OrgObject accounts;
  private final String deletes;
  private final Predicate<Map<String, String>> filter;
  private final Set<String> everInTheTable = new HashSet<>();

  Promises(Scenario s, OrgObject accounts, String deletes, Predicate<Map<String, String>> filter) {
    this.s = s;
    this.accounts = accounts;
    this.deletes = deletes;
    this.filter = filter;
  }

  /** After a run that left nothing out. */
  void assertCaughtUp() {
    if (deletes.equals("ignore")) {
      // Rows that were deleted or have left the filter stay as they were last read.
      assertHasChangesSince(Instant.EPOCH);
    } else {
      s.assertMirrored(accounts, filter);
    }
  }

  /** After a run that read from this time on. Older rows may be missing or out of date. */
  void assertHasChangesSince(Instant start) {
    Predicate<Map<String, String>> recent =
        row -> !Instant.parse(row.get("SystemModstamp")).isBefore(start);
    Predicate<Map<String, String>> wanted = filter.and(row -> row.get("IsDeleted").equals("false"));
    // Unless deletes are ignored, a recent row that is not wanted must be gone or flagged.
    String ids =
        accounts.rows().stream()
            .filter(deletes.equals("ignore") ? recent.and(wanted) : recent)
            .map(row -> row.get("Id"))
            .collect(joining("', '", "('", "')"));
    String unflagged = deletes.equals("flag") ? " AND [_deleted_at] IS NULL" : "";
    s.db.assertEqual(
        "sf_account", accounts, recent.and(wanted), "WHERE [id] IN " + ids + unflagged);
  }

  /** After any run, whether it succeeded or not. */
  void assertDeletesFollowTheMode() {
    if (!deletes.equals("remove")) {
      List<String> ids = s.db.ids("sf_account");
      assertThat(everInTheTable).as("no row ever leaves").allMatch(ids::contains);
      everInTheTable.addAll(ids);
    }
    String wronglyMarked =
        deletes.equals("flag")
            ? "[isdeleted] <> CASE WHEN [_deleted_at] IS NULL THEN FALSE ELSE TRUE END"
            : "[isdeleted] = TRUE";
    assertThat(s.db.column("SELECT [id] FROM {sf_account} WHERE " + wronglyMarked)).isEmpty();
  }
}
