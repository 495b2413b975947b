package io.sfmirror.database;

import org.jspecify.annotations.Nullable;

/**
 * One thing that goes when an object is removed, or that has to stay.
 *
 * @param kind what it holds, in the plural, such as "versions"
 * @param name that of its table or folder
 * @param whyItStays null unless it does
 * @param action removes it. It needs the table's lock.
 */
public record Removal(
    String kind, String name, long count, @Nullable String whyItStays, Runnable action) {
  public static Removal of(String kind, String name, long count, Runnable action) {
    return new Removal(kind, name, count, null, action);
  }

  public static Removal staying(String kind, String name, String why) {
    return new Removal(kind, name, 0, why, () -> {});
  }
}
