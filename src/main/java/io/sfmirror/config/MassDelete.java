package io.sfmirror.config;

/** What happens when many rows vanish from Salesforce with no record of their deletion. */
public enum MassDelete {
  /** Allows it for objects whose rows are known to be short-lived, and guards the others. */
  AUTO,
  GUARD,
  ALLOW
}
