package io.sfmirror.rows;

import java.util.List;
import java.util.stream.IntStream;

/** Splits a list for calls and statements that take only so many items. */
public final class Batches {
  private Batches() {}

  public static <T> List<List<T>> of(List<T> items, int size) {
    return IntStream.iterate(0, from -> from < items.size(), from -> from + size)
        .mapToObj(from -> items.subList(from, Math.min(items.size(), from + size)))
        .toList();
  }
}
