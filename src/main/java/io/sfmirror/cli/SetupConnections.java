package io.sfmirror.cli;

import static io.sfmirror.cli.ConfigDraft.quoted;
import static io.sfmirror.cli.ConfigDraft.variable;

import io.sfmirror.command.Check;
import io.sfmirror.config.Config;
import io.sfmirror.config.OrgUrls;
import io.sfmirror.database.Target;
import io.sfmirror.database.postgresql.LibpqUrl;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.secret.Secrets;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The first two steps of {@code setup}. Each ends with a connection that has been tested. */
final class SetupConnections {
  private static final String CLIENT_ID = "SF_CLIENT_ID";
  private static final String CLIENT_SECRET = "SF_CLIENT_SECRET";
  private static final String DB_USER = "DB_USER";
  private static final String DB_PASSWORD = "DB_PASSWORD";
  private static final String DUCKDB = "jdbc:duckdb:";

  private final SetupSession session;
  private final Questions questions;
  private final Map<String, String> environment;
  // The command's options. Answers overwrite them, so a retry offers the last answer as its
  // default.
  private final SetupCommand given;
  private boolean isRetry;

  SetupConnections(SetupSession session, SetupCommand given) {
    this.session = session;
    this.questions = session.questions;
    this.environment = session.environment;
    this.given = given;
  }

  Salesforce salesforce() {
    return session.untilItWorks(
        "salesforce",
        retry -> {
          isRetry = retry;
          askForLogin(session.draft.salesforce);
          Config config = session.config();
          Salesforce salesforce =
              new Salesforce(
                  config.salesforce(), config.retries(), session.terminal.secrets(), environment);
          Check.ofLogin(salesforce).forEach(session::show);
          return salesforce;
        });
  }

  private void askForLogin(Map<String, String> keys) {
    keys.clear();
    String flow = flow();
    if (flow.equals("cli")) {
      given.cliAlias =
          required("The org's alias in the Salesforce CLI", given.cliAlias, "--cli-alias");
      keys.put("cliAlias", quoted(given.cliAlias));
      return;
    }
    given.url = required("The org's My Domain, such as acme.my.salesforce.com", given.url, "--url");
    keys.put("url", quoted(orgUrl(given.url)));
    given.clientId =
        required(
            "The app's consumer key",
            orVariable(given.clientId, CLIENT_ID),
            "--client-id or " + CLIENT_ID);
    keys.put("clientId", textOrVariable(given.clientId, CLIENT_ID));
    if (flow.equals("jwt")) {
      given.username = required("The user's name", given.username, "--username");
      given.privateKeyFile =
          required("The private key's file", given.privateKeyFile, "--private-key-file");
      keys.put("username", quoted(given.username));
      keys.put("privateKeyFile", quoted(new File(given.privateKeyFile).getAbsolutePath()));
    } else if (hasSecret("The app's consumer secret", CLIENT_SECRET)) {
      keys.put("clientSecret", variable(CLIENT_SECRET));
    } else {
      throw Failure.usage(
          "The app's consumer secret is missing.",
          "Type it, or put it in the variable " + CLIENT_SECRET + ".");
    }
  }

  private String flow() {
    String implied =
        !given.cliAlias.isEmpty()
            ? "cli"
            : given.username.isEmpty() && given.privateKeyFile.isEmpty() ? "secret" : "jwt";
    if (!questions.canAsk() || (!isRetry && !(implied.equals("secret") && given.url.isEmpty()))) {
      return implied;
    }
    session.say(
        "You can log in with an app's consumer secret (secret), with its private key (jwt), or"
            + " through the Salesforce CLI (cli). docs/jobs/first-replica.md has the steps for the"
            + " app.");
    String flow = questions.ask("Log in with", implied).toLowerCase(Locale.ROOT);
    if (!List.of("secret", "jwt", "cli").contains(flow)) {
      throw Failure.usage("There is no such login.", "Answer secret, jwt or cli.");
    }
    return flow;
  }

  /** Only the host is kept, as a pasted URL may have a session in it. */
  private static String orgUrl(String typed) {
    try {
      return OrgUrls.parse(typed).toString();
    } catch (IllegalArgumentException e) {
      throw Failure.usage("That is not an org's address: " + e.getMessage() + ".", "", e);
    }
  }

  void database() {
    session.untilItWorks(
        "database",
        retry -> {
          isRetry = retry;
          askForDatabase(session.draft.target);
          try (Target target = Wiring.targetOf(session.config())) {
            Check.ofDatabase(target).forEach(session::show);
          }
          return true;
        });
  }

  private void askForDatabase(Map<String, String> keys) {
    keys.clear();
    if (given.database.isEmpty() || isRetry) {
      if (questions.canAsk()) {
        session.say("The rows can go to any of these databases:");
        Wiring.exampleUrls().forEach(url -> session.say("  " + url));
        session.say("A postgresql:// URL works too. Leave its password out to type it unseen.");
      }
      given.database =
          questions.ask(
              "The database",
              given.database.isEmpty() ? DUCKDB + "salesforce.duckdb" : given.database);
      // What else the options leave out is asked for only if the database was.
      isRetry = true;
    }
    String typed = given.database;
    // A URL that is refused may have a password, so it must not be shown as the next default.
    given.database = "";
    LibpqUrl libpq = LibpqUrl.isOne(typed) ? LibpqUrl.parse(typed) : null;
    String url = libpq == null ? typed : libpq.jdbcUrl();
    if (Secrets.isInUrl(url)) {
      throw Failure.usage(
          "The database's URL has a password, which would end up in the config.",
          "Leave it out. It is asked for, or taken from the variable " + DB_PASSWORD + ".");
    }
    if (!url.toLowerCase(Locale.ROOT).startsWith("jdbc:")) {
      throw Failure.usage(
          "The database's URL must begin with jdbc: or postgresql://.",
          "Write it as in postgresql://localhost/crm or " + DUCKDB + "salesforce.duckdb.");
    }
    given.database = url;
    keys.put("url", quoted(url));
    if (!url.toLowerCase(Locale.ROOT).startsWith(DUCKDB)) {
      askForDatabaseLogin(
          keys, libpq == null ? "" : libpq.user(), libpq == null ? "" : libpq.password().reveal());
      if (isRetry) {
        given.schema = questions.ask("The schema, unless it is the connection's own", given.schema);
      }
    }
    if (!given.schema.isEmpty()) {
      keys.put("schema", quoted(given.schema));
    }
  }

  /** What the URL has of the login is not asked for, and wins over the variables. */
  private void askForDatabaseLogin(Map<String, String> keys, String urlUser, String urlPassword) {
    if (!isRetry && !urlUser.isEmpty() && !List.of("", urlUser).contains(given.dbUser)) {
      throw Failure.usage(
          "--db-user and the database's URL name different users.", "Leave one of them out.");
    }
    given.dbUser =
        urlUser.isEmpty()
            ? answer("The database user", orVariable(given.dbUser, DB_USER))
            : urlUser;
    if (!given.dbUser.isEmpty()) {
      keys.put("user", textOrVariable(given.dbUser, DB_USER));
    }
    if (!urlPassword.isEmpty()) {
      environment.put(DB_PASSWORD, urlPassword);
    }
    if (!urlPassword.isEmpty() || hasSecret("That user's password", DB_PASSWORD)) {
      keys.put("password", variable(DB_PASSWORD));
    }
  }

  /** The variables that the config needs, and whose values were typed or in a URL. */
  List<String> unsetVariables() {
    String config = session.draft.text();
    return Stream.of(CLIENT_SECRET, DB_PASSWORD)
        .filter(
            name ->
                config.contains(variable(name))
                    && !Objects.equals(
                        environment.get(name), session.terminal.environment().get(name)))
        .toList();
  }

  private String answer(String question, String known) {
    return known.isEmpty() || isRetry ? questions.ask(question, known) : known;
  }

  private String required(String question, String known, String option) {
    String answer = answer(question, known);
    if (answer.isEmpty()) {
      throw Failure.usage(
          "setup needs " + question.replaceFirst("^The", "the") + ".",
          questions.canAsk() ? "" : "Without a terminal, give it with " + option + ".");
    }
    return answer;
  }

  private boolean hasSecret(String question, String variable) {
    String known = environment.getOrDefault(variable, "");
    String secret = known.isEmpty() || isRetry ? questions.askSecret(question, known) : known;
    environment.put(variable, secret);
    return !secret.isEmpty();
  }

  private String orVariable(String value, String variable) {
    return value.isEmpty() ? environment.getOrDefault(variable, "") : value;
  }

  private String textOrVariable(String value, String variable) {
    return value.equals(environment.get(variable)) ? variable(variable) : quoted(value);
  }
}
