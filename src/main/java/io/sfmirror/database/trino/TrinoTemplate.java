package io.sfmirror.database.trino;

import io.sfmirror.database.dialect.TemplateSpec;

/** The templates that only Trino has. */
enum TrinoTemplate implements TemplateSpec {
  ADD_FILES("table location"),
  FINISH_ALTER_COLUMN("table name newColumn hasOldColumn"),
  FIND_QUERIES("tag"),
  CANCEL_QUERY("query message"),
  COUNT_SNAPSHOTS("snapshots table since"),
  COMPACT("catalog table keepSnapshots keepOrphans");

  private final String variables;

  TrinoTemplate(String variables) {
    this.variables = variables;
  }

  @Override
  public String variableNames() {
    return variables;
  }
}
