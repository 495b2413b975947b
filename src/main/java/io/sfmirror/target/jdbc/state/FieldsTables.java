package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.PublishedField;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** sfmirror_fields and sfmirror_picklists, in which analysts look up what a column means. */
public final class FieldsTables {
  private static final Field<String> FIELD = StateTable.text("field_name");
  private static final Field<Long> ORDER = StateTable.number("sort_order");
  private static final Field<String> OBJECT = StateTable.text("object_name");
  private static final Field<String> OBJECT_LABEL = StateTable.text("object_label");
  private static final Field<String> COLUMN = StateTable.text("column_name");
  private static final Field<String> LABEL = StateTable.text("label");
  private static final Field<String> TYPE = StateTable.text("type");
  private static final Field<String> REFERENCE_TO = StateTable.text("reference_to");
  private static final Field<String> FORMULA = StateTable.text("formula");
  private static final Field<String> HELP_TEXT = StateTable.text("help_text");
  private static final Field<Boolean> HASHED = DSL.field(DSL.quotedName("hashed"), Boolean.class);
  private static final Field<String> VALUE = StateTable.text("value");
  private static final Field<Boolean> ACTIVE = DSL.field(DSL.quotedName("active"), Boolean.class);

  // Each begins with its table's primary key. The key has the column's name, as a field's name may
  // be too long for a key.
  private static final List<Field<?>> OF_FIELDS =
      List.of(
          TABLE_NAME,
          COLUMN,
          OBJECT,
          FIELD,
          LABEL,
          TYPE,
          REFERENCE_TO,
          FORMULA,
          HELP_TEXT,
          HASHED,
          OBJECT_LABEL,
          ORDER);
  private static final List<Field<?>> OF_PICKLISTS =
      List.of(TABLE_NAME, COLUMN, ORDER, OBJECT, FIELD, VALUE, LABEL, ACTIVE);

  private final SqlConnection connection;
  private final StateTable fields;
  private final StateTable picklists;

  public FieldsTables(SqlConnection connection) {
    this.connection = connection;
    this.fields = new StateTable(connection, "sfmirror_fields");
    this.picklists = new StateTable(connection, "sfmirror_picklists");
  }

  public void createIfMissing() {
    fields.createIfMissing(2, columns(fields, OF_FIELDS));
    picklists.createIfMissing(3, columns(picklists, OF_PICKLISTS));
  }

  private static List<Column> columns(StateTable table, List<Field<?>> names) {
    return Stream.concat(names.stream(), Stream.of(FORMAT_VERSION))
        .map(name -> column(table, name))
        .toList();
  }

  private static Column column(StateTable table, Field<?> name) {
    if (List.of(TABLE_NAME, COLUMN).contains(name)) {
      return table.nameColumn(name);
    }
    return table.column(name, StateTable.kindOf(name));
  }

  public void publish(ObjectTable table) {
    TableSpec spec = table.spec();
    List<Map<Field<?>, @Nullable Object>> ofFields = new ArrayList<>();
    List<Map<Field<?>, @Nullable Object>> ofPicklists = new ArrayList<>();
    for (FieldDescription field : spec.fieldsWithColumns()) {
      Map<Field<?>, @Nullable Object> row = about(table, field, ofFields.size());
      List<String> parents = field.notes().referenceTo();
      row.put(OBJECT_LABEL, spec.label());
      row.put(LABEL, field.label());
      row.put(TYPE, field.type());
      row.put(REFERENCE_TO, parents.isEmpty() ? null : String.join(",", parents));
      row.put(FORMULA, field.formula());
      row.put(HELP_TEXT, field.notes().helpText());
      row.put(HASHED, field.hashed());
      ofFields.add(row);
      // A hashed column has none of these values.
      List<FieldDescription.PicklistValue> values =
          field.hashed() ? List.of() : field.notes().picklist();
      for (int i = 0; i < values.size(); i++) {
        Map<Field<?>, @Nullable Object> entry = about(table, field, i);
        entry.put(VALUE, values.get(i).value());
        entry.put(LABEL, values.get(i).label());
        entry.put(ACTIVE, values.get(i).active());
        ofPicklists.add(entry);
      }
    }
    replaceIfDifferent(fields, OF_FIELDS, spec.name(), ofFields);
    replaceIfDifferent(picklists, OF_PICKLISTS, spec.name(), ofPicklists);
  }

  private static Map<Field<?>, @Nullable Object> about(
      ObjectTable table, FieldDescription field, int index) {
    return new HashMap<>(
        Map.of(
            TABLE_NAME,
            table.spec().name(),
            FIELD,
            field.name(),
            OBJECT,
            table.spec().object(),
            COLUMN,
            table.column(field).name(),
            ORDER,
            index + 1L));
  }

  private void replaceIfDifferent(
      StateTable state,
      List<Field<?>> columns,
      String table,
      List<Map<Field<?>, @Nullable Object>> rows) {
    Set<List<?>> stored = new HashSet<>();
    connection
        .fetch(DSL.select(columns).from(state.table()).where(TABLE_NAME.eq(table)))
        .forEach(row -> stored.add(row.intoList()));
    Set<List<?>> wanted = new HashSet<>();
    rows.forEach(row -> wanted.add(columns.stream().map(row::get).toList()));
    if (!stored.equals(wanted)) {
      connection.atomically(() -> state.replace(List.of(TABLE_NAME.eq(table)), rows));
    }
  }

  public Map<String, String> objectsByTable() {
    Map<String, String> objects = new TreeMap<>();
    if (fields.exists()) {
      connection
          .fetch(DSL.selectDistinct(TABLE_NAME, OBJECT).from(fields.table()))
          .forEach(row -> objects.put(row.value1(), row.value2()));
    }
    return objects;
  }

  public List<PublishedField> read(List<String> tables) {
    if (!fields.exists()) {
      return List.of();
    }
    return connection
        .fetch(
            DSL.select(OF_FIELDS)
                .from(fields.table())
                .where(TABLE_NAME.in(tables))
                .orderBy(TABLE_NAME, ORDER))
        .stream()
        .map(
            row ->
                new PublishedField(
                    row.get(OBJECT),
                    row.get(OBJECT_LABEL),
                    row.get(FIELD),
                    row.get(TABLE_NAME),
                    row.get(COLUMN),
                    row.get(LABEL),
                    row.get(TYPE),
                    row.get(REFERENCE_TO) == null
                        ? List.of()
                        : List.of(row.get(REFERENCE_TO).split(",", -1)),
                    row.get(FORMULA),
                    row.get(HELP_TEXT),
                    row.get(HASHED)))
        .toList();
  }
}
