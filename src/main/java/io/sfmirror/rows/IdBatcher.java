package io.sfmirror.rows;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Gathers Ids and hands them on a batch at a time. */
public final class IdBatcher {
  private final int size;
  private final Consumer<List<String>> action;
  private final Set<String> pending = new LinkedHashSet<>();

  public IdBatcher(int size, Consumer<List<String>> action) {
    this.size = size;
    this.action = action;
  }

  public void add(String id) {
    pending.add(id);
    if (pending.size() >= size) {
      flush();
    }
  }

  /** A batch whose action fails stays pending. */
  public void flush() {
    if (!pending.isEmpty()) {
      action.accept(List.copyOf(pending));
      pending.clear();
    }
  }
}
