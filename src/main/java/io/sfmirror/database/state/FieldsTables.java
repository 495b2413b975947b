package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_objects, sfmirror_fields and sfmirror_picklists, in which analysts look up what an Id, a
 * column or a value means.
 */
public record FieldsTables(SqlConnection connection) {
  record PublishedObject(
      @PrimaryKey String tableName, String objectName, String label, @Nullable String keyPrefix) {}

  record PicklistValue(
      @PrimaryKey String tableName,
      @PrimaryKey String columnName,
      @PrimaryKey long sortOrder,
      String objectName,
      String fieldName,
      String value,
      String label,
      boolean active) {}

  public static final StateTable<PublishedObject> OBJECTS =
      new StateTable<>("sfmirror_objects", PublishedObject.class);
  public static final StateTable<PublishedField> FIELDS =
      new StateTable<>("sfmirror_fields", PublishedField.class);
  public static final StateTable<PicklistValue> PICKLISTS =
      new StateTable<>("sfmirror_picklists", PicklistValue.class);

  public void publish(RowsTable table) {
    TableSpec spec = table.spec();
    List<PublishedField> fields = new ArrayList<>();
    List<PicklistValue> picklists = new ArrayList<>();
    for (FieldDescription field : spec.fieldsWithColumns()) {
      String column = table.column(field).name();
      List<String> parents = field.notes().referenceTo();
      fields.add(
          new PublishedField(
              spec.name(),
              column,
              spec.object(),
              field.name(),
              field.label(),
              field.type(),
              parents.isEmpty() ? null : String.join(",", parents),
              field.formula(),
              field.notes().helpText(),
              field.hashed(),
              spec.label(),
              fields.size() + 1));
      // A hashed column has none of these values.
      List<FieldDescription.PicklistValue> values =
          field.hashed() ? List.of() : field.notes().picklist();
      for (int i = 0; i < values.size(); i++) {
        FieldDescription.PicklistValue value = values.get(i);
        picklists.add(
            new PicklistValue(
                spec.name(),
                column,
                i + 1,
                spec.object(),
                field.name(),
                value.value(),
                value.label(),
                value.active()));
      }
    }

    replaceIfDifferent(
        OBJECTS.on(connection),
        spec.name(),
        List.of(new PublishedObject(spec.name(), spec.object(), spec.label(), spec.keyPrefix())));
    replaceIfDifferent(FIELDS.on(connection), spec.name(), fields);
    replaceIfDifferent(PICKLISTS.on(connection), spec.name(), picklists);
  }

  private <R extends java.lang.Record> void replaceIfDifferent(
      StateRows<R> stored, String table, List<R> rows) {
    if (!Set.copyOf(stored.read(TABLE_NAME.eq(table))).equals(Set.copyOf(rows))) {
      connection.atomically(() -> stored.replace(List.of(TABLE_NAME.eq(table)), rows));
    }
  }

  /**
   * By table name, the object of every table that is described, even if it was dropped or has lost
   * its checkpoint.
   */
  public Map<String, String> objectsByTable() {
    StateRows<PublishedField> fields = FIELDS.on(connection);
    return fields.exists() ? fields.pairs(TABLE_NAME, FIELDS.text("object_name")) : Map.of();
  }

  /** Each table's fields in their order. */
  public List<PublishedField> read(List<String> tables) {
    StateRows<PublishedField> fields = FIELDS.on(connection);
    return fields.exists()
        ? fields.read(List.of(TABLE_NAME, FIELDS.number("sort_order")), TABLE_NAME.in(tables))
        : List.of();
  }
}
