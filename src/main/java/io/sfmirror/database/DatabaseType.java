package io.sfmirror.database;

import io.sfmirror.config.Config;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.UrlScheme;
import java.util.List;
import java.util.function.Function;

/**
 * A built-in database as {@code Wiring} lists it.
 *
 * @param example a URL, for {@code setup} to show
 * @param schemes the values of target.url that choose it
 * @param keys the config keys that only it has
 */
public record DatabaseType(
    String example,
    List<UrlScheme> schemes,
    List<KeyGroup<?>> keys,
    Function<Config, Database> factory) {
  public boolean isFor(String url) {
    return schemes.stream().map(UrlScheme::prefix).anyMatch(url::startsWith);
  }
}
