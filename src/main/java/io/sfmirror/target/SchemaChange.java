package io.sfmirror.target;

import io.sfmirror.describe.FieldDescription;
import java.util.List;

/** A change to a table's columns that has not been made yet. It never drops or narrows a column. */
public interface SchemaChange {
  /** Throws, naming the view, if a user's view is in the way. */
  List<String> statements();

  /**
   * Fields whose columns will be new, or held their values inexactly, so that old rows must be read
   * again.
   */
  List<FieldDescription> unfilled();

  /** Fields that have no column so far. */
  List<FieldDescription> added();

  /** Whether the field's column will be text although the field is not. */
  boolean keepsAsText(FieldDescription field);
}
