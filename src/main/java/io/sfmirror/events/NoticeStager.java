package io.sfmirror.events;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.config.Times;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Deletes;
import io.sfmirror.database.merge.ChangeSet.Reason;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.events.pubsub.ChangeNotice;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.soql.Query;
import io.sfmirror.sync.Source;
import io.sfmirror.sync.WholeRows;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records that notices name into a stage, and makes the change set. What Salesforce
 * returns decides, so it does not matter if events repeat or arrive out of order.
 */
final class NoticeStager {
  // A row is stamped when it is saved, and its transaction may commit in the next second.
  private static final Duration STAMP_BEFORE_COMMIT = Duration.ofSeconds(1);

  private final ReplicatedObject object;
  private final ObjectTable table;
  private final Source source;
  private final WholeRows whole;
  private final Map<String, ChangeNotice> notices;
  // The records that Salesforce has, inside 'where' or not, and those of them that have the change.
  private final Set<String> found = new HashSet<>();
  private final Set<String> upToDate = new TreeSet<>();
  // Those that an event calls deleted, and that are not in the recycle bin either.
  private final Set<String> gone = new TreeSet<>();

  /** There is one notice for each Id. */
  NoticeStager(
      ReplicatedObject object,
      ObjectTable table,
      Stage stage,
      Source source,
      List<ChangeNotice> notices) {
    this.object = object;
    this.table = table;
    this.source = source;
    this.whole = new WholeRows(object, stage, source);
    this.notices = notices.stream().collect(toMap(ChangeNotice::id, notice -> notice));
  }

  /** {@code now} is by Salesforce's clock. */
  ChangeSet stage(Instant now) {
    // After a short read, a row that has not come may still be there.
    boolean isComplete = source.deliversAll(this::read);
    if (isComplete) {
      // Events ignore sharing. Without a delete, a record that is not found may only be hidden.
      notices.values().stream()
          .filter(notice -> notice.isDelete() && !found.contains(notice.id()))
          .forEach(notice -> gone.add(notice.id()));
    }
    return new ChangeSet(
        whole.staged(),
        null,
        isComplete && object.settings().deletes().appliesDeletes() ? deletes() : List.of(),
        now,
        /* retriedRejects= */ false);
  }

  private void read() {
    List<String> ids = notices.keySet().stream().sorted().toList();
    if (object.settings().where() == null) {
      whole.staged().load(sink -> readAndCompareStamps(object.fields(), ids, sink));
      return;
    }
    // The Ids come first, as in a run. Of the records that exist, those that the second query does
    // not return are outside the filter.
    readAndCompareStamps(object.idAndStamps(), ids, values -> {});
    whole.read(ids.stream().filter(found::contains).toList());
  }

  private void readAndCompareStamps(List<FieldDescription> fields, List<String> ids, RowSink sink) {
    Query query = object.since(Query.of(object.describe(), fields), object.startDate());
    FieldDescription editStamp = object.changeFields().editStamp();
    int stampAt = editStamp == null ? -1 : fields.indexOf(editStamp);
    source.lookUp(
        query,
        ids,
        values -> {
          String id = Ids.require(object.name(), values[0]);
          found.add(id);
          ChangeNotice notice = notices.get(id);
          if (notice != null && hasChange(stampAt < 0 ? null : values[stampAt], notice)) {
            upToDate.add(id);
          }
          sink.row(values);
        });
  }

  /** A row without a readable stamp counts as having it, as asking again would tell no more. */
  private static boolean hasChange(@Nullable String stamp, ChangeNotice notice) {
    try {
      return stamp == null
          || !Times.instant(stamp).plus(STAMP_BEFORE_COMMIT).isBefore(notice.committedAt());
    } catch (IllegalArgumentException e) {
      return true;
    }
  }

  private List<Deletes> deletes() {
    Instant seenAt = Instant.now();
    Set<String> mayBeFiltered = object.settings().where() == null ? Set.of() : upToDate;
    return List.of(
        new Deletes(Reason.KNOWN_DELETED, inTable(gone), seenAt),
        new Deletes(Reason.LEFT_FILTER, whole.lacking(inTable(mayBeFiltered)), seenAt));
  }

  private IdSet inTable(Set<String> ids) {
    return table.liveRows().among(List.copyOf(ids));
  }

  /** After {@link #stage}: the records that were missing, or older than their events. */
  Set<String> notShown() {
    Set<String> ids = new HashSet<>(notices.keySet());
    ids.removeAll(upToDate);
    ids.removeAll(gone);
    return ids;
  }
}
