package io.sfmirror.target;

import io.sfmirror.checkpoint.Checkpoint;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes personal data out of what a table and its versions already hold. A field without a column
 * is passed over.
 */
public interface Scrubber {
  /** Whether any row or version has a value of the field. */
  boolean tableOrVersionsHoldValuesOf(String field);

  /** Removes the fields' values from wherever else they may be: rejects, work tables and errors. */
  void removeCopies(List<String> fields);

  /**
   * Removes the text that is kept beside the fields' columns, for numbers that those cannot hold.
   */
  void removeExactNumbers(List<String> fields);

  /** Sets the columns to null in every row, flagged ones too, and then saves the checkpoint. */
  void clear(List<String> fields, Checkpoint afterwards);

  /**
   * Gives the field a text column, and replaces each value in it. The checkpoint is saved along
   * with that, or after it. If a run dies in between, the next call hashes no value twice.
   *
   * @param hash may give null, or the value as it is
   * @param hashInVersions the same for the versions, whose values cannot be read again
   * @param afterwards is asked for once all values have been seen
   */
  void hash(
      String field,
      Function<String, @Nullable String> hash,
      Function<String, @Nullable String> hashInVersions,
      Supplier<Checkpoint> afterwards);
}
