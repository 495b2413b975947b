package io.sfmirror.salesforce.api;

import io.sfmirror.failure.Failure;
import io.sfmirror.text.Plural;

/**
 * Rows were delivered, but not all of them. They must not be merged; a new extract may do better.
 */
public final class IncompleteRead extends Failure {
  public IncompleteRead(String message) {
    super(
        Code.INCOMPLETE_READ,
        message + ".",
        "These rows do not count as a finished read; the next run reads them again.");
  }

  public static IncompleteRead tooFew(String source, long delivered, long announced) {
    return new IncompleteRead(
        source + " announced " + Plural.of(announced, "row") + " and delivered " + delivered);
  }
}
