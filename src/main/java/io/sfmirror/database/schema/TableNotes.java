package io.sfmirror.database.schema;

import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.text.Hashes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One kind of note about a table, such as work that is pending on it. Notes share sfmirror_tables
 * with the {@link OwnedTables}.
 *
 * @param role the stored name of the kind
 * @param prefix begins each note's key, which no table's name can equal
 */
public record TableNotes(String role, String prefix) {
  /** The table's notes of this kind. */
  public List<OwnedTables.Entry> of(String table, SqlConnection connection) {
    return OwnedTables.TABLE
        .on(connection)
        .read(OwnedTables.TARGET.eq(table), OwnedTables.ROLE.eq(role));
  }

  /** The key of the note about this subject. */
  public String keyOf(String subject) {
    return prefix + " " + Hashes.hex(subject);
  }

  /** In place of any note about the same subject. */
  public void put(String table, String subject, @Nullable String text, SqlConnection connection) {
    OwnedTables.TABLE.on(connection).put(new OwnedTables.Entry(keyOf(subject), role, table, text));
  }

  public void remove(String subject, SqlConnection connection) {
    new OwnedTables(connection).remove(keyOf(subject));
  }
}
