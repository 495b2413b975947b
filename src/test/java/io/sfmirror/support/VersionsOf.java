package io.sfmirror.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.rows.Batches;
import java.time.Instant;
import java.util.List;

/** A user's view of one table's history. */
public record VersionsOf(Scenario s, String table) {
  /** Times are in UTC. {@code to} and {@code reason} are null for the current version. */
  public record Version(String id, String value, Instant from, Instant to, String reason) {
    public boolean covers(Instant time) {
      return !from.isAfter(time) && (to == null || to.isAfter(time));
    }
  }

  public long count() {
    return s.db.count("{" + table + "_versions}");
  }

  /** Each with its value of the column, in order of Id and time. */
  public List<Version> all(String column) {
    return s
        .db
        .rows(
            "SELECT [id], [%s], %s, %s, [_end_reason] FROM {%s_versions} v ORDER BY v.[id], v.[_valid_from]"
                .formatted(column, s.db.asText("[_valid_from]"), s.db.asText("[_valid_to]"), table))
        .stream()
        .map(
            row ->
                new Version(row.get(0), row.get(1), time(row.get(2)), time(row.get(3)), row.get(4)))
        .toList();
  }

  public List<Version> of(String id, String column) {
    return all(column).stream().filter(version -> version.id().equals(id)).toList();
  }

  public List<String> values(String id, String column) {
    return of(id, column).stream().map(Version::value).toList();
  }

  public static Instant time(String text) {
    return text == null
        ? null
        : Instant.parse(text.replaceFirst("\\+00| UTC", "").replace(' ', 'T') + "Z");
  }

  /**
   * No two versions of a row overlap, only a delete leaves a gap, and the current ones equal the
   * live rows.
   */
  public void assertSound() {
    List<Version> all = all("id");
    for (int i = 0; i < all.size(); i++) {
      Version version = all.get(i);
      Version next =
          i + 1 < all.size() && all.get(i + 1).id().equals(version.id()) ? all.get(i + 1) : null;
      assertThat(version.reason() == null)
          .as("%s is current", version)
          .isEqualTo(version.to() == null);
      if (version.to() != null) {
        assertThat(version.to()).as("end of %s", version).isAfter(version.from());
      }
      if ("changed".equals(version.reason())) {
        assertThat(next == null ? null : next.from())
            .as("what follows %s", version)
            .isEqualTo(version.to());
      } else if (next != null) {
        assertThat(version.to()).as("end of %s", version).isBeforeOrEqualTo(next.from());
      }
    }
    List<String> columns = s.db.columns(table);
    String live = columns.contains("_deleted_at") ? "WHERE [_deleted_at] IS NULL" : "";
    // A query may select only so many.
    for (List<String> some :
        Batches.of(columns.stream().filter(column -> !column.equals("_synced_at")).toList(), 700)) {
      String select = some.stream().collect(joining("], [", "SELECT [", "] FROM "));
      assertThat(
              s.db.rows(
                  select + "{" + table + "_versions} WHERE [_valid_to] IS NULL ORDER BY [id]"))
          .as("current versions")
          .isEqualTo(s.db.rows(select + "{" + table + "} " + live + " ORDER BY [id]"));
    }
  }
}
