package io.sfmirror.database.dialect;

import org.jspecify.annotations.Nullable;

/**
 * A column that exists or is about to.
 *
 * @param declaration its full type in SQL, with any collation. Null means the dialect's usual one.
 */
public record Column(
    String name, ColumnType type, String comment, boolean nullable, @Nullable String declaration) {
  public static final String ID = "Id";
  public static final String SYNCED_AT = "_synced_at";
  public static final String DELETED_AT = "_deleted_at";
  public static final String EXACT = "_exact";
  public static final String SEQUENCE = "_seq";

  /** The key of a table that has several copies of a row, as a table of versions does. */
  public static final String VERSION_ID = "_version_id";

  public Column(String name, ColumnType type, String comment) {
    this(name, type, comment, true, null);
  }

  public boolean is(String other) {
    return name.equalsIgnoreCase(other);
  }

  /** Whether sfmirror fills it, rather than a field or the user. */
  public boolean isOwn() {
    return is(SYNCED_AT) || is(DELETED_AT) || is(EXACT) || is(SEQUENCE);
  }

  /** Whether rows are joined on it, so that a copy of it needs the same collation. */
  public static boolean isKey(String name) {
    return name.equalsIgnoreCase(ID) || name.equalsIgnoreCase(VERSION_ID);
  }

  public Column declaredAs(String sqlType) {
    return new Column(name, type, comment, nullable, sqlType);
  }

  public Column with(ColumnType other) {
    return new Column(name, other, comment);
  }
}
