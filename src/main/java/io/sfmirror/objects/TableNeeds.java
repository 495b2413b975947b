package io.sfmirror.objects;

import io.sfmirror.describe.FieldDescription;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the features ask of one object's table. Each adds its part before the {@link TableSpec} is
 * made.
 */
public final class TableNeeds {
  /** A feature that has such needs. */
  public interface Source {
    default void addNeeds(TableNeeds needs) {}
  }

  private final ConfiguredObject object;
  private final FieldSelection selection;
  private final ChangeFields changeFields;
  private final Names names;

  final List<FieldDescription> fields = new ArrayList<>();
  final List<AddedColumn> columns = new ArrayList<>();
  final List<java.lang.Record> details = new ArrayList<>();
  @Nullable String copyTable;

  TableNeeds(
      ConfiguredObject object, FieldSelection selection, ChangeFields changeFields, Names names) {
    this.object = object;
    this.selection = selection;
    this.changeFields = changeFields;
    this.names = names;
  }

  public ConfiguredObject object() {
    return object;
  }

  public FieldSelection selection() {
    return selection;
  }

  public ChangeFields changeFields() {
    return changeFields;
  }

  /** Has the field replicated, even if the config's lists leave it out. */
  public void addField(FieldDescription field) {
    fields.add(field);
  }

  public void addColumn(AddedColumn column) {
    columns.add(column);
  }

  /** Says that every commit also copies whole rows into the table whose name has this suffix. */
  public void copyRowsInto(String suffix) {
    copyTable = names.withSuffix(object.table(), suffix);
  }

  /** Keeps a value of the feature's own for {@link TableSpec#details}. */
  public void addDetail(java.lang.Record detail) {
    details.add(detail);
  }
}
