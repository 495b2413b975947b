package io.sfmirror.database.trino;

import io.sfmirror.failure.Failure;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What is known of a Trino server by its version.
 *
 * @param version as the server gives it, such as 476 or 476-e.3
 */
record TrinoRelease(String version) {
  // The first with ADD COLUMN ... AFTER, which a change of a column's type needs.
  private static final int OLDEST = 469;
  private static final int WRITES_DUPLICATES = 477;
  private static final int FIRST_MENDED = 484;

  /** Empty for a build that has no number, which is given the benefit of the doubt. */
  private Optional<Integer> number() {
    Matcher digits = Pattern.compile("\\d{1,9}").matcher(version);
    return digits.lookingAt() ? Optional.of(Integer.valueOf(digits.group())) : Optional.empty();
  }

  void requireSupported() {
    if (number().filter(release -> release < OLDEST).isPresent()) {
      throw Failure.usage(
          "This is Trino %s, and sfmirror needs %s or later to change a column's type."
              .formatted(version, OLDEST),
          "Upgrade it, best to " + FIRST_MENDED + " or later.");
    }
  }

  Optional<String> knownFault() {
    return number()
        .filter(release -> release >= WRITES_DUPLICATES && release < FIRST_MENDED)
        .map(
            release ->
                release == WRITES_DUPLICATES
                    ? "can write rows twice if the server retries tasks"
                    : "can fail a merge with MERGE_TARGET_ROW_MULTIPLE_MATCHES although no row is"
                        + " there twice")
        .map(
            fault ->
                "Trino %s %s. Upgrade it to %s or later.".formatted(version, fault, FIRST_MENDED));
  }
}
