package io.sfmirror.database.dialect;

import java.util.List;
import java.util.Locale;

/** A file in {@code ddl-templates}. {@link Template} lists those that all databases share. */
public interface TemplateSpec {
  /** The name of the enum's constant. */
  String name();

  /** The variables that it may use, with blanks between them. */
  String variableNames();

  default String file() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-') + ".sql";
  }

  /** The built-in file that is used unless the user has one. */
  default String builtInFile() {
    return file();
  }

  default List<String> variables() {
    return variableNames().isEmpty() ? List.of() : List.of(variableNames().split(" ", -1));
  }
}
