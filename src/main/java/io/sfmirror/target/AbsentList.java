package io.sfmirror.target;

import java.util.List;

/**
 * The Ids of a table's rows that a reconcile has not found in Salesforce. They are kept from run to
 * run, until the whole table can be judged.
 *
 * <p>Its changes are durable at once, and are no part of a commit. An Id too many does no harm, as
 * Salesforce is asked again before a row is deleted.
 */
public interface AbsentList {
  IdSet ids();

  /** Adds those that it lacks. */
  void add(IdSet absent);

  void remove(List<String> ids);

  void clear();
}
