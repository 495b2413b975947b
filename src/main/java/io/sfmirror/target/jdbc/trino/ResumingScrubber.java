package io.sfmirror.target.jdbc.trino;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.secret.HashKey;
import io.sfmirror.target.jdbc.JdbcLockedTable;
import io.sfmirror.target.jdbc.JdbcScrubber;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a column where the hashes and the checkpoint cannot commit together. A note says that
 * hashing is under way. If it is there at the start, a run has died, and may have left hashes.
 */
final class ResumingScrubber extends JdbcScrubber {
  private final OwnedTables owned;
  private final String table;

  ResumingScrubber(JdbcLockedTable table) {
    super(table);
    this.owned = new OwnedTables(table.connection());
    this.table = table.spec().name();
  }

  @Override
  public void hash(
      String field,
      Function<String, @Nullable String> hash,
      Function<String, @Nullable String> hashInVersions,
      Supplier<Checkpoint> afterwards) {
    String note = noteFor(field);
    if (owned.tablesOf(table, OwnedTables.Role.HASHING).contains(note)) {
      super.hash(field, keepingHashes(hash), keepingHashes(hashInVersions), afterwards);
    } else {
      owned.add(note, OwnedTables.Role.HASHING, table);
      super.hash(field, hash, hashInVersions, afterwards);
    }
    owned.remove(note);
  }

  /** A kill just after the checkpoint leaves the note, which must not outlast the hashes. */
  @Override
  public void clear(List<String> fields, Checkpoint afterwards) {
    super.clear(fields, afterwards);
    List<String> notes = owned.tablesOf(table, OwnedTables.Role.HASHING);
    fields.stream().map(this::noteFor).filter(notes::contains).forEach(owned::remove);
  }

  private String noteFor(String field) {
    return "hashing " + Hashes.hex(table + "." + field);
  }

  /** The function still sees every value, as it decides whether the column is read again. */
  private static Function<String, @Nullable String> keepingHashes(
      Function<String, @Nullable String> hash) {
    return value -> {
      String hashed = hash.apply(value);
      return HashKey.looksLikeHash(value) ? value : hashed;
    };
  }
}
