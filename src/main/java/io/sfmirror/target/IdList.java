package io.sfmirror.target;

import java.util.List;

/**
 * Ids of one table's rows that are kept from run to run, until upkeep has dealt with them.
 *
 * <p>Its changes are durable at once, and are no part of a commit. An Id too many does no harm, as
 * Salesforce is asked again before a row is deleted.
 */
public interface IdList {
  IdSet ids();

  /** Adds those that it lacks. */
  void add(IdSet ids);

  void remove(List<String> ids);

  void clear();
}
