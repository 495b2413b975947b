package io.sfmirror.config;

/** What happens to a row that Salesforce no longer has. */
public enum DeleteMode {
  REMOVE,
  FLAG,
  IGNORE
}
