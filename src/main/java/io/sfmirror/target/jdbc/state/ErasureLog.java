package io.sfmirror.target.jdbc.state;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.rows.Batches;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.StoredErasures;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_erasure_requests, which says which records went with which, together with the blocks in
 * {@link ErasuresTable}.
 */
public final class ErasureLog implements StoredErasures {
  public static final String NAME = "sfmirror_erasure_requests";

  private static final Field<String> ROLE = StateTable.text("role");
  private static final Field<String> REQUEST = StateTable.text("requested_id");
  private static final Field<String> ID = StateTable.text("id");
  private static final Field<String> OBJECT = StateTable.text("object_name");
  private static final Field<Boolean> FOLLOWED_UP =
      DSL.field(DSL.quotedName("followed_up"), Boolean.class);

  private final SqlConnection connection;
  private final StateTable stored;

  public ErasureLog(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
  }

  public void createIfMissing() {
    stored.createIfMissing(
        4, stored.columns(List.of(ROLE, REQUEST, ID, OBJECT), List.of(FOLLOWED_UP)));
  }

  @Override
  public void block(String object, List<String> tables, List<String> ids) {
    new ErasuresTable(connection, object).record(tables, ids);
  }

  @Override
  public List<String> unblock(String object, List<String> tables, List<String> ids) {
    return new ErasuresTable(connection, object).undo(tables, ids);
  }

  @Override
  public Map<String, String> unfinishedTables() {
    return ErasuresTable.withRowsToRemove(connection);
  }

  @Override
  public void add(Collection<ErasureEntry> entries) {
    Set<ErasureEntry> missing = new LinkedHashSet<>(entries);
    ofRecords(entries.stream().map(ErasureEntry::id).distinct().toList()).forEach(missing::remove);
    for (List<ErasureEntry> batch : Batches.of(List.copyOf(missing), Batches.IDS_PER_STATEMENT)) {
      List<Map<Field<?>, @Nullable Object>> rows = new ArrayList<>();
      batch.forEach(
          entry ->
              rows.add(
                  Map.of(
                      ROLE,
                      entry.role().name(),
                      REQUEST,
                      entry.request(),
                      ID,
                      entry.id(),
                      OBJECT,
                      entry.object(),
                      FOLLOWED_UP,
                      false)));
      stored.insertAll(rows);
    }
  }

  @Override
  public List<ErasureEntry> notUndone(Collection<ErasureEntry> entries) {
    Set<String> standing =
        ofRecords(entries.stream().map(ErasureEntry::request).distinct().toList()).stream()
            .filter(ErasureEntry::isNamed)
            .map(ErasureEntry::request)
            .collect(toSet());
    return entries.stream().filter(entry -> standing.contains(entry.request())).toList();
  }

  @Override
  public List<String> requestsToFollowUp() {
    return requestsNotFollowedUp(DSL.noCondition());
  }

  /** Those with {@code --related} for which no sync has searched the tables even once. */
  public List<String> requestsNeverSearchedFor() {
    return requestsNotFollowedUp(ROLE.eq(ErasureEntry.Role.NAMED_WITH_RELATED.name()));
  }

  private List<String> requestsNotFollowedUp(Condition entries) {
    return connection
        .fetch(
            DSL.selectDistinct(REQUEST).from(stored.table()).where(FOLLOWED_UP.eq(false), entries))
        .stream()
        .map(Record1::value1)
        .toList();
  }

  @Override
  public void setFollowedUp(Collection<ErasureEntry> entries, boolean followedUp) {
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

  @Override
  public List<ErasureEntry> ofRequests(List<String> requests) {
    return withAny(REQUEST, requests);
  }

  @Override
  public List<ErasureEntry> ofRecords(List<String> ids) {
    return withAny(ID, ids);
  }

  public List<ErasureEntry> withRoles(Set<ErasureEntry.Role> roles) {
    return withAny(ROLE, roles.stream().map(ErasureEntry.Role::name).sorted().toList());
  }

  private List<ErasureEntry> withAny(Field<String> column, List<String> values) {
    return Batches.of(values, Batches.IDS_PER_STATEMENT).stream()
        .flatMap(
            batch ->
                connection
                    .fetch(
                        DSL.select(OBJECT, ID, REQUEST, ROLE)
                            .from(stored.table())
                            .where(column.in(batch)))
                    .stream())
        .map(
            row ->
                new ErasureEntry(
                    row.value1(),
                    row.value2(),
                    row.value3(),
                    ErasureEntry.Role.valueOf(row.value4())))
        .toList();
  }

  @Override
  public void forget(List<String> requests) {
    Batches.of(requests, Batches.IDS_PER_STATEMENT)
        .forEach(batch -> stored.delete(REQUEST.in(batch)));
  }
}
