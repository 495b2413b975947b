package io.sfmirror.salesforce.extract;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a query that is too complicated for Salesforce in groups of fields, joined on Id. */
final class FieldGroupReader {

  private static final long BATCH_CHARACTERS = 16 << 20;

  private final Function<RowSink, SoapReader> readers;
  private final Query query;
  private final RowSink sink;
  private final List<List<FieldDescription>> groups = new ArrayList<>();

  FieldGroupReader(Function<RowSink, SoapReader> readers, Query query, RowSink sink) {
    this.readers = readers;
    this.query = query;
    this.sink = sink;
    groups.add(query.fields().subList(1, query.fields().size()));
  }

  void read(SalesforceFailure complaint) {
    split(0, complaint);
    long rowCharacters = query.fields().stream().mapToLong(field -> field.length() + 24L).sum();
    IdBatcher ids =
        new IdBatcher(
            (int) Math.max(1, Math.min(Extractor.IDS_PER_QUERY, BATCH_CHARACTERS / rowCharacters)),
            this::join);
    readers.apply(values -> ids.add(Ids.require(query.name(), values[0]))).read(query.idsOnly());
    ids.flush();
  }

  /** An edit between two groups mixes versions, but its stamp puts the row in the next window. */
  private void join(List<String> ids) {
    Map<String, @Nullable String[]> rows = new LinkedHashMap<>();
    ids.forEach(id -> rows.put(id, new String[query.fields().size()]));
    int offset = 1;
    int next = 0;
    while (next < groups.size() && !rows.isEmpty()) {
      try {
        fill(rows, groups.get(next), offset);
        offset += groups.get(next++).size();
      } catch (SalesforceFailure e) {
        split(next, e);
      }
    }
    rows.values().forEach(sink::row);
  }

  private void fill(
      Map<String, @Nullable String[]> rows, List<FieldDescription> group, int offset) {
    Set<String> found = new HashSet<>();
    RowSink filler =
        values -> {
          String id = Ids.require(query.name(), values[0]);
          @Nullable String[] row = rows.get(id);
          if (row != null) {
            row[0] = id;
            System.arraycopy(values, 1, row, offset, group.size());
            found.add(id);
          }
        };
    List<FieldDescription> fields =
        Stream.concat(Stream.of(query.fields().get(0)), group.stream()).toList();
    readers.apply(filler).read(query.select(fields).withIds(List.copyOf(rows.keySet())));
    // The others were deleted, or left the filter, in the meantime.
    rows.keySet().retainAll(found);
  }

  private void split(int index, SalesforceFailure complaint) {
    List<FieldDescription> group = groups.get(index);
    if (!complaint.is("QUERY_TOO_COMPLICATED") || group.size() < 2) {
      throw complaint;
    }
    groups.set(index, group.subList(0, group.size() / 2));
    groups.add(index + 1, group.subList(group.size() / 2, group.size()));
  }
}
