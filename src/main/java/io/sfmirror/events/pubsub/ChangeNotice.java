package io.sfmirror.events.pubsub;

import java.time.Instant;

/**
 * What a change event says of one record: that it has changed, and not how.
 *
 * @param id in 18 characters
 * @param committedAt by Salesforce's clock, in whole seconds
 * @param isDelete whether the change was a delete. The record may have been undeleted since.
 */
public record ChangeNotice(String id, Instant committedAt, boolean isDelete) {
  /** One notice for two changes of the record, in whichever order they arrived. */
  public ChangeNotice and(ChangeNotice other) {
    return new ChangeNotice(
        id,
        other.committedAt.isAfter(committedAt) ? other.committedAt : committedAt,
        isDelete || other.isDelete);
  }
}
