package io.sfmirror.describe;

/** What a value is to a database. Salesforce's many field types come down to these. */
public enum ValueKind {
  ID,
  TEXT,
  BOOLEAN,
  INTEGER,
  DECIMAL,
  DATE,
  DATETIME,
  TIME;

  public boolean isText() {
    return this == ID || this == TEXT;
  }

  public boolean isNumber() {
    return this == INTEGER || this == DECIMAL;
  }
}
