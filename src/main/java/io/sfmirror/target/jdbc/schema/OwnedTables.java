package io.sfmirror.target.jdbc.schema;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.text.Hashes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Record2;
import org.jooq.impl.DSL;

/**
 * The list of tables that sfmirror has created, which are the only ones that it may drop.
 *
 * <p>An entry outlives a table that a user drops, and another tool may then take the name. So a
 * table must also look like one of ours.
 */
public final class OwnedTables {
  private static final String NAME = "sfmirror_tables";
  private static final Field<String> ROLE = StateTable.text("role");
  private static final Field<String> TARGET = StateTable.text("target_table");
  private static final Field<String> STATEMENT = StateTable.text("statement");

  /** What an entry is. */
  public enum Role {
    TARGET("TARGET"),
    VIEW("VIEW"),
    WORK("WORK"),
    /** The list of absent rows, a work table that is kept between runs. */
    ABSENT("ABSENT"),
    /** The same, for withheld rows. */
    WITHHELD("WITHHELD"),
    /** Not a table, but the id by which a folder of files knows its table. */
    FILES_OWNER("FILES OWNER"),
    /** Not a table, but a statement that still has to run. */
    DEFERRED("OWED"),
    /** Not a table, but a note that a direct load has dropped sfmirror's own indexes. */
    INDEXES_OWED("INDEXES OWED"),
    /** Not a table, but a note that a column is being hashed without a transaction. */
    HASHING("HASHING");

    private final String stored;

    Role(String stored) {
      this.stored = stored;
    }
  }

  private final SqlConnection connection;
  private final Catalog catalog;
  private final StateTable list;

  public OwnedTables(SqlConnection connection) {
    this(connection, new Catalog(connection));
  }

  OwnedTables(SqlConnection connection, Catalog catalog) {
    this.connection = connection;
    this.catalog = catalog;
    this.list = new StateTable(connection, NAME);
  }

  public void createIfMissing() {
    list.createIfMissing(
        1,
        List.of(
            list.nameColumn(TABLE_NAME),
            list.column(FORMAT_VERSION, ValueKind.INTEGER),
            list.nameColumn(ROLE),
            list.nameColumn(TARGET),
            list.column(STATEMENT, ValueKind.TEXT)));
  }

  /** False in a dry run against a new schema. */
  boolean exists() {
    return catalog.exists(NAME);
  }

  boolean isListed(String name, Role role) {
    return exists()
        && connection.fetch(DSL.select(ROLE).from(list.table()).where(TABLE_NAME.eq(name))).stream()
            .anyMatch(row -> role.stored.equals(row.value1()));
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
    return connection
        .fetch(
            DSL.select(TABLE_NAME)
                .from(list.table())
                .where(TARGET.eq(target), ROLE.eq(role.stored)))
        .stream()
        .map(Record1::value1)
        .sorted()
        .toList();
  }

  /**
   * Those of the targets whose last run left work tables, statements to run or indexes to build.
   */
  public List<String> withLeftovers(Collection<String> targets) {
    return connection
        .fetch(
            DSL.selectDistinct(TARGET)
                .from(list.table())
                .where(
                    TARGET.in(targets),
                    ROLE.in(Role.WORK.stored, Role.DEFERRED.stored, Role.INDEXES_OWED.stored)))
        .stream()
        .map(Record1::value1)
        .toList();
  }

  public void add(String name, Role role, String target) {
    list.put(Map.of(TABLE_NAME, name), Map.of(ROLE, role.stored, TARGET, target));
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

  /** Empty until one is saved. */
  Optional<String> filesOwnerId(String target) {
    return !exists()
        ? Optional.empty()
        : connection
            .fetch(
                DSL.select(STATEMENT)
                    .from(list.table())
                    .where(TARGET.eq(target), ROLE.eq(Role.FILES_OWNER.stored)))
            .stream()
            .map(Record1::value1)
            .findFirst();
  }

  public void saveFilesOwnerId(String target, String id) {
    list.put(
        Map.of(TABLE_NAME, "files " + Hashes.hex(target)),
        Map.of(ROLE, Role.FILES_OWNER.stored, TARGET, target, STATEMENT, id));
  }

  void noteIndexesOwed(String target) {
    add(indexNote(target), Role.INDEXES_OWED, target);
  }

  boolean areIndexesOwed(String target) {
    return !tablesOf(target, Role.INDEXES_OWED).isEmpty();
  }

  void noteIndexesBuilt(String target) {
    remove(indexNote(target));
  }

  private static String indexNote(String target) {
    return "indexes " + Hashes.hex(target);
  }

  /**
   * Keeps the statement that puts back a user's index, so that the next run sends it if this one
   * dies first.
   */
  void defer(String target, String createIndex) {
    list.put(
        Map.of(TABLE_NAME, "owed " + Hashes.hex(createIndex)),
        Map.of(ROLE, Role.DEFERRED.stored, TARGET, target, STATEMENT, createIndex));
  }

  public void runDeferred(String target) {
    for (Record2<String, String> deferred :
        connection.fetch(
            DSL.select(TABLE_NAME, STATEMENT)
                .from(list.table())
                .where(TARGET.eq(target), ROLE.eq(Role.DEFERRED.stored)))) {
      connection.atomically(
          () -> {
            // The user may have put it back already.
            connection.execute(
                deferred.value2().replaceFirst("(?i)INDEX (?!IF NOT)", "INDEX IF NOT EXISTS "));
            remove(deferred.value1());
          });
    }
  }
}
