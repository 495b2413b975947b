package io.sfmirror.support;

/**
 * A number of rows under the name that it has in a command's JSON, as in {@code
 * changes(updated(1))}.
 */
public record Count(String field, long rows) {
  public static Count inserted(long rows) {
    return new Count("inserted", rows);
  }

  public static Count updated(long rows) {
    return new Count("updated", rows);
  }

  public static Count deleted(long rows) {
    return new Count("deleted", rows);
  }

  public static Count missing(long rows) {
    return new Count("missing", rows);
  }

  public static Count extra(long rows) {
    return new Count("extra", rows);
  }

  public static Count different(long rows) {
    return new Count("different", rows);
  }

  public static Count pending(long rows) {
    return new Count("pending", rows);
  }
}
