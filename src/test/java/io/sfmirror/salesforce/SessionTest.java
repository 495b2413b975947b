package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Hook;
import io.sfmirror.simulator.LoginFlows;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins that fail in passing, and sessions that end or are shared. */
class SessionTest extends ScenarioTest {
  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 12);
    s.org.limitPages(4);
  }

  private static Hook tokenError(int status, String error, String description) {
    return (request, normal) ->
        Response.json(
            status,
            "{\"error\":\"%s\",\"error_description\":\"%s\"}".formatted(error, description));
  }

  @ParameterizedTest
  @CsvSource({
    "invalid_grant, token request is already being processed",
    "unknown_error, retry your request",
    "invalid_grant, Login Rate Exceeded",
    "temporarily_unavailable, down",
    "server_error, down"
  })
  void aPassingErrorOfTheTokenEndpointIsRetried(String error, String description) {
    s.on(first("token"), tokenError(400, error, description));
    s.load();
    assertThat(s.sent("token")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "400, invalid_grant, authentication failure, Login History",
    "500, invalid_grant, authentication failure, Login History",
    "503, invalid_client, invalid client credentials, clientSecret",
    "400, invalid_request, refresh_token scope is required and the connected app should be"
        + " installed and preauthorized., offline_access",
    "400, invalid_grant, invalid assertion, Enable JWT Bearer Flow",
    "400, invalid_app_access, user is not admin approved to access this app, pre-authorized"
  })
  void wrongCredentialsAndSettingsAreNeverRetried(
      int status, String error, String description, String remedy) {
    s.on(every("token"), tokenError(status, error, description));
    s.run("init").fails(Exit.SALESFORCE, description, remedy);
    assertThat(s.requests).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void processesShareTheSessionThroughTheTokenFile(boolean rotates) throws IOException {
    OrgObject contacts = s.contacts();
    s.insert(contacts, 12);
    s.top.put("objects", "[Account, Contact]");
    s.simulator.logins().allowRefreshToken("first-token", rotates);
    s.salesforce.putAll(Map.of("refreshToken", "first-token", "tokenFile", "token"));
    s.init();
    String config = s.writeConfig().toString();
    AtomicInteger logins = new AtomicInteger();
    AtomicBoolean otherHasRun = new AtomicBoolean();
    s.hook(
        (request, normal) -> {
          logins.addAndGet(request.operation().equals("token") ? 1 : 0);
          if (request.operation().equals("queryMore") && !otherHasRun.getAndSet(true)) {
            s.simulator.logins().expireSessions();
            Scenario.main(Map.of(), "sync", "--objects", "Contact", "-c", config);
          }
          return normal.get();
        });

    s.sync("--objects", "Account");

    assertThat(logins).as("only the process that first met the expiry logs in").hasValue(1);
    s.assertMirrored(accounts);
    s.assertMirrored(contacts);
    assertThat(Files.readString(folder.resolve("token")))
        .as("a configured token is not copied")
        .doesNotContain("first-token");
  }

  @Test
  void aSessionInTheFileIsNotUsedForAnotherTokenOrOnceItHasEnded() throws IOException {
    s.simulator.logins().allowRefreshToken("first-token", true);
    s.salesforce.put("tokenFile", "token");
    Path file = s.write("token", "first-token\r\n");
    s.load();

    s.passHours(3);
    s.sync();
    assertThat(s.sent("token")).hasSize(1);
    assertThat(s.sync("--verbose").err())
        .doesNotContain(Files.readString(file).strip().replaceFirst("(?s).* ", ""));
    assertThat(s.sent("token")).isEmpty();

    s.write("token", Files.readString(file).replaceFirst(".*", "another-token"));
    s.run("sync").fails(Exit.SALESFORCE, "expired access/refresh token");
  }

  @ParameterizedTest(name = "largeExtract {0}")
  @ValueSource(strings = {"5", "10000"})
  void aQueryWhoseLocatorEndedWithItsSessionIsAskedAgain(String largeExtract) {
    s.defaults.putAll(Map.of("api", "soap", "largeExtract", largeExtract));
    s.before(nth(2, "queryMore"), s.simulator.logins()::expireSessions);

    s.load();
    assertThat(s.sent("token")).hasSize(2);
    assertThat(s.queries(accounts, "queryAll")).hasSize(2);
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void anAccessTokenInJwtFormatTakesTheVersionThatAcceptsIt(String api) {
    s.defaults.put("api", api);
    s.simulator.logins().issueJwtTokens();

    assertThat(s.load().warnings()).isEqualTo("[]");
    assertThat(s.sent("token")).hasSize(1);
    assertThat(s.requests.stream().skip(1))
        .allMatch(request -> request.uri().getPath().contains("68.0"));
    s.assertMirrored(accounts);
  }

  @Test
  void whereThatVersionCannotBeUsedTheFirstLoginSaysSo() {
    s.simulator.logins().issueJwtTokens();
    s.salesforce.put("apiVersion", "65.0");
    s.run("init").fails(Exit.SALESFORCE, "JWT-based access tokens", "apiVersion is 65.0");
    assertThat(s.requests).hasSize(1);

    s.salesforce.remove("apiVersion");
    s.refuse(
        request -> request.uri().getPath().contains("68.0"),
        "UNSUPPORTED_API_VERSION",
        "Invalid Api version");
    s.run("init").fails(Exit.SALESFORCE, "JWT-based access tokens", "does not have that version");
    assertThat(s.sent("token")).hasSize(1);
  }

  @Test
  void aSavedSessionThatIsOfNoUseIsReplaced() throws IOException {
    s.simulator.logins().allowRefreshToken("first-token", true);
    s.salesforce.putAll(
        Map.of("refreshToken", "first-token", "tokenFile", "token", "apiVersion", "65.0"));
    s.load();
    String saved = Files.readString(folder.resolve("token"));

    s.write(
        "token",
        saved.replace(
            " " + s.simulator.url() + " ", " http://127.0.0.1:" + Scenario.closedPort() + " "));
    s.sync();
    assertThat(s.sent("token")).as("after the org has moved").hasSize(1);

    s.write("token", Files.readString(folder.resolve("token")).replaceFirst("\\S+\n$", "eyJa.b.c"));
    s.sync();
    assertThat(s.sent("token")).as("after the app has stopped issuing JWT tokens").hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"composite", "queryMore", "bulk.create", "bulk.status", "bulk.results"})
  void aJwtTokenThatExpiresInMidRunIsRenewedOnEveryApi(String operation) {
    boolean isBulk = operation.startsWith("bulk");
    s.defaults.put("api", isBulk ? "bulk" : "soap");
    s.simulator.logins().issueJwtTokens(Duration.ofMinutes(2));
    s.init();
    s.before(first(operation), () -> s.passMinutes(3));

    assertThat(s.load().warnings()).isEqualTo("[]");

    assertThat(s.sent("token")).hasSize(2);
    assertThat(s.simulator.jobStates()).isEmpty();
    assertThat(s.sent("bulk.create"))
        .as("the job is kept")
        .hasSize(operation.equals("bulk.create") ? 2 : isBulk ? 1 : 0);
    s.assertMirrored(accounts);
  }

  @Test
  void soapMayAnswerAnExpiredJwtTokenAsRestDoes() {
    s.simulator.logins().issueJwtTokens();
    s.on(
        first("queryAll"),
        (request, normal) -> Response.json(401, "[{\"errorCode\":\"INVALID_AUTH_HEADER\"}]"));
    s.load();

    s.refuse(first("describeGlobal"), "INVALID_AUTH_HEADER", "INVALID_JWT_FORMAT");
    s.sync();

    assertThat(s.sent("token")).hasSize(2);
    s.assertMirrored(accounts);
  }

  @Test
  void aJwtTokenIsRenewedBeforeItExpires() {
    s.simulator.logins().issueJwtTokens(Duration.ofMinutes(30));
    s.before(
        first("getServerTimestamp"), () -> s.org.advance(Duration.ofMinutes(30).minusSeconds(5)));

    s.load();

    assertThat(s.requests)
        .map(Request::operation)
        .startsWith("token", "getServerTimestamp", "token", "describeGlobal");
    assertThat(s.sent("token")).hasSize(2);
  }

  @Test
  void aReadyTokenIsUsedToItsLastSecond() {
    s.simulator.logins().issueJwtTokens(Duration.ofMinutes(30));
    s.salesforce.keySet().retainAll(Set.of("url"));
    s.salesforce.put("accessToken", s.simulator.logins().newSession());
    s.org.advance(Duration.ofMinutes(30).minusSeconds(5));
    s.sync("--create-missing");

    s.passMinutes(1);
    s.run("sync").fails(Exit.SALESFORCE, "get a new one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void aLongReadOutlastsAnyNumberOfSessions(String api) {
    s.insert(accounts, 50);
    s.org.limitPages(2);
    s.defaults.put("api", api);
    s.salesforce.put("connections", "1");
    s.on(
        request -> request.operation().matches("queryAll|queryMore|bulk.results"),
        (request, normal) -> {
          Response reply = normal.get();
          if (reply.status() == 200) {
            s.simulator.logins().expireSessions();
          }
          return reply;
        });

    s.load();

    assertThat(s.sent("token")).hasSizeGreaterThan(22);
    s.assertMirrored(accounts);
  }

  private void useRefreshToken(boolean rotates) {
    s.simulator.logins().allowRefreshToken("first-token", rotates);
    s.salesforce.putAll(Map.of("refreshToken", "first-token", "tokenFile", "token"));
  }

  /** As the runs of a schedule do, which use the session before it is idle for too long. */
  private void keepSessionAlive(int hours) throws IOException {
    String session = Files.readString(folder.resolve("token")).strip().replaceFirst("(?s).* ", "");
    for (int hour = 0; hour < hours; hour++) {
      s.passHours(1);
      assertThat(s.simulator.logins().touch(session)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRefreshTokenIsUsedDailyAlthoughItsSessionStaysAlive(boolean rotates) throws IOException {
    useRefreshToken(rotates);
    s.load();
    keepSessionAlive(22);
    s.sync();
    assertThat(s.sent("token")).isEmpty();
    keepSessionAlive(2);
    s.sync();
    assertThat(s.sent("token")).hasSize(1);

    // Without that refresh, the token would have lapsed by now.
    keepSessionAlive(29 * 24 + 12);
    s.simulator.logins().expireSessions();
    s.sync();
  }

  @Test
  void aDailyRefreshThatFailsLeavesTheSessionInUse() throws IOException {
    useRefreshToken(false);
    s.load();
    keepSessionAlive(24);
    s.on(every("token"), tokenError(400, "invalid_grant", "expired access/refresh token"));

    assertThat(s.sync().err()).contains("could not be renewed", "Authorize the app again");

    assertThat(s.sent("token")).hasSize(1);
  }

  @Test
  void aTokenFileWhoseSessionHasNoTimeIsRefreshedOnce() throws IOException {
    useRefreshToken(true);
    s.load();
    s.write("token", Files.readString(folder.resolve("token")).replaceFirst(" \\d{13} ", " "));

    s.sync();
    assertThat(s.sent("token")).hasSize(1);
    s.sync();
    assertThat(s.sent("token")).isEmpty();
  }

  @Test
  void theNewRulesForSoapLoginAreExplainedAndNotRetried() {
    s.simulator.logins().allowPassword("password" + LoginFlows.SECURITY_TOKEN);
    s.salesforce.keySet().retainAll(Set.of("url"));
    s.salesforce.putAll(Map.of("username", Logins.USERNAME, "password", "password"));
    s.run("init").fails(Exit.SALESFORCE, "TOKEN_REQUIRED", "Set securityToken", "no wider than /8");
    assertThat(s.requests).hasSize(1);

    s.salesforce.put("securityToken", LoginFlows.SECURITY_TOKEN);
    s.org.permit("PermissionsUseAnyApiAuth", false);
    s.run("init")
        .fails(
            Exit.SALESFORCE,
            "INSUFFICIENT_ACCESS",
            "give the user the permission Use Any API Auth");
    assertThat(s.requests).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"clientSecret", "refreshToken", "password"})
  void aFrozenUserIsNamedAsACauseInEveryFlow(String flow) {
    if (flow.equals("refreshToken")) {
      useRefreshToken(true);
    } else if (flow.equals("password")) {
      s.simulator.logins().allowPassword("the-password");
      s.salesforce.keySet().retainAll(Set.of("url"));
      s.salesforce.putAll(Map.of("username", Logins.USERNAME, "password", "the-password"));
    }
    s.load();
    s.simulator.logins().freezeUser();

    s.run("sync").fails(Exit.SALESFORCE, "unfreeze the user", "anonymising VPN");
  }
}
