package io.sfmirror.target.jdbc.trino;

import io.sfmirror.config.Config;
import io.sfmirror.config.IdentifierCase;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.target.jdbc.dialect.DialectProperties;
import io.sfmirror.target.jdbc.dialect.TemplateFiles;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** The settings that Trino cannot follow. They are refused before anything is done. */
final class Unsupported {
  private Unsupported() {}

  static void requireNoneIn(Config config) {
    List<String> mistakes = new ArrayList<>();
    IdentifierCase letterCase = config.target().identifierCase();
    if (letterCase == IdentifierCase.UPPER || letterCase == IdentifierCase.PRESERVE) {
      mistakes.add(
          "target.identifierCase cannot be %s on Trino, which has every name in lower case. Choose lower or snake."
              .formatted(letterCase.name().toLowerCase(Locale.ROOT)));
    }
    List<String> indexed =
        config.objects().stream()
            .filter(entry -> !entry.settings().indexes().isEmpty())
            .map(entry -> entry.name().toString())
            .toList();
    if (!indexed.isEmpty()) {
      mistakes.add(
          "'indexes' cannot be used on Trino, as Iceberg tables have none. Remove it for "
              + Lists.abridged(indexed, 10)
              + ".");
    }
    if (!mistakes.isEmpty()) {
      throw Failure.usage(mistakes);
    }
  }

  /** One MERGE writes one table, so an object cannot be spread over several. */
  static void requireNoneIn(DialectProperties properties) {
    // Far more than any object has.
    if (!properties.fitsRow(Collections.nCopies(10_000, ValueKind.TEXT))) {
      throw Failure.usage(
          "row.columns and row.bytes cannot be lowered on Trino, where each object has one table.",
          "Remove them from " + TemplateFiles.PROPERTIES + ".");
    }
  }
}
