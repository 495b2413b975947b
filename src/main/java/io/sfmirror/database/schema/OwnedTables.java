package io.sfmirror.database.schema;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.schema.StateTable.Name;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jooq.Condition;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * The list of tables that sfmirror has created, which are the only ones that it may drop.
 *
 * <p>An entry outlives a table that a user drops, and another tool may then take the name. So a
 * table must also look like one of ours.
 */
public final class OwnedTables {

  /** A row of sfmirror_tables: an owned table, or one of the {@link TableNotes}. */
  public record Entry(
      @PrimaryKey String tableName,
      @Name String role,
      @Name String targetTable,
      @Nullable String statement) {}

  public static final StateTable<Entry> TABLE = new StateTable<>("sfmirror_tables", Entry.class);
  static final Field<String> ROLE = TABLE.text("role");
  static final Field<String> TARGET = TABLE.text("target_table");

  /** What a table is for. The names are stored. */
  public enum Role {
    TARGET,
    VIEW,
    WORK,
    /** The list of absent rows, a work table that is kept between runs. */
    ABSENT,
    /** The same, for withheld rows. */
    WITHHELD
  }

  private final SqlConnection connection;
  private final Catalog catalog;
  private final StateRows<Entry> list;

  public OwnedTables(SqlConnection connection) {
    this(new Catalog(connection));
  }

  OwnedTables(Catalog catalog) {
    this.connection = catalog.connection;
    this.catalog = catalog;
    this.list = TABLE.on(connection);
  }

  /** The entries of these targets, and the notes about them. */
  public static Condition about(List<String> targets) {
    return TARGET.in(targets);
  }

  /** False in a dry run against a new schema. */
  public boolean exists() {
    return catalog.exists(TABLE.name());
  }

  public boolean isListed(String name, Role role) {
    return exists() && list.distinct(ROLE, TABLE_NAME.eq(name)).contains(role.name());
  }

  /** A copy that a user made with CREATE TABLE AS has our columns too, but no key. */
  boolean mayDrop(Layout layout, Part part) {
    return isListed(part.name(), Role.TARGET)
        && layout.main().hasOwnColumns()
        && part.find(Column.SYNCED_AT) != null
        && catalog.hasKey(part);
  }

  public void requireFreeForWork(String name) {
    if (catalog.exists(name) && !(isListed(name, Role.WORK) && looksLikeWorkTable(name))) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The work table "
              + name
              + " would collide with a table of that name, which sfmirror will not drop.",
          "Choose another target.workPrefix.");
    }
  }

  public boolean looksLikeWorkTable(String name) {
    return catalog.exists(name) && catalog.part(name).find(Column.SEQUENCE) != null;
  }

  public List<String> tablesOf(String target, Role role) {
    return list.distinct(TABLE_NAME, TARGET.eq(target), ROLE.eq(role.name())).stream()
        .sorted()
        .toList();
  }

  /** Those of the targets whose last run left work tables, or work on indexes. */
  public List<String> withPendingWork(Collection<String> targets) {
    return list.distinct(
        TARGET,
        TARGET.in(targets),
        ROLE.in(Role.WORK.name(), OwnIndexes.USERS_INDEX.role(), OwnIndexes.PENDING.role()));
  }

  public void add(String name, Role role, String target) {
    list.put(new Entry(name, role.name(), target, null));
  }

  /**
   * Takes the tables off the list, and drops those that pass the test. One that someone holds, as a
   * backup does, stays for a later run. Returns whether all are gone.
   */
  public boolean drop(List<String> tables, Predicate<String> isOurs) {
    boolean allGone = true;
    for (String table : tables) {
      try {
        if (isOurs.test(table)) {
          connection.execute(new Ddl(connection.sql()).dropTable(table));
        }
        remove(table);
      } catch (DatabaseFailure e) {
        if (e.kind() != DatabaseFailure.Kind.CONFLICT) {
          throw e;
        }
        allGone = false;
      }
    }
    return allGone;
  }

  public void remove(String name) {
    list.delete(TABLE_NAME.eq(name));
  }
}
