package io.sfmirror.files;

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
  FolderOwner withId(String other) {
    return new FolderOwner(table, other, address);
  }

  /** The part of the id that a database shares with its backups and copies. */
  @Nullable String origin() {
    return id == null ? null : id.split("/", -1)[0];
  }
}
