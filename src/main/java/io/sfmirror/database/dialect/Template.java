package io.sfmirror.database.dialect;

/**
 * The statements in {@code ddl-templates} that shared code sends, and the variables that each may
 * use.
 *
 * <p>Templates hold the statements that a DBA may want to override. jOOQ builds the rest.
 */
public enum Template implements TemplateSpec {
  SESSION("idleSeconds"),
  FIND_SESSION(""),
  FIND_WORKING_SESSION("session"),
  END_SESSION("session"),
  LOCK("key number"),
  UNLOCK("key number"),
  FIND_LOCK_HOLDER("key number"),
  FIND_BLOCKERS("schemaName tableName session"),
  LOCK_ROW("table column key"),
  CREATE_SCHEMA("schema"),
  FIND_SCHEMA("schemaName"),
  LIST_TABLES("schemaName"),
  FIND_TABLE("schemaName tableName table"),
  FIND_COLUMNS("schemaName tables tableName table"),
  FIND_INDEX("schemaName tableName indexName"),
  FIND_INDEX_COLUMNS("schemaName tableName"),
  FIND_VIEWS("schemaName tableName columnName"),
  FIND_GRANTS("schemaName tableName"),
  FIND_BLOCKING_INDEXES("schemaName tableName columnName unbounded text"),
  CREATE_TABLE("table key partition comment columns name type text"),
  COMMENT_TABLE("table schemaName tableName comment"),
  COMMENT_COLUMN("table name schemaName tableName columnName comment"),
  CREATE_INDEX("table index columns unbounded"),
  DROP_INDEX("table index schemaIndex"),
  CREATE_VIEW("view table id columns expression name parts alias"),
  DROP_VIEW("view"),
  DROP_TABLE("table"),
  RENAME_TABLE("table newName newTable tableLiteral newTableName"),
  ADD_COLUMN("table name type comment text"),
  ADD_PRIMARY_KEY("table name keyType"),
  ALTER_COLUMN("table name newColumn type comment text fromText boolean temporal"),
  BEFORE_ALTER_COLUMN("table id name type comment text fromText boolean temporal"),
  AFTER_ALTER_COLUMN("table id name type comment text fromText boolean temporal"),
  DROP_COLUMN("table name"),
  ALLOW_NULL("table name newColumn type comment text"),
  CREATE_WORK_TABLE("table id sequence index columns name type text"),
  ANALYZE("table id"),
  REFRESH_STATISTICS("table schemaName tableName columns key emptyKey"),
  KEEP_NEWEST("table id sequence stamp"),
  /** The variables from {@code changes} on are for a database without transactions. */
  MERGE(
      "table work id syncedAt deletedAt skipDeleted few now columns name type text changes fence"
          + " whenRemoved whenFlagged whenUpdated whenColumnsUpdated whenInserted"
          + " updatedColumns isDeleted goneAt"),
  UPDATE_COLUMNS("table work id syncedAt now columns name type text"),
  /**
   * Built from the same text as UPDATE_COLUMNS, but overridden separately: a user's
   * update-columns.sql may set a column that the table of versions lacks.
   */
  UPDATE_VERSIONS("table work id syncedAt now columns name type text"),
  DELETE("table id ids"),
  FLAG_DELETED("table id ids syncedAt deletedAt isDeleted now goneAt"),

  // The rest are for a database without transactions.

  FILL_EMPTY_TABLE("table id changes fence whenInserted syncedAt now columns name"),
  JSON_ROWS("json columns name type"),

  REPLACE_ROWS("table rows which fence columns name"),
  REMOVE_DUPLICATES("table id ids syncedAt columns name");

  private final String variables;

  Template(String variables) {
    this.variables = variables;
  }

  @Override
  public String variableNames() {
    return variables;
  }

  @Override
  public String builtInFile() {
    return (this == UPDATE_VERSIONS ? UPDATE_COLUMNS : this).file();
  }
}
