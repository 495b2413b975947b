package io.sfmirror.target.jdbc.dialect;

import io.sfmirror.failure.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses the dialect for a JDBC URL. */
public final class Dialects {
  private Dialects() {}

  public static Dialect of(String url, @Nullable Path templates) {
    String scheme = url.split(":", 3)[1];
    return switch (scheme) {
      case "postgresql" -> new PostgresDialect();
      case "mysql", "mariadb" -> new MySqlDialect();
      case "duckdb" -> new DuckDbDialect();
      case "trino" -> new TrinoDialect();
      default -> {
        if (!new TemplateFiles(List.of(), Map.of(), templates).hasOwnProperties()) {
          throw Failure.usage(
              "sfmirror has no dialect for jdbc:" + scheme + ".",
              "Use jdbc:postgresql, jdbc:mysql, jdbc:mariadb, jdbc:duckdb or jdbc:trino, or add one"
                  + " with target.templates and target.driver (docs/adding-a-database.md).");
        }
        yield new Dialect();
      }
    };
  }
}
