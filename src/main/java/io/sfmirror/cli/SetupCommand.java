package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;

import io.sfmirror.command.OrgSurvey;
import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.ExitCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Ask for the org, the login and the database, and write a config.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "Secrets are asked for, or taken from the variables SF_CLIENT_SECRET and",
      "DB_PASSWORD. The config holds none, not even a postgresql:// URL's password.",
      "",
      "Example:",
      "  sfmirror setup --url acme.my.salesforce.com --objects Account,Contact"
    })
final class SetupCommand extends Subcommand {
  @Option(names = "--url", paramLabel = "URL", description = "The org's My Domain.")
  String url = "";

  @Option(
      names = "--client-id",
      paramLabel = "KEY",
      description = "The app's consumer key (default: $SF_CLIENT_ID).")
  String clientId = "";

  @Option(
      names = "--username",
      paramLabel = "NAME",
      description = "Log in with JWT bearer, as this user.")
  String username = "";

  @Option(
      names = "--private-key-file",
      paramLabel = "FILE",
      description = "The key for JWT bearer.")
  String privateKeyFile = "";

  @Option(
      names = "--cli-alias",
      paramLabel = "ALIAS",
      description = "Use this login of the Salesforce CLI.")
  String cliAlias = "";

  @Option(
      names = "--database",
      paramLabel = "URL",
      description = "A JDBC or postgresql:// URL (default: the file salesforce.duckdb).")
  String database = "";

  @Option(
      names = "--db-user",
      paramLabel = "NAME",
      description = "The database user (default: $DB_USER).")
  String dbUser = "";

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      description = "The schema (default: the connection's).")
  String schema = "";

  @Option(
      names = "--objects",
      paramLabel = "A,B",
      description =
          "Names and patterns (default: the usual standard objects, and all custom ones).")
  String objects = "";

  @Option(names = "--no-lookups", description = "Do not add User and RecordType.")
  boolean noLookups;

  @Option(names = "--no-rates", description = "Do not add the tables of exchange rates.")
  boolean noRates;

  @Option(names = "--snake-case", description = "Name columns as in stage_name, not stagename.")
  boolean snakeCase;

  @Option(
      names = "--history",
      paramLabel = "A,B",
      description = "Keep the past states of these objects' rows.")
  String history = "";

  @Option(
      names = "--files",
      paramLabel = "DIR",
      description = "Download files to this s3:// URL, or directory (relative to the config).")
  String files = "";

  @Option(names = "--exclude", paramLabel = "RULE,...", description = "Fields that are never read.")
  List<String> exclude = new ArrayList<>();

  @Option(
      names = "--hash",
      paramLabel = "RULE,...",
      description = "Fields that are stored as hashes.")
  List<String> hash = new ArrayList<>();

  @Option(names = "--no-input", description = "Ask nothing, even on a terminal.")
  boolean noInput;

  @Option(names = "--force", description = "Replace a config that exists.")
  boolean force;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The file to write (default: sfmirror.yaml).")
  Path configFile = Path.of("sfmirror.yaml");

  SetupCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() {
    Logs.install(terminal, /* verbose= */ false, /* json= */ false);
    try {
      return setUp(new Questions(terminal, !noInput));
    } catch (Cancellation e) {
      // Ctrl-C or Ctrl-D leaves the cursor behind the question, so the error needs a new line.
      terminal.out().println();
      // A Cancellation sets the thread's interrupt flag. It ends here, so the flag is cleared.
      Thread.interrupted();
      throw Failure.usage("setup was stopped, and wrote nothing.", "", e);
    }
  }

  private int setUp(Questions questions) {
    if (Files.exists(configFile)
        && !force
        && !questions.confirm(configFile + " exists. Replace it?", false)) {
      throw Failure.usage(
          configFile + " exists, and was left as it is.",
          "Add --force to replace it, or name another file with --config.");
    }
    SetupSession session = new SetupSession(terminal, questions, configFile);
    SetupConnections connections = new SetupConnections(session, this);
    OrgSurvey org = new OrgSurvey(connections.salesforce());
    connections.database();
    session.draft.snakeCase =
        snakeCase || questions.confirm("Use snake case, as in stage_name for StageName?", false);
    new SetupObjects(session, this, org).choose();
    save(session.draft);
    printNextSteps(connections.unsetVariables());
    return ExitCode.OK.number();
  }

  private void save(ConfigDraft draft) {
    Path keyFile = configFile.resolveSibling(ConfigDraft.HASH_KEY_FILE);
    try {
      // A key that exists is kept, as a new one would change every hash.
      if (!draft.hash.isEmpty() && Files.notExists(keyFile)) {
        createKey(keyFile);
        terminal.say(
            "Wrote a new hash key to "
                + keyFile
                + ". Back it up, and keep it out of version control.");
      }
      Files.writeString(configFile, draft.text());
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot write " + configFile + " or its key (" + TextFiles.reason(e) + ").",
          "Name a file in a folder that you can write to, with --config.",
          e);
    }
    terminal.say("Wrote " + configFile + ".");
  }

  private static void createKey(Path file) throws IOException {
    byte[] key = new byte[32];
    new SecureRandom().nextBytes(key);
    Path folder = Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
    // A temporary file can be read by its owner alone.
    Files.move(
        Files.writeString(
            Files.createTempFile(folder, "key", null), HexFormat.of().formatHex(key) + "\n"),
        file);
  }

  private void printNextSteps(List<String> unsetVariables) {
    String option = configFile.equals(Path.of("sfmirror.yaml")) ? "" : " -c " + configFile;
    terminal.say("Next:");
    unsetVariables.forEach(name -> terminal.println("  export " + name + "=..."));
    Stream.of("check", "sync")
        .forEach(command -> terminal.println("  sfmirror " + command + option));
  }
}
