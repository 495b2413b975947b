package io.sfmirror.salesforce.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Wait;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.secret.Secrets;
import io.sfmirror.threads.Threads;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Borrows a login from the Salesforce CLI. */
final class CliLogin {
  private static final int TIMEOUT_SECONDS = 120;

  private final String alias;
  private final Map<String, String> environment;

  CliLogin(String alias, Map<String, String> environment) {
    // On Windows sf is a batch file, whose arguments a shell reads.
    if (!alias.matches("\\w[\\w.@+ -]*")) {
      throw Failure.usage(
          "cliAlias cannot be '" + alias + "'.", "Give an alias or username from 'sf org list'.");
    }
    this.alias = alias;
    this.environment = environment;
  }

  OrgSession login(Secrets secrets) {
    JsonNode org = run("org", "display");
    String token = org.path("accessToken").asText();
    // Since May 2026 that command hides the token, and another one shows it.
    if (token.isEmpty() || token.startsWith("[REDACTED]")) {
      token = run("org", "auth", "show-access-token").path("accessToken").asText();
    }
    return OrgSession.of(
        secrets.addToken(token),
        org.path("instanceUrl").asText(),
        org.path("id").textValue(),
        org.path("username").textValue(),
        null);
  }

  private JsonNode run(String... words) {
    List<String> command = new ArrayList<>(List.of(executable()));
    command.addAll(List.of(words));
    command.addAll(List.of("--target-org", alias, "--json"));
    try {
      String output = Wait.during("the Salesforce CLI", () -> outputOf(command));
      // Notices about updates may come first.
      JsonNode reply = Json.MAPPER.readTree(output.substring(Math.max(0, output.indexOf('{'))));
      if (reply.path("status").asInt(1) != 0) {
        throw failed(reply.path("message").asText("no answer"));
      }
      return reply.path("result");
    } catch (IOException e) {
      // The exception may quote the output, token and all.
      throw failed("it did not run, or did not answer in JSON");
    }
  }

  private String outputOf(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    process.getOutputStream().close();
    // On a thread of its own, as reading from a process heeds no time-out and no interrupt.
    FutureTask<byte[]> output = new FutureTask<>(process.getInputStream()::readAllBytes);
    Threads.daemon("sf-output", output).start();
    try {
      return new String(output.get(TIMEOUT_SECONDS, TimeUnit.SECONDS), UTF_8);
    } catch (ExecutionException e) {
      throw new IOException(e);
    } catch (TimeoutException e) {
      kill(process);
      throw failed("no answer within " + TIMEOUT_SECONDS + " seconds");
    } catch (InterruptedException e) {
      kill(process);
      throw Cancellation.ofThisThread();
    }
  }

  /** sf is a script, whose child does the work. */
  private static void kill(Process process) {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }

  private String executable() {
    String name = File.separatorChar == '\\' ? "sf.cmd" : "sf";
    return Stream.of(
            environment
                .getOrDefault("PATH", environment.getOrDefault("Path", ""))
                .split(File.pathSeparator, -1))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> new File(folder, name))
        .filter(file -> file.isFile() && file.canExecute())
        .findFirst()
        .orElseThrow(
            () ->
                Failure.usage(
                    "cliAlias needs the Salesforce CLI, and sf is not on the PATH.",
                    "Install it, or use another login flow."))
        .getPath();
  }

  private Failure failed(String why) {
    return new Failure(
        Failure.Code.SALESFORCE_ACCESS,
        "The Salesforce CLI gave no login for '" + alias + "' (" + why + ").",
        "Log in with: sf org login web --alias " + alias);
  }
}
