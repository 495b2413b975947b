package io.sfmirror.database.merge;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A whole change set as one query, with a row for each Id. Beside the Id and the staged columns,
 * each row says what kind of change it is.
 */
public final class ChangeRows {
  /**
   * WHOLE_ROW, SOME_COLUMNS, or for a delete the index in {@link #deletes} of the first set with
   * the Id.
   */
  public static final String KIND = "_kind";

  public static final int WHOLE_ROW = -1;
  public static final int SOME_COLUMNS = -2;

  /** When a row from the recycle bin was deleted, or one of the deletes was found to be gone. */
  public static final String GONE_AT = "_gone_at";

  private final SqlConnection connection;
  private final String id;
  private final List<ChangeSet.Deletes> deletes;
  private final WorkTable upserts;
  private final @Nullable WorkTable updates;
  private final List<Column> columnsOfWholeRows;
  private final List<Column> updatedColumns;

  public ChangeRows(RowsTable table, ChangeSet changes) {
    this.connection = table.connection();
    this.id = table.layout().main().id();
    this.deletes = changes.deletes().stream().filter(some -> !some.ids().isNone()).toList();
    this.upserts = changes.upserts();
    this.updates = changes.columnUpdates();
    this.columnsOfWholeRows = writtenBy(upserts);
    this.updatedColumns = writtenBy(updates);
  }

  /** Those that may have Ids. A row's kind is an index into these. */
  public List<ChangeSet.Deletes> deletes() {
    return deletes;
  }

  /** The columns that whole rows write; none if there are no such rows. */
  public List<Column> columnsOfWholeRows() {
    return columnsOfWholeRows;
  }

  /** The columns that the column updates write; none if there are no such rows. */
  public List<Column> updatedColumns() {
    return updatedColumns;
  }

  private static List<Column> writtenBy(@Nullable WorkTable work) {
    return work == null || work.checkedIds().isNone()
        ? List.of()
        : new Comparison(work).columns(work.layout().main());
  }

  /** Empty if nothing is staged and nothing is to be deleted. */
  public Optional<Select<?>> query() {
    List<Select<Record>> parts = new ArrayList<>();
    if (!columnsOfWholeRows().isEmpty()) {
      parts.add(staged(upserts.checkedIds(), WHOLE_ROW, columnsOfWholeRows()));
    }
    if (updates != null && !updatedColumns().isEmpty()) {
      IdSet ids = updates.checkedIds().notIn(upserts.checkedIds());
      for (ChangeSet.Deletes some : deletes) {
        ids = ids.notIn(some.ids());
      }
      parts.add(staged(ids, SOME_COLUMNS, updatedColumns()));
    }
    if (!deletes.isEmpty()) {
      parts.add(deleted());
    }
    return parts.stream().reduce(Select::unionAll).map(union -> union);
  }

  private Select<Record> staged(IdSet rows, int kind, List<Column> present) {
    return rows.select(IdSet.ROW, fields(DSL.inline(kind), Sql.column(Column.DELETED_AT), present));
  }

  private Select<Record> deleted() {
    Field<Integer> index = DSL.field(DSL.quotedName(KIND), Integer.class);
    Map<Field<Integer>, Field<Object>> times = new LinkedHashMap<>();
    List<Select<Record>> sets = new ArrayList<>();
    for (int i = 0; i < deletes.size(); i++) {
      times.put(DSL.inline(i), connection.sql().timestamp(deletes.get(i).time()));
      Table<?> ids = deletes.get(i).ids().selectIds().asTable(DSL.unquotedName("ids"));
      sets.add(DSL.select(List.of(Sql.column(id), DSL.inline(i).as(index))).from(ids));
    }
    Field<Integer> first = DSL.min(index);
    return DSL.select(fields(first, DSL.choose(first).mapFields(times), List.of()))
        .from(
            sets.stream().reduce(Select::unionAll).orElseThrow().asTable(DSL.unquotedName("gone")))
        .groupBy(Sql.column(id));
  }

  /** Every part of the union has every column. Those that it has no values for are null. */
  private List<Field<?>> fields(Field<?> kind, Field<?> goneAt, List<Column> present) {
    List<Field<?>> fields =
        new ArrayList<>(
            List.of(
                Sql.column(id), kind.as(DSL.quotedName(KIND)), goneAt.as(DSL.quotedName(GONE_AT))));
    Set<String> names = present.stream().map(Column::name).collect(toSet());
    Stream.concat(columnsOfWholeRows().stream(), updatedColumns().stream())
        .map(Column::name)
        .distinct()
        .forEach(
            name ->
                fields.add(
                    names.contains(name)
                        ? Sql.column(name)
                        : DSL.field("NULL").as(DSL.quotedName(name))));
    return fields;
  }
}
