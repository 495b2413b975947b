package io.sfmirror.database;

import static io.sfmirror.database.OwnTables.FORMAT_VERSION;
import static io.sfmirror.database.OwnTables.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Map;
import org.jooq.Field;

/** The tables that sfmirror has created, which are the only ones that it may drop. */
final class Registry {
  private static final String TABLE = "sfmirror_tables";
  private static final Field<String> ROLE = OwnTables.text("role");
  private static final Field<String> TARGET = OwnTables.text("target_table");

  private static final Field<String> STATEMENT = OwnTables.text("statement");

  enum Role {
    FOREIGN,
    TARGET,
    VIEW,
    WORK,
    /** Not a table: a user's index that was taken out of the way, and must be put back. */
    OWED
  }

  private final DatabaseSession session;
  private final org.jooq.Table<org.jooq.Record> table;

  Registry(DatabaseSession session) {
    this.session = session;
    this.table = session.sql().jooqTable(TABLE);
  }

  static void create(DatabaseSession session) {
    Sql sql = session.sql();
    OwnTables.create(
        session,
        TABLE,
        1,
        List.of(
            OwnTables.name(sql, TABLE_NAME.getName()),
            OwnTables.column(sql, FORMAT_VERSION, ValueKind.INTEGER),
            OwnTables.name(sql, ROLE.getName()),
            OwnTables.name(sql, TARGET.getName()),
            OwnTables.column(sql, STATEMENT, ValueKind.TEXT)));
  }

  Role role(String name) {
    if (!new Catalog(session).exists(TABLE)) {
      return Role.FOREIGN;
    }
    return session
        .jooq(jooq -> jooq.select(ROLE).from(table).where(TABLE_NAME.eq(name)).fetchOptional(ROLE))
        .map(Role::valueOf)
        .orElse(Role.FOREIGN);
  }

  void requireFreeForWork(String name) {
    if (new Catalog(session).exists(name)
        && (role(name) != Role.WORK || !looksLikeWorkTable(name))) {
      throw Failure.usage(
          "The work table "
              + name
              + " would collide with a table of that name, which sfmirror will not drop. Choose"
              + " another target.workPrefix.");
    }
  }

  boolean looksLikeWorkTable(String name) {
    Catalog catalog = new Catalog(session);
    return catalog.exists(name) && catalog.part(name).find(Column.SEQUENCE) != null;
  }

  List<String> workTables(String target) {
    return session.jooq(
        jooq ->
            jooq.select(TABLE_NAME)
                .from(table)
                .where(TARGET.eq(target), ROLE.eq(Role.WORK.name()))
                .fetch(TABLE_NAME));
  }

  void put(String name, Role role, String target) {
    OwnTables.upsert(
        session, TABLE, Map.of(TABLE_NAME, name), Map.of(ROLE, role.name(), TARGET, target));
  }

  void owe(String target, String statement) {
    session.jooq(
        jooq ->
            jooq.insertInto(table, TABLE_NAME, FORMAT_VERSION, ROLE, TARGET, STATEMENT)
                .values(
                    "owed " + Hashes.hex(statement),
                    OwnTables.FORMAT,
                    Role.OWED.name(),
                    target,
                    statement)
                .execute());
  }

  /** Runs the statements that are owed for the table. */
  void settle(String target) {
    session
        .jooq(
            jooq ->
                jooq.select(TABLE_NAME, STATEMENT)
                    .from(table)
                    .where(TARGET.eq(target), ROLE.eq(Role.OWED.name()))
                    .fetch())
        .forEach(
            owed ->
                session.atomically(
                    () -> {
                      // The user may have put it back already.
                      session.execute(
                          owed.value2()
                              .replaceFirst("(?i)INDEX (?!IF NOT)", "INDEX IF NOT EXISTS "));
                      remove(owed.value1());
                    }));
  }

  void remove(String name) {
    session.jooq(jooq -> jooq.deleteFrom(table).where(TABLE_NAME.eq(name)).execute());
  }
}
