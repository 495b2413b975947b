package io.sfmirror.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Splits a list for calls and statements that take only so many items. */
public final class Batches {
  /** A list of this many Ids is within every database's limits for one statement. */
  public static final int IDS_PER_STATEMENT = 500;

  private Batches() {}

  public static <T> List<List<T>> of(List<T> items, int size) {
    return IntStream.iterate(0, from -> from < items.size(), from -> from + size)
        .mapToObj(from -> items.subList(from, Math.min(items.size(), from + size)))
        .toList();
  }

  /** Batches whose sizes add up to no more than the limit. A larger item is a batch of its own. */
  public static <T> List<List<T>> bySize(List<T> items, long limit, ToLongFunction<T> sizeOf) {
    List<List<T>> batches = new ArrayList<>();
    long room = 0;
    for (T item : items) {
      long size = sizeOf.applyAsLong(item);
      if (batches.isEmpty() || size > room) {
        batches.add(new ArrayList<>());
        room = limit;
      }
      batches.get(batches.size() - 1).add(item);
      room -= size;
    }
    return batches;
  }
}
