package io.sfmirror.objects;

import io.sfmirror.config.NamePattern;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Suggestions;
import java.util.Collection;
import java.util.List;

/**
 * Which of the configured objects a command works on.
 *
 * @param only names or patterns; none means all
 */
public record ObjectFilter(List<NamePattern> only, Shard shard) {

  public boolean has(String object) {
    return shard.has(object)
        && (only.isEmpty() || only.stream().anyMatch(name -> name.matches(object)));
  }

  /** Whether the object is given by its name, and not only matched by a pattern. */
  public boolean hasByName(String object) {
    return only.stream().anyMatch(name -> !name.isWildcard() && name.matches(object));
  }

  /** Throws for a name that would silently select nothing. */
  public void requireAmong(Collection<String> configured) {
    for (NamePattern name : only) {
      if (configured.stream().noneMatch(name::matches)) {
        throw Failure.usage(
            "--objects names "
                + name
                + ", which the config does not select."
                + Suggestions.didYouMean(name.toString(), configured),
            "It only narrows the configured list.");
      }
    }
  }
}
