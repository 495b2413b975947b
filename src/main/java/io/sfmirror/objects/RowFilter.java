package io.sfmirror.objects;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.Blocklist;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.rows.RowSink;
import java.util.List;
import java.util.Set;

/**
 * Stands between Salesforce and everything that stores a row. It may change values, and drop rows.
 */
public interface RowFilter {
  /** For a table into which no row is loaded. */
  RowFilter NONE = (fields, blocklist, next) -> next;

  /** Each row has the values of these fields, the Id first. */
  RowSink before(List<FieldDescription> fields, Blocklist blocklist, RowSink next);

  /** The kinds of erasure entry that its blocklist needs. */
  default Set<ErasureEntry.Role> rolesNeeded() {
    return Set.of();
  }
}
