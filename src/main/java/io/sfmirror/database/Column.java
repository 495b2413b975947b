package io.sfmirror.database;

import org.jspecify.annotations.Nullable;

/**
 * A column that exists or is about to.
 *
 * @param declaration its type in SQL, where that is not the dialect's own for the storage
 */
record Column(
    String name, Storage storage, String comment, boolean nullable, @Nullable String declaration) {
  static final String ID = "Id";
  static final String SYNCED_AT = "_synced_at";
  static final String DELETED_AT = "_deleted_at";
  static final String EXACT = "_exact";
  static final String SEQUENCE = "_seq";

  Column(String name, Storage storage, String comment) {
    this(name, storage, comment, true, null);
  }

  boolean is(String other) {
    return name.equalsIgnoreCase(other);
  }

  /** Whether sfmirror fills it, rather than a field or the user. */
  boolean isOwn() {
    return is(SYNCED_AT) || is(DELETED_AT) || is(EXACT) || is(SEQUENCE);
  }

  Column with(Storage other) {
    return new Column(name, other, comment);
  }
}
