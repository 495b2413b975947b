package io.sfmirror.database.custom;

import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.Database;
import io.sfmirror.database.dialect.TemplateFiles;
import io.sfmirror.failure.Failure;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** It does everything in the standard way, and takes the rest from the user's templates. */
public final class CustomDatabase extends Database {
  private final @Nullable Path templates;
  private final List<UrlScheme> builtInSchemes;

  public CustomDatabase(@Nullable Path templates, List<UrlScheme> builtInSchemes) {
    this.templates = templates;
    this.builtInSchemes = builtInSchemes;
  }

  /** Throws unless the templates describe a database. */
  @Override
  public String url(String configured, boolean mayCreate) {
    if (!new TemplateFiles(this, List.of(), templates).hasOwnProperties()) {
      List<String> urls = builtInSchemes.stream().map(scheme -> "jdbc:" + scheme.name()).toList();
      throw Failure.usage(
          "sfmirror has no dialect for jdbc:" + configured.split(":", 3)[1] + ".",
          "Use %s or %s, or add one with target.templates and target.driver (docs/databases.md)."
              .formatted(
                  String.join(", ", urls.subList(0, urls.size() - 1)), urls.get(urls.size() - 1)));
    }
    return configured;
  }
}
