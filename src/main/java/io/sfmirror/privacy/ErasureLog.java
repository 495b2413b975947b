package io.sfmirror.privacy;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.database.Target;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.rows.Batches;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The record of all erasures in the schema. */
final class ErasureLog {

  /** {@code role} is the name of an {@link ErasureEntry.Role}. */
  record Row(
      @PrimaryKey String role,
      @PrimaryKey String requestedId,
      @PrimaryKey String id,
      @PrimaryKey String objectName,
      boolean followedUp) {}

  static final StateTable<Row> TABLE = new StateTable<>("sfmirror_erasure_requests", Row.class);

  private static final Field<String> ROLE = TABLE.text("role");
  private static final Field<String> REQUEST = TABLE.text("requested_id");
  private static final Field<String> ID = TABLE.text("id");
  private static final Field<Boolean> FOLLOWED_UP = TABLE.flag("followed_up");

  private final SqlConnection connection;
  private final StateRows<Row> stored;

  ErasureLog(SqlConnection connection) {
    this.connection = connection;
    this.stored = TABLE.on(connection);
  }

  /**
   * Works on it, in one transaction if the database has transactions. It comes after {@link
   * Target#prepare}.
   */
  static <T> T update(Target target, Function<ErasureLog, T> work) {
    return target.withConnection(
        connection -> connection.transaction(() -> work.apply(new ErasureLog(connection))));
  }

  /** For a schema that may lack the table. */
  static List<ErasureEntry> ofRecordsIfAny(Catalog catalog, List<String> ids) {
    return catalog.exists(TABLE.name())
        ? new ErasureLog(catalog.connection()).ofRecords(ids)
        : List.of();
  }

  /** Whether a table may still have an erased record, or an erasure has yet to be followed up. */
  static boolean hasUnfinished(Catalog catalog) {
    ErasureLog log = new ErasureLog(catalog.connection());
    return catalog.exists(ErasuresTable.TABLE.name())
        && (!log.unfinishedTables().isEmpty()
            || (catalog.exists(TABLE.name()) && !log.requestsToFollowUp().isEmpty()));
  }

  /**
   * Adds the entries, keeps their records out of every table of their objects from now on, and
   * notes that these tables may still have them.
   */
  void record(Collection<ErasureEntry> entries, SchemaTables tables) {
    // The entries come first. Where there are no transactions, a block without one could not be
    // undone along with its request.
    add(entries);
    ErasureEntry.idsByObject(entries)
        .forEach(
            (object, ids) ->
                new ErasuresTable(connection, object).record(tables.namesFor(object), ids));
  }

  /** Lets the next sync of each table read the records again. Returns those that were blocked. */
  List<String> unblock(String object, List<String> tables, List<String> ids) {
    return new ErasuresTable(connection, object).undo(tables, ids);
  }

  /** By table name, the object of each table that may still have a blocked record. */
  Map<String, String> unfinishedTables() {
    return ErasuresTable.withRowsToRemove(connection);
  }

  /** Adds the entries that are new, as yet to be followed up. */
  void add(Collection<ErasureEntry> entries) {
    Set<ErasureEntry> missing = new LinkedHashSet<>(entries);
    ofRecords(entries.stream().map(ErasureEntry::id).distinct().toList()).forEach(missing::remove);
    for (List<ErasureEntry> batch : Batches.of(List.copyOf(missing), Batches.IDS_PER_STATEMENT)) {
      stored.insertAll(
          batch.stream()
              .map(
                  entry ->
                      new Row(
                          entry.role().name(), entry.request(), entry.id(), entry.object(), false))
              .toList());
    }
  }

  /** Those whose request still stands. A sync may have found them while someone undid it. */
  List<ErasureEntry> notUndone(Collection<ErasureEntry> entries) {
    Set<String> standing =
        ofRecords(entries.stream().map(ErasureEntry::request).distinct().toList()).stream()
            .filter(ErasureEntry::isNamed)
            .map(ErasureEntry::request)
            .collect(toSet());
    return entries.stream().filter(entry -> standing.contains(entry.request())).toList();
  }

  /** The requests with an entry for which no sync has searched the tables yet. */
  List<String> requestsToFollowUp() {
    return requestsNotFollowedUp(DSL.noCondition());
  }

  /** Those with {@code --related} for which no sync has searched the tables even once. */
  List<String> requestsNeverSearchedFor() {
    return requestsNotFollowedUp(ROLE.eq(ErasureEntry.Role.NAMED_WITH_RELATED.name()));
  }

  private List<String> requestsNotFollowedUp(Condition entries) {
    return stored.distinct(REQUEST, connection.sql().is(FOLLOWED_UP, false), entries);
  }

  void setFollowedUp(Collection<ErasureEntry> entries, boolean followedUp) {
    for (List<ErasureEntry> batch : Batches.of(List.copyOf(entries), Batches.IDS_PER_STATEMENT)) {
      connection.execute(
          DSL.update(stored.table())
              .set(FOLLOWED_UP, followedUp)
              .where(
                  REQUEST.in(batch.stream().map(ErasureEntry::request).distinct().toList()),
                  ID.in(batch.stream().map(ErasureEntry::id).toList()),
                  FOLLOWED_UP.ne(followedUp)));
    }
  }

  List<ErasureEntry> ofRequests(List<String> requests) {
    return withAny(REQUEST, requests);
  }

  List<ErasureEntry> ofRecords(List<String> ids) {
    return withAny(ID, ids);
  }

  List<ErasureEntry> withRoles(Set<ErasureEntry.Role> roles) {
    return withAny(ROLE, roles.stream().map(ErasureEntry.Role::name).sorted().toList());
  }

  private List<ErasureEntry> withAny(Field<String> column, List<String> values) {
    return Batches.of(values, Batches.IDS_PER_STATEMENT).stream()
        .flatMap(batch -> stored.read(column.in(batch)).stream())
        .map(
            row ->
                new ErasureEntry(
                    row.objectName, row.id, row.requestedId, ErasureEntry.Role.valueOf(row.role)))
        .toList();
  }

  /** Removes all their entries. */
  void forget(List<String> requests) {
    Batches.of(requests, Batches.IDS_PER_STATEMENT)
        .forEach(batch -> stored.delete(REQUEST.in(batch)));
  }
}
