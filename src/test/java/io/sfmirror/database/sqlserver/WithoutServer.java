package io.sfmirror.database.sqlserver;

import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config;
import io.sfmirror.database.dialect.TemplateFiles;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.secret.Secrets;
import io.sfmirror.support.Scenario;
import java.util.List;
import java.util.Map;

/** SQL Server's SQL, where there is nothing to send it to. */
final class WithoutServer {
  private WithoutServer() {}

  static Sql sql(Scenario scenario) {
    Config config = Configs.read(scenario.writeConfig(), Map.of(), new Secrets());
    SqlServer dialect = new SqlServer();
    return new Sql(
        dialect, new TemplateFiles(dialect, List.of("sqlserver"), null), config.target(), "crm");
  }
}
