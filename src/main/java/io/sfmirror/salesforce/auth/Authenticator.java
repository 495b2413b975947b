package io.sfmirror.salesforce.auth;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.sforce.soap.partner.LoginResult;
import io.sfmirror.config.Login;
import io.sfmirror.config.SalesforceConfig;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.salesforce.http.SoapTransport;
import io.sfmirror.salesforce.http.Tap;
import io.sfmirror.secret.Secrets;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Logs in by the configured flow. */
public final class Authenticator {
  // Later versions have no login() call.
  private static final int LAST_SOAP_LOGIN = 64;
  // A refresh token can be set to lapse when it is not used, and calls on its session may not
  // count.
  private static final Duration BETWEEN_REFRESHES = Duration.ofDays(1);

  private final SalesforceConfig config;
  private final Http http;
  private final Secrets secrets;
  private final Map<String, String> environment;
  private final Predicate<OrgSession> fitsVersion;

  public Authenticator(
      SalesforceConfig config,
      Http http,
      Secrets secrets,
      Map<String, String> environment,
      Predicate<OrgSession> fitsVersion) {
    this.fitsVersion = fitsVersion;
    this.config = config;
    this.http = http;
    this.secrets = secrets;
    this.environment = environment;
  }

  /** {@code ended} is the session that the new one replaces, if there is one. */
  public OrgSession login(@Nullable OrgSession ended) throws IOException {
    Login login = config.login();
    if (login instanceof Login.Cli cli) {
      return new CliLogin(cli.alias(), environment).login(secrets);
    }
    URI url = requireNonNull(config.url());
    if (login instanceof Login.AccessToken ready) {
      return OrgSession.of(ready.token(), url.toString(), null, null, url);
    }
    if (login instanceof Login.Password password) {
      return soap(url, password);
    }
    if (login instanceof Login.JwtBearer jwt) {
      String assertion = secrets.addToken(JwtAssertion.sign(jwt, url)).reveal();
      String type = "urn:ietf:params:oauth:grant-type:jwt-bearer";
      return session(url, grant(url, Map.of("grant_type", type, "assertion", assertion)));
    }
    if (login instanceof Login.RefreshToken refresh) {
      return refreshUninterruptibly(url, refresh, ended);
    }
    Login.ClientCredentials client = (Login.ClientCredentials) login;
    Map<String, String> form =
        Map.of(
            "grant_type", "client_credentials",
            "client_id", client.clientId(),
            "client_secret", client.clientSecret().reveal());
    return session(url, grant(url, form));
  }

  /**
   * Ignores interrupts: once the old refresh token has been sent, the reply holds the only valid
   * one.
   */
  private OrgSession refreshUninterruptibly(
      URI url, Login.RefreshToken login, @Nullable OrgSession ended) {
    Executor ownThread = work -> Threads.daemon("refresh-token", work).start();
    try {
      return CompletableFuture.supplyAsync(() -> refresh(url, login, ended), ownThread).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private OrgSession refresh(URI url, Login.RefreshToken login, @Nullable OrgSession ended) {
    try (TokenFile file = TokenFile.lock(login, url)) {
      // A refresh may end the session that another process is using, so that one is tried first.
      Optional<OrgSession> shared =
          file.savedGrant()
              .map(grant -> refreshedSession(url, grant).asSaved())
              .filter(
                  saved -> ended == null || !saved.token().reveal().equals(ended.token().reveal()))
              // A saved JWT that apiVersion cannot use is skipped, as the app may issue plain
              // tokens by now.
              .filter(fitsVersion);
      if (shared.isPresent()) {
        return shared.get();
      }
      Map<String, String> form =
          new HashMap<>(Map.of("grant_type", "refresh_token", "client_id", login.clientId()));
      form.put("refresh_token", secrets.addToken(file.current()).reveal());
      if (login.clientSecret() != null) {
        form.put("client_secret", login.clientSecret().reveal());
      }
      JsonNode reply = grant(url, form);
      if (reply.hasNonNull("refresh_token")) {
        file.save(secrets.addToken(reply.path("refresh_token").asText()).reveal(), reply);
      } else {
        file.saveGrant(reply);
      }
      return refreshedSession(url, reply);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private OrgSession refreshedSession(URI url, JsonNode grant) {
    Instant issued = Instant.ofEpochMilli(grant.path("issued_at").asLong());
    return session(url, grant).renewedBy(issued.plus(BETWEEN_REFRESHES));
  }

  private JsonNode grant(URI url, Map<String, String> form) throws IOException {
    String body =
        form.entrySet().stream()
            .map(entry -> entry.getKey() + "=" + Http.encode(entry.getValue()))
            .collect(joining("&"));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.resolve("/services/oauth2/token"))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .header("Accept", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    try (Reply reply = http.send(request)) {
      JsonNode json = Json.parse(reply);
      if (json.hasNonNull("error")) {
        throw SalesforceFailure.refused(
            reply.status(), json.path("error").asText(), json.path("error_description").asText());
      }
      if (!json.hasNonNull("access_token")) {
        throw SalesforceFailure.page(reply.status());
      }
      return json;
    }
  }

  private OrgSession session(URI url, JsonNode reply) {
    Matcher identity =
        Pattern.compile("/id/(00D\\w{12,15})/(\\w*)").matcher(reply.path("id").asText());
    boolean named = identity.find();
    return OrgSession.of(
        secrets.addToken(reply.path("access_token").asText()),
        reply.path("instance_url").asText(),
        named ? identity.group(1) : null,
        named ? identity.group(2) : null,
        url);
  }

  private OrgSession soap(URI url, Login.Password login) throws IOException {
    int version =
        Math.min(LAST_SOAP_LOGIN, requireNonNullElse(config.apiVersion(), LAST_SOAP_LOGIN));
    LoginResult result;
    try {
      result =
          new SoapTransport(http, Tap.NONE)
              .call(
                  url,
                  version,
                  partner -> partner.login(login.username(), login.password().reveal()));
    } catch (SalesforceFailure e) {
      // Elsewhere this code is about objects and rows, so Advice has no remedy for it.
      throw e.is("INSUFFICIENT_ACCESS")
          ? new Failure(
              Failure.Code.SALESFORCE_ACCESS,
              e.getMessage(),
              "For SOAP login, give the user the permission Use Any API Auth, or switch to client"
                  + " credentials.",
              e)
          : e;
    }
    if (result.getPasswordExpired()) {
      throw new Failure(
          Failure.Code.SALESFORCE_ACCESS,
          "The Salesforce user's password has expired.",
          "Set a new one, and give the user Password Never Expires.");
    }
    return OrgSession.of(
        secrets.addToken(result.getSessionId()),
        result.getServerUrl(),
        result.getUserInfo().getOrganizationId(),
        result.getUserId(),
        url);
  }
}
