package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.cli.Main;
import io.sfmirror.cli.Terminal;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Simulator;
import io.sfmirror.support.TestDatabase.Kind;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A simulated org, an empty schema and a config between them. Commands run as a user's would, in
 * this process.
 *
 * <p>A fault that never fires, or whose own code throws, fails the test when it is replaced or when
 * the scenario closes.
 *
 * <p>Tests run side by side in one JVM, each with its own org, schema and log. The org has a clock
 * that the test moves. Faults go in through on, before, refuse, tamper, whenLogged and whenAt.
 */
public final class Scenario implements AutoCloseable {
  public static final Instant START = Instant.parse("2026-03-04T09:00:00Z");

  // Two builds on one machine begin at different ports.
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 16) * 500);

  public final Org org = new Org(() -> START);
  public final Simulator simulator;
  public final Tables db;
  public final String schema = TestDatabase.newSchema();
  public final Map<String, String> environment = new HashMap<>();
  public final Map<String, String> salesforce = new LinkedHashMap<>();
  public final Map<String, String> target = new LinkedHashMap<>();
  public final Map<String, String> defaults = new LinkedHashMap<>();
  public final Map<String, String> top =
      new LinkedHashMap<>(Map.of("objects", "[Account]", "retryDelay", "1ms", "retries", "2"));
  public final List<Request> requests = new CopyOnWriteArrayList<>();
  public final Path folder;

  /** All that the commands have printed so far. */
  public final StringBuffer printed = new StringBuffer();

  /** The lines that the commands log, as they come. */
  public final Log log = new Log();

  private final Faults faults = new Faults();
  private final String ownUrl;
  private boolean keepsDatabaseOpen = true;

  public Scenario(TestDatabase database, Path folder) throws IOException {
    this.folder = folder;
    simulator = new Simulator(org, 0);
    db = new Tables(database, folder, schema);
    simulator.hook(
        (request, normal) -> {
          requests.add(request);
          return faults.handle(request, normal);
        });
    salesforce.putAll(
        Map.of(
            "url",
            simulator.url(),
            "clientId",
            Logins.CLIENT_ID,
            "clientSecret",
            Logins.CLIENT_SECRET));
    ownUrl = database.url(folder);
    target.putAll(Map.of("url", ownUrl, "schema", schema));
    if (database.user() != null) {
      target.putAll(Map.of("user", database.user(), "password", database.password()));
    }
    if (database.stagesParquet()) {
      target.put("staging", "staging");
    }
    if (database.is(Kind.H2)) {
      target.put("templates", Path.of("sample-config/h2").toAbsolutePath().toString());
    }
    if (database.isBabelfish()) {
      target.put("templates", Path.of("src/test/resources/babelfish").toAbsolutePath().toString());
    }
  }

  /** Account, with a name and these fields. */
  public OrgObject accounts(String... fields) {
    return org.define(
        Describes.object(
            "Account",
            "001",
            Stream.concat(Stream.of("Name:string:255"), Stream.of(fields)).toArray(String[]::new)));
  }

  public OrgObject contacts() {
    return org.define(Describes.object("Contact", "003", "Name:string:255"));
  }

  public OrgObject sharesWithoutDeleteLog() {
    return org.define(
        Describes.bare("AccountShare", "00r", "Id:id", "Name:string:9", "LastModifiedDate:datetime")
            .put("replicateable", false));
  }

  /** Inserts rows that have only a name. */
  public List<String> insert(OrgObject object, int rows) {
    return IntStream.range(0, rows)
        .mapToObj(i -> object.insert(Map.of("Name", "Row " + i)))
        .toList();
  }

  /** Makes Account the only object, with these settings in YAML's flow style. */
  public void account(String settings) {
    top.put("objects", "[{name: Account, " + settings + "}]");
  }

  /**
   * A loopback port on which nothing listens. It lies below those that the system hands out, so the
   * servers of other tests cannot get it meanwhile.
   */
  public static int closedPort() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        continue;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Moves the org's clock on. */
  public void passMinutes(long minutes) {
    org.advance(Duration.ofMinutes(minutes));
  }

  public void passHours(long hours) {
    org.advance(Duration.ofHours(hours));
  }

  public void passDays(long days) {
    org.advance(Duration.ofDays(days));
  }

  /** Leaves the org this many API calls above sfmirror's reserve. */
  public void leaveApiCalls(int calls) {
    salesforce.put("apiReserve", "100");
    org.limitApiCalls(0, 100 + calls);
  }

  /** Lets the hook see every request. Nothing is checked, so for a fault use one of the next. */
  public void hook(Hook hook) {
    faults.uncheckedHook(hook);
  }

  /** Lets the hook handle these requests, of which there must be one. */
  public void on(Predicate<Request> which, Hook hook) {
    faults.onRequest(which, hook);
  }

  /** Makes the change just before each of these requests is answered. */
  public void before(Predicate<Request> which, Runnable change) {
    on(
        which,
        (request, normal) -> {
          change.run();
          return normal.get();
        });
  }

  public void refuse(Predicate<Request> which, String code, String message) {
    on(which, (request, normal) -> new Refusal(code, message).replyTo(request));
  }

  /** Lets the hook handle every request. It must replace or change at least one reply. */
  public void tamper(Hook hook) {
    faults.onReplies(hook);
  }

  /** Edits the text of every reply. The edit must change at least one. */
  public void editReplies(UnaryOperator<String> edit) {
    tamper((request, normal) -> normal.get().edited(edit));
  }

  /** From here on the org answers as it should. */
  public void endFault() {
    hook(Hook.NONE);
  }

  /**
   * Runs the action when a command first logs a line in which the pattern is found. The command
   * waits meanwhile. With --verbose each SQL statement is logged just before it is sent, so this
   * can act between two statements.
   */
  public void whenLogged(String pattern, Runnable action) {
    whenLogged(Pattern.compile(pattern).asPredicate(), action);
  }

  public void whenLogged(Predicate<String> line, Runnable action) {
    faults.onLine(line, action);
  }

  /** Runs the action while a sync with --verbose waits at the point. */
  public void whenAt(PausePoint point, Runnable action) {
    faults.onLine(point.watcher(), action);
  }

  /** Overrides keys of the database's dialect.properties. */
  public void overrideDialect(String... lines) {
    try {
      Path templates = Files.createDirectories(folder.resolve("templates"));
      if (target.containsKey("templates")
          && !target.get("templates").equals(templates.toString())) {
        try (Stream<Path> files = Files.list(Path.of(target.get("templates")))) {
          for (Path file : files.toList()) {
            Files.copy(file, templates.resolve(file.getFileName()));
          }
        }
      }
      Files.write(
          templates.resolve("dialect.properties"),
          List.of(lines),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      target.put("templates", templates.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The last command's requests of an operation. */
  public List<Request> sent(String operation) {
    return requests.stream().filter(request -> request.operation().equals(operation)).toList();
  }

  /** The last command's queries for an object's rows or Ids, through these operations. */
  public List<String> queries(OrgObject object, String... operations) {
    return Stream.of(operations)
        .flatMap(operation -> sent(operation).stream())
        .map(Request::soql)
        .filter(soql -> soql.matches("SELECT (?!COUNT).* FROM " + object.name() + "\\b.*"))
        .toList();
  }

  /**
   * The last command asked only for recent changes, and for rows by their own or their parents'
   * Ids. A whole read or a reconcile would also have left the table right, and so would hide a
   * wrong window.
   */
  public void assertReadOnlyChanges(OrgObject object) {
    assertThat(queries(object, "queryAll", "bulk.create"))
        .isNotEmpty()
        .allMatch(soql -> soql.contains(" >= ") || soql.matches(".*(Id|__c) IN \\(.*"));
  }

  public Path writeConfig() {
    StringBuilder yaml = new StringBuilder();
    Map.of("salesforce", salesforce, "target", target, "defaults", defaults)
        .forEach(
            (section, values) -> {
              yaml.append(section).append(":\n");
              values.forEach(
                  (key, value) ->
                      yaml.append("  ")
                          .append(key)
                          .append(": '")
                          .append(value.replace("'", "''"))
                          .append("'\n"));
            });
    top.forEach((key, value) -> yaml.append(key).append(": ").append(value).append('\n'));
    return write("sfmirror.yaml", yaml.toString());
  }

  public Path write(String name, String text) {
    try {
      Files.createDirectories(folder.resolve(name).getParent());
      return Files.writeString(folder.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The command line for another process, which this one then leaves the database file to. */
  public String[] arguments(String... command) {
    db.closeFile();
    return withConfig(command);
  }

  String[] withConfig(String... command) {
    requests.clear();
    return Stream.concat(Stream.of(command), Stream.of("--config", writeConfig().toString()))
        .toArray(String[]::new);
  }

  public Result run(String... command) {
    return runWith(withConfig(command));
  }

  Result runWith(String[] arguments) {
    return runWith(arguments, new StringWriter());
  }

  Result runWith(String[] arguments, StringWriter out) {
    Consumer<String> listener = log::add;
    Result result = main(environment, null, out, listener.andThen(faults::logged), arguments);
    printed.append(result.out()).append(result.err());
    return result;
  }

  /** As on a terminal, at which someone types these lines. All of them must be asked for. */
  public Result onTerminal(List<String> typed, String... arguments) {
    Deque<String> lines = new ArrayDeque<>(typed);
    Terminal.Keyboard keyboard =
        new Terminal.Keyboard() {
          @Override
          public String readLine() {
            return lines.poll();
          }

          @Override
          public String readSecret() {
            return lines.poll();
          }
        };
    Result result = main(environment, keyboard, new StringWriter(), line -> {}, arguments);
    assertThat(lines).as("answers left over after %s", result).isEmpty();
    return result;
  }

  public static Result main(Map<String, String> environment, String... arguments) {
    return main(environment, null, new StringWriter(), line -> {}, arguments);
  }

  private static Result main(
      Map<String, String> environment,
      Terminal.Keyboard keyboard,
      StringWriter out,
      Consumer<String> logListener,
      String... arguments) {
    StringWriter err = new StringWriter();
    PrintWriter log =
        new PrintWriter(err) {
          @Override
          public void println(String line) {
            super.println(line);
            logListener.accept(line);
          }
        };
    int code = Main.run(new Terminal(new PrintWriter(out), log, environment, keyboard), arguments);
    return new Result(code, out.toString(), err.toString());
  }

  public Result json(String command, String... options) {
    return run(
        Stream.concat(Stream.of(command, "--json"), Stream.of(options)).toArray(String[]::new));
  }

  public Result init(String... options) {
    keepDatabaseOpen();
    return json("init", options).exits(Exit.OK);
  }

  /** For a test that copies, moves or reads a database's file. It must come before any command. */
  public void closeDatabaseAfterEachCommand() {
    keepsDatabaseOpen = false;
  }

  private void keepDatabaseOpen() {
    if (keepsDatabaseOpen && ownUrl.equals(target.get("url"))) {
      db.keepFileOpen();
    } else {
      db.closeFile();
    }
  }

  /** A sync that must succeed. */
  public Result sync(String... options) {
    keepDatabaseOpen();
    return json("sync", options).exits(Exit.OK);
  }

  /** A sync that must end with just one problem, of this kind. */
  public Result syncFinding(String kind, String... options) {
    return json("sync", options).exits(Exit.PARTIAL).hasProblem(kind);
  }

  /** Accepts the object's one problem of this kind, which must be open. */
  public void accept(String object, String kind) {
    assertThat(json("accept", object, "--kind", kind).exits(Exit.OK).kinds("accepted"))
        .containsExactly(kind);
  }

  /**
   * Creates and loads the tables, an hour after the rows were made and an hour before the test goes
   * on.
   */
  public Result load() {
    passHours(1);
    Result result = sync("--create-missing");
    passHours(1);
    return result;
  }

  public void assertMirrored(OrgObject object) {
    assertMirrored(object, row -> true);
  }

  public void assertMirrored(OrgObject object, Predicate<Map<String, String>> wanted) {
    String where = "flag".equals(defaults.get("deletes")) ? "WHERE [_deleted_at] IS NULL" : "";
    db.assertEqual("sf_" + object.name().toLowerCase(Locale.ROOT), object, wanted, where);
  }

  /** If the test has failed already, JUnit and try-with-resources report that failure first. */
  @Override
  public void close() {
    simulator.close();
    db.close();
    faults.checkAll();
  }
}
