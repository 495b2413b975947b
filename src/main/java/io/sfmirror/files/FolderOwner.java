package io.sfmirror.files;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.LockedTable;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.TableNotes;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.text.Hashes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that uses, or wants to use, a folder of files. Two databases can have tables of the same
 * name, so the name alone does not tell.
 *
 * @param table with its schema
 * @param id a random one that the database keeps, so that it goes along when the database is moved,
 *     copied or restored; null until it has one. It gets a new ending, after a slash, at each new
 *     address.
 * @param address a hash of the database's address
 */
public record FolderOwner(String table, @Nullable String id, String address) {
  private static final TableNotes IDS = new TableNotes("FILES OWNER", "files");

  /** What a folder of files knows this table by. */
  static FolderOwner of(RowsTable table) {
    SqlConnection connection = table.connection();
    String name = table.spec().name();
    // What follows the address may hold a password.
    String address =
        connection.call(() -> connection.jdbc().getMetaData().getURL()).split("[?;]", 2)[0];
    List<OwnedTables.Entry> saved =
        new OwnedTables(connection).exists() ? IDS.of(name, connection) : List.of();
    return new FolderOwner(
        connection.sql().schema() + "." + name,
        saved.isEmpty() ? null : saved.get(0).statement(),
        Hashes.hex(address));
  }

  void saveId(LockedTable locked) {
    IDS.put(locked.spec().name(), locked.spec().name(), requireNonNull(id), locked.connection());
  }

  FolderOwner withId(String other) {
    return new FolderOwner(table, other, address);
  }

  /** The part of the id that a database shares with its backups and copies. */
  @Nullable String origin() {
    return id == null ? null : id.split("/", -1)[0];
  }
}
