package io.sfmirror.target;

import io.sfmirror.rows.Batches;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A set of Ids that stays in the target, as a query, so that memory does not grow with it. It is
 * worked out anew each time it is used.
 */
public interface IdSet {
  IdSet in(IdSet other);

  IdSet notIn(IdSet other);

  IdSet among(List<String> ids);

  /** Those of the Ids that it has. Unlike {@link #among}, it takes any number of them. */
  default Set<String> findAll(Collection<String> ids) {
    Set<String> found = new TreeSet<>();
    Batches.of(List.copyOf(ids), Batches.IDS_PER_STATEMENT)
        .forEach(batch -> found.addAll(among(batch).first(Integer.MAX_VALUE)));
    return found;
  }

  long count();

  List<String> first(int most);

  /** The next Ids, in an order of the target's choosing. Null is the start. */
  List<String> next(@Nullable String after, int most);

  /** Hands over the Ids a page at a time. The action may use the table and its stage. */
  void forEachPage(Consumer<List<String>> action);
}
