package io.sfmirror.history;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.ToolColumn.Meaning;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.text.Lists;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Another tool's table with several rows for each record: Fivetran's history mode, dlt's SCD2, or a
 * table to which Stitch or Airbyte only appends. It is only ever read.
 */
final class OtherHistory {
  // Fivetran ends the active version in the year 9999, and dlt can be told to.
  private static final Instant NEVER = Instant.parse("9000-01-01T00:00:00Z");
  private static final int MOST_ROWS_PER_BATCH = 2000;
  private static final int MOST_NAMED = 30;
  // Floats of four bytes, which keep about six digits.
  private static final Set<Integer> ROUNDING_TYPES = Set.of(Types.REAL, Types.FLOAT);

  /**
   * One row of it.
   *
   * @param to null if the table does not say, or the version had not ended
   * @param values of {@link #fields}, in Salesforce's spelling
   */
  record Row(
      Instant from, @Nullable Instant to, boolean isDeleted, List<@Nullable String> values) {}

  private final SqlConnection connection;
  private final Sql sql;
  private final String name;
  private final Table<?> table;
  private final List<String> columns;
  private final Map<FieldDescription, String> columnsByField = new LinkedHashMap<>();
  private final Set<String> unreadable = new TreeSet<>();
  private final List<String> unmatched = new ArrayList<>();
  private final String startColumn;
  private @Nullable Instant completeFrom;
  private boolean hasVersions;

  /** {@code name} may begin with a schema and a dot. Throws unless the table has Ids and times. */
  OtherHistory(SqlConnection connection, String name, ObjectTable ours) {
    this.connection = connection;
    this.sql = connection.sql();
    this.name = name;
    String[] parts = name.split("\\.", 2);
    this.table = parts.length == 1 ? sql.table(name) : sql.tableInSchema(parts[0], parts[1]);
    this.columns = readColumns();
    for (FieldDescription field : ours.spec().fields()) {
      columnOf(field, ours.columnNames())
          .ifPresentOrElse(
              column -> columnsByField.put(field, column), () -> unmatched.add(field.name()));
    }
    Optional<String> start =
        toolColumn(Meaning.VALID_FROM)
            .or(
                () ->
                    Optional.ofNullable(ours.spec().changeFields().changeTime())
                        .map(columnsByField::get));
    if (start.isEmpty() || !columnsByField.containsKey(ours.spec().fields().get(0))) {
      throw refusal(
          "it needs the column id, and one for when each version began: _fivetran_start,"
              + " _dlt_valid_from or that of SystemModstamp");
    }
    if (columns.stream().anyMatch(Column.SYNCED_AT::equalsIgnoreCase)) {
      throw refusal("sfmirror has written to it");
    }
    this.startColumn = start.get();
  }

  private List<String> readColumns() {
    try {
      return new Catalog(connection).columnNames(table);
    } catch (DatabaseFailure e) {
      if (e.isConnectionLost()) {
        throw e;
      }
      throw Failure.usage(
          "The table " + name + " is not there, or sfmirror's user may not read it.",
          "Give its name in the database's letter case, as TABLE or SCHEMA.TABLE.",
          e);
    }
  }

  Failure refusal(String why) {
    return Failure.usage(
        "Nothing was imported from %s, as %s.".formatted(name, why),
        "Give --from the other tool's table with this object's history.");
  }

  /**
   * Empty if no column has the field's letters, or it is not clear which field and column belong
   * together.
   */
  private Optional<String> columnOf(FieldDescription field, ColumnNames ours) {
    List<String> alike =
        columns.stream()
            .filter(column -> ColumnNames.hasSameLetters(column, field.name()))
            .toList();
    boolean isOnlyField =
        ours.fields().stream()
                .filter(other -> ColumnNames.hasSameLetters(other, field.name()))
                .count()
            == 1;
    return alike.size() == 1 && isOnlyField
        ? Optional.of(alike.get(0))
        : alike.stream().filter(column -> !isOnlyField && field.is(column)).findFirst();
  }

  private Optional<String> toolColumn(Meaning meaning) {
    return columns.stream().filter(meaning::isOf).findFirst();
  }

  /** The replicated fields that it has a column for, the Id first. */
  List<FieldDescription> fields() {
    return List.copyOf(columnsByField.keySet());
  }

  /** Hands over some records at a time: by Id, all of a record's rows. */
  void forEachBatch(Consumer<Map<String, List<Row>>> action) {
    List<Field<?>> selected = new ArrayList<>();
    columnsByField.forEach(
        (field, column) -> selected.add(StoredValues.selected(sql, column, plainKind(field))));
    Optional<String> syncTime =
        columns.stream()
            .filter(column -> Meaning.SYNCED_AT.isOf(column) && !column.endsWith("sequence"))
            .findFirst();
    Stream.of(
            Optional.of(startColumn),
            toolColumn(Meaning.VALID_TO),
            syncTime,
            toolColumn(Meaning.DELETED_AT))
        .forEach(
            column ->
                selected.add(
                    column
                        .<Field<?>>map(
                            found -> StoredValues.selected(sql, found, ValueKind.DATETIME))
                        .orElse(DSL.field("NULL"))));
    // Without aliases, ORDER BY could find two columns of one name.
    List<Field<?>> aliased =
        IntStream.range(0, selected.size())
            .<Field<?>>mapToObj(i -> selected.get(i).as("c" + i))
            .toList();
    Batch batch = new Batch(action);
    connection.allMatch(DSL.select(aliased).from(table).orderBy(selected.get(0)), batch::add);
    batch.flush();
    if (toolColumn(Meaning.VALID_FROM).isEmpty() && !hasVersions) {
      throw refusal("it has one state of each record, and so no history");
    }
  }

  private final class Batch {
    private final Consumer<Map<String, List<Row>>> action;
    private final List<FieldDescription> fields = fields();
    private final Map<String, List<Row>> byId = new LinkedHashMap<>();
    private String lastId = "";
    private int rows;

    Batch(Consumer<Map<String, List<Row>>> action) {
      this.action = action;
    }

    boolean add(ResultSet found) throws SQLException {
      String stored = requireNonNullElse(found.getString(1), "");
      // A collation that ignores case may mix the rows of two 15-character Ids.
      if (!stored.equalsIgnoreCase(lastId)
          && (byId.size() >= Batches.IDS_PER_STATEMENT || rows >= MOST_ROWS_PER_BATCH)) {
        flush();
      }
      lastId = stored;
      rows++;
      String id = longId(stored);
      Row row = row(id, found);
      List<Row> ofRecord = byId.computeIfAbsent(id, absent -> new ArrayList<>());
      ofRecord.add(row);
      hasVersions |= !ofRecord.get(0).from().equals(row.from());
      return true;
    }

    private Row row(String id, ResultSet found) throws SQLException {
      List<@Nullable String> values = new ArrayList<>(List.of(id));
      boolean isDeleted = false;
      for (int i = 1; i < fields.size(); i++) {
        String value = valueOf(fields.get(i), found.getString(i + 1));
        if (value != null && ROUNDING_TYPES.contains(found.getMetaData().getColumnType(i + 1))) {
          unreadable.add(fields.get(i).name());
          value = null;
        }
        values.add(value);
        isDeleted |= fields.get(i).is(TableSpec.IS_DELETED) && "true".equals(value);
      }
      int first = fields.size() + 1;
      Instant from = time(found.getString(first));
      if (from == null) {
        throw refusal("a row of %s has no time in %s".formatted(id, startColumn));
      }
      Instant to = endOf(time(found.getString(first + 1)));
      noteToolWasRunning(to);
      noteToolWasRunning(startColumn.startsWith("_dlt") ? from : time(found.getString(first + 2)));
      return new Row(from, to, isDeleted || time(found.getString(first + 3)) != null, values);
    }

    void flush() {
      if (!byId.isEmpty()) {
        action.accept(byId);
      }
      byId.clear();
      rows = 0;
    }
  }

  private String longId(String stored) {
    try {
      return stored.length() == Ids.LENGTH && Ids.usable(stored) ? stored : Ids.parse(stored);
    } catch (IllegalArgumentException e) {
      throw refusal("its column id has a value that is no Salesforce Id");
    }
  }

  private @Nullable String valueOf(FieldDescription field, @Nullable String text) {
    if (text == null || text.isEmpty()) {
      return null;
    }
    String value = StoredValues.inSalesforcesSpelling(plainKind(field), text);
    if (value == null) {
      unreadable.add(field.name());
    }
    return value;
  }

  /** A hashed field's own kind is text, and the other tool has its plain values. */
  private static ValueKind plainKind(FieldDescription field) {
    return FieldDescription.kindOf(field.type(), field.length());
  }

  private static @Nullable Instant time(@Nullable String text) {
    return text == null ? null : StoredValues.instant(text);
  }

  /**
   * Fivetran's end is a version's last millisecond. sfmirror's is the first that is no longer its
   * own.
   */
  private @Nullable Instant endOf(@Nullable Instant stored) {
    if (stored == null || stored.isAfter(NEVER)) {
      return null;
    }
    return startColumn.equalsIgnoreCase("_fivetran_start") ? stored.plusMillis(1) : stored;
  }

  /**
   * A version's start does not prove that the tool was running, as a first load dates each row by
   * its stamp, however old. Only dlt dates it by the load.
   */
  private void noteToolWasRunning(@Nullable Instant time) {
    if (time != null && (completeFrom == null || time.isBefore(completeFrom))) {
      completeFrom = time;
    }
  }

  /**
   * Once it has been read: the earliest time at which the other tool is known to have followed the
   * object.
   */
  Optional<Instant> completeFrom() {
    return Optional.ofNullable(completeFrom);
  }

  /** Once it has been read. */
  void warn(Consumer<String> warnings) {
    if (!unmatched.isEmpty()) {
      warnings.accept(
          "%s has no column, or several, for these fields, so its versions lack them: %s."
              .formatted(name, Lists.abridged(unmatched, MOST_NAMED)));
    }
    if (!unreadable.isEmpty()) {
      warnings.accept(
          "Some values were rounded, or are not of their field's present type, and were left out: "
              + Lists.abridged(List.copyOf(unreadable), MOST_NAMED)
              + ".");
    }
  }
}
