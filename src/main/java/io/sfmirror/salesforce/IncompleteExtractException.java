package io.sfmirror.salesforce;

import io.sfmirror.model.ExitCode;
import io.sfmirror.model.MirrorException;

/**
 * Rows were delivered, but not all of them. They must not be merged; a new extract may do better.
 */
public final class IncompleteExtractException extends MirrorException {
  IncompleteExtractException(String message) {
    super(
        ExitCode.PARTIAL,
        message + ". These rows do not count as a finished read; the next run reads them again.");
  }

  static IncompleteExtractException tooFew(String source, long delivered, long announced) {
    return new IncompleteExtractException(
        source + " announced " + announced + " rows and delivered " + delivered);
  }
}
