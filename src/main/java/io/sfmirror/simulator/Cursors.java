package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pages of synchronous queries. A cursor fixes the Ids; the values are read page by page. */
class Cursors {
  private static final Duration LIFE = Duration.ofDays(2);

  record Page(Select select, List<Map<String, String>> rows, @Nullable String locator) {}

  private record Cursor(Select select, int offset, Instant opened, String session) {}

  private final SimulatedOrg org;
  private final Map<String, Cursor> open = new HashMap<>();
  private long count;

  Cursors(SimulatedOrg org) {
    this.org = org;
  }

  Page first(Select select, int wanted, String session) {
    open.values().removeIf(this::hasExpired);
    if (!select.aggregates().isEmpty()) {
      throw new Refusal("MALFORMED_QUERY", "The simulated org answers aggregates only over REST");
    }
    if (select.fields().isEmpty()) {
      return new Page(select, List.of(), null);
    }

    return page(new Cursor(select, 0, org.now(), session), wanted);
  }

  /** A locator works once, and only in the session that made it. */
  Page next(String locator, int wanted, String session) {
    Cursor cursor = open.remove(locator);
    if (cursor == null || hasExpired(cursor)) {
      throw new Refusal("INVALID_QUERY_LOCATOR", "invalid query locator");
    }
    if (!cursor.session.equals(session)) {
      throw new Refusal("INVALID_SESSION_ID", "Session expired or invalid");
    }
    return page(cursor, wanted);
  }

  private boolean hasExpired(Cursor cursor) {
    return cursor.opened.plus(LIFE).isBefore(org.now());
  }

  private Page page(Cursor cursor, int wanted) {
    Select select = cursor.select;
    int largest = Math.min(org.pageSize(), largestPage(select, wanted));
    int end =
        Math.min(
            select.rows().size(), cursor.offset + largest - org.random().nextInt(largest / 2 + 1));
    List<Map<String, String>> rows = new ArrayList<>();
    for (Map<String, String> found : select.rows().subList(cursor.offset, end)) {
      Map<String, String> current = select.object().row(requireNonNull(found.get("Id")));
      if (current != null) {
        rows.add(current);
      }
    }
    String locator = null;
    if (end < select.rows().size()) {
      locator = RecordIds.make("01g", count++) + "-" + end;
      open.put(locator, new Cursor(select, end, cursor.opened, cursor.session));
    }
    return new Page(select, select.object().asSent(rows), locator);
  }

  int largestPage(Select select, int wanted) {
    return select.hasType("base64") ? 1 : Math.max(200, Math.min(2000, wanted));
  }
}
