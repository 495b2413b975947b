package io.sfmirror.config;

import org.jspecify.annotations.Nullable;

/** One key of the config. {@link Keys} declares it, and {@link Section} gives its value. */
public record Key<T>(String name, Reader<T> reader) {
  /** Checks the key's value and applies its default. A bad value is noted in the section. */
  public interface Reader<T> {
    @Nullable T read(Section section, Key<T> key);
  }

  @Override
  public String toString() {
    return name;
  }
}
