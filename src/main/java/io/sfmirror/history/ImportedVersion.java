package io.sfmirror.history;

import io.sfmirror.history.Versions.End;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A version that another tool has kept, as it fits in front of sfmirror's own. */
record ImportedVersion(Instant from, Instant to, End reason, List<@Nullable String> values) {
  /**
   * Makes versions of one record's rows. They never overlap, and none reaches past {@code limit}.
   *
   * @param limit where the record's first stored version begins; or without one, the time by which
   *     it was gone
   * @param isFollowed whether there is such a version
   */
  static List<ImportedVersion> of(List<OtherHistory.Row> rows, Instant limit, boolean isFollowed) {
    List<OtherHistory.Row> inOrder =
        rows.stream()
            .map(row -> withoutMarkIfEnded(row, rows))
            .filter(row -> row.from().isBefore(limit))
            .sorted(
                Comparator.comparing(OtherHistory.Row::from)
                    .thenComparing(OtherHistory.Row::isDeleted))
            .toList();
    List<ImportedVersion> versions = new ArrayList<>();
    for (int i = 0; i < inOrder.size(); i++) {
      OtherHistory.Row row = inOrder.get(i);
      OtherHistory.Row next = i + 1 < inOrder.size() ? inOrder.get(i + 1) : null;
      Instant nextStart = next == null ? limit : next.from();
      Instant to = row.to() == null || row.to().isAfter(nextStart) ? nextStart : row.to();
      boolean goesOn = to.equals(nextStart) && (next == null ? isFollowed : !next.isDeleted());
      // A row of a deleted record only ends the version before it. A repeated row has no length.
      if (!row.isDeleted() && to.isAfter(row.from())) {
        versions.add(
            new ImportedVersion(row.from(), to, goesOn ? End.CHANGED : End.DELETED, row.values()));
      }
    }
    return versions;
  }

  /** A tool may both end a record's last version and mark it as deleted. It was live until then. */
  private static OtherHistory.Row withoutMarkIfEnded(
      OtherHistory.Row row, List<OtherHistory.Row> all) {
    boolean wasLive =
        row.isDeleted()
            && row.to() != null
            && all.stream().noneMatch(other -> other.from().isAfter(row.from()));
    return wasLive ? new OtherHistory.Row(row.from(), row.to(), false, row.values()) : row;
  }
}
