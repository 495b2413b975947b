package io.sfmirror.files;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table that a folder of files belongs to. Two databases can have tables of the same name, so
 * the name alone does not tell.
 *
 * @param table with its schema
 * @param id a random one that the database keeps, so that it goes along when the database is moved
 *     or restored; null in the notes of earlier releases
 * @param address a hash of the database's address
 */
public record FolderOwner(String table, @Nullable String id, String address) {
  static FolderOwner parse(String note) {
    List<String> lines = note.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    return lines.size() < 3
        ? new FolderOwner(String.join("", lines), null, "")
        : new FolderOwner(lines.get(0), lines.get(1), lines.get(2));
  }

  String asNote() {
    return String.join("\n", table, requireNonNull(id), address) + "\n";
  }

  public FolderOwner withId(String other) {
    return new FolderOwner(table, other, address);
  }

  /**
   * Whether the other table may use this owner's folder. A note without an id goes to the first
   * that comes. A backup from before its database got an id has none, and is known by its address.
   *
   * @param hasStoredFiles whether the other's checkpoint says that it has files there
   */
  public boolean admits(FolderOwner other, boolean hasStoredFiles) {
    return table.equals(other.table)
        && (id == null
            || id.equals(other.id)
            || (other.id == null && hasStoredFiles && address.equals(other.address)));
  }
}
