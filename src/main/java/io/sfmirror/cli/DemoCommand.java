package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;

import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import io.sfmirror.simulator.OrgServer;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.simulator.SimulatedObject;
import io.sfmirror.simulator.SimulatedOrg;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** Runs the real commands against the simulated org, in a temporary folder. */
@Command(
    description = "Show the whole story on a simulated org and an embedded database.",
    abbreviateSynopsis = true,
    footer = {"", "Example:", "  sfmirror demo"})
final class DemoCommand extends Subcommand {
  private static final String NEXT_STEPS =
      """
      To mirror a real org, create an external client app with the client credentials
      flow (docs/jobs/first-replica.md). Then run sfmirror setup, or save this as
      sfmirror.yaml:

        salesforce:
          url: https://YOUR-DOMAIN.my.salesforce.com
          clientId: ${SF_CLIENT_ID}
          clientSecret: ${SF_CLIENT_SECRET}
        objects: [Account, Contact]
        newObjects: create

      Then run: sfmirror check, sfmirror sync. The rows go to salesforce.duckdb,
      unless target.url names another database.
      """;

  DemoCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException, SQLException {
    Instant start = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(8));
    SimulatedOrg org = new SimulatedOrg(() -> start);
    List<String> ids = new SampleOrg(org, 1, 9).ids("Account");
    SimulatedObject accounts = org.object("Account");
    Path folder = Files.createTempDirectory("sfmirror-demo");
    try (OrgServer simulator = new OrgServer(org, 0)) {
      Path config =
          Files.writeString(
              folder.resolve("sfmirror.yaml"),
              SimulateCommand.config(simulator, "{name: Account, history: true}"));
      step(
          "1. A simulated org has nine accounts. Create their table in DuckDB, with history.",
          "init",
          config,
          org);
      step("2. The first sync merges all nine.", "sync", config, org);
      step("3. Nothing has changed, so the second reads no rows.", "sync", config, org);
      Instant beforeTheEdits = org.now();
      org.advance(Duration.ofMinutes(30));
      accounts.update(ids.get(0), Map.of("Name", "Acme Rockets"));
      step("4. Someone renames Acme. One row is merged.", "sync", config, org);
      org.advance(Duration.ofMinutes(30));
      accounts.delete(ids.get(8));
      step("5. Someone deletes Ironwood. It leaves the table.", "sync", config, org);
      Path database = folder.resolve("salesforce.duckdb");
      show("6. The table sf_account now:", database, "FROM sf_account");
      String time = "'" + beforeTheEdits + "'";
      show(
          "7. And as it was before those two changes:",
          database,
          "FROM sf_account_versions\nWHERE _valid_from <= "
              + time
              + "\n  AND (_valid_to > "
              + time
              + " OR _valid_to IS NULL)");
      terminal.out().print(NEXT_STEPS);
      return ExitCode.OK.number();
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private void step(String story, String command, Path config, SimulatedOrg org) {
    org.advance(Duration.ofHours(1));
    terminal.println(story);
    terminal.println("$ sfmirror " + command);
    int code = Main.run(terminal, command, "--config", config.toString());
    if (code != 0) {
      throw new Failure(
          Failure.Code.BUG,
          "The demo stopped, as " + command + " ended with exit code " + code + ".",
          "Report the output above.");
    }
    terminal.out().println();
  }

  private void show(String story, Path database, String from) throws SQLException {
    String query = "SELECT id, name, industry, numberofemployees " + from + " ORDER BY name;";
    TextTable table =
        new TextTable(
            List.of(text("id"), text("name"), text("industry"), number("numberofemployees")));
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:" + database);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      while (row.next()) {
        table.add(
            List.of(row.getString(1), row.getString(2), row.getString(3), row.getLong(4)),
            List.of());
      }
    }
    terminal.println(story);
    terminal.println(query);
    table.print(terminal);
    terminal.out().println();
  }
}
