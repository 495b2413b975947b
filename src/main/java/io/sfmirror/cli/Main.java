package io.sfmirror.cli;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Times;
import io.sfmirror.database.sql.JooqStart;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Shard;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.LogContext;
import io.sfmirror.text.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.logging.Handler;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. Results go to stdout; logs, progress and errors to stderr. */
@Command(
    name = "sfmirror",
    description = "Keeps tables in a relational database equal to objects in a Salesforce org.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    footer = {"", "Example:", "  sfmirror demo", "", "'sfmirror help COMMAND' explains a command."})
public final class Main {
  // In the order of the help.
  private static final Map<String, Function<Terminal, Object>> COMMANDS = commands();

  private Main() {}

  private static Map<String, Function<Terminal, Object>> commands() {
    Map<String, Function<Terminal, Object>> commands = new LinkedHashMap<>();
    commands.put("demo", DemoCommand::new);
    commands.put("setup", SetupCommand::new);
    commands.put("check", CheckCommand::new);
    commands.put("objects", ObjectsCommand::new);
    commands.put("fields", FieldsCommand::new);
    commands.put("init", InitCommand::new);
    commands.put("sync", SyncCommand::new);
    commands.put("run", RunCommand::new);
    commands.put("status", StatusCommand::new);
    commands.put("verify", VerifyCommand::new);
    commands.put("accept", AcceptCommand::new);
    commands.put("export", ExportCommand::new);
    commands.put("import-history", ImportHistoryCommand::new);
    commands.put("erase", EraseCommand::new);
    commands.put("remove", RemoveCommand::new);
    commands.put("rewrite-file", RewriteFileCommand::new);
    commands.put("schema", SchemaCommand::new);
    commands.put("simulate", SimulateCommand::new);
    commands.put("completion", CompletionCommand::new);
    commands.put("help", HelpCommand::new);
    return commands;
  }

  public static void main(String[] arguments) {
    CompilerHints.apply();
    if (arguments.length > 0 && arguments[0].equals("sync")) {
      Logs.silenceLibraries();
      JooqStart.inBackground();
    }
    Terminal terminal = Terminal.ofProcess();
    Shutdown shutdown = new Shutdown(terminal);
    shutdown.exit(run(terminal, arguments));
  }

  /** Runs one command, and returns its exit code. */
  public static int run(Terminal terminal, String... arguments) {
    // Reading each command's annotations takes time, so only the one that is called is added.
    CommandLine line =
        commandLine(
            terminal,
            name ->
                arguments.length == 0
                    || !COMMANDS.containsKey(arguments[0])
                    || name.equals(arguments[0]));
    Handler callersLog = LogContext.destination();
    try {
      if (arguments.length == 0) {
        line.usage(terminal.err());
        return ExitCode.USAGE.number();
      }
      return line.execute(arguments);
    } finally {
      LogContext.sendTo(callersLog);
      terminal.out().flush();
      terminal.err().flush();
    }
  }

  static CommandLine commandLine(Terminal terminal, Predicate<String> wanted) {
    CommandLine line = new CommandLine(new Main());
    String version = Main.class.getPackage().getImplementationVersion();
    line.getCommandSpec().version("sfmirror " + requireNonNullElse(version, "(not packaged)"));
    COMMANDS.forEach(
        (name, command) -> {
          if (wanted.test(name)) {
            line.addSubcommand(name, command.apply(terminal));
          }
        });
    return line.setOut(terminal.out())
        .setErr(terminal.err())
        .setExpandAtFiles(false)
        .registerConverter(Duration.class, converter(Times::positiveDuration))
        .registerConverter(Instant.class, converter(Times::instant))
        .registerConverter(Shard.class, converter(Shard::parse))
        .setParameterExceptionHandler(
            (problem, arguments) -> usageError(terminal, problem, List.of(arguments)))
        .setExecutionExceptionHandler((failure, command, parsed) -> terminal.fail(failure, false));
  }

  private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException("'" + text + "': " + e.getMessage());
      }
    };
  }

  private static int usageError(
      Terminal terminal, CommandLine.ParameterException problem, List<String> arguments) {
    CommandLine command = problem.getCommandLine();
    String hint = "";
    if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      Set<String> known = new TreeSet<>(command.getSubcommands().keySet());
      known.addAll(command.getCommandSpec().optionsMap().keySet());
      hint = Suggestions.didYouMean(unmatched.getUnmatched().get(0), known);
    }
    String message = requireNonNullElse(problem.getMessage(), "").replaceFirst("^Error: ", "");
    return terminal.fail(
        Failure.usage(
            message + "." + hint, "See: " + command.getCommandSpec().qualifiedName() + " --help"),
        arguments.contains("--json"));
  }
}
