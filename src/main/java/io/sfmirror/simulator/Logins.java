package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The org's one user and one app: OAuth grants, SOAP login and sessions. */
public final class Logins {
  public static final String CLIENT_ID = "simulated-client";
  public static final String CLIENT_SECRET = "simulated-secret";
  public static final String USERNAME = "integration@example.com";
  static final String USER_ID = "005000000000001AAA";
  private static final Duration IDLE_LIMIT = Duration.ofHours(2);
  private static final int SESSIONS_KEPT = 100;
  private static final int FIRST_SOAP_WITH_JWT_TOKENS = 68;

  private record Use(String orgId, Instant time) {}

  private final Org org;
  private final String url;
  private final Map<String, Use> lastUse = new LinkedHashMap<>();
  private final Set<String> spentRefreshTokens = new HashSet<>();
  private @Nullable String password;
  private @Nullable String refreshToken;
  private boolean rotating;
  private boolean issuesJwtTokens;
  private @Nullable PublicKey certificate;

  Logins(Org org, String url) {
    this.org = org;
    this.url = url;
  }

  String url() {
    return url;
  }

  /** Turns SOAP login on, as it is off in a new org. */
  public synchronized void allowPassword(String withSecurityToken) {
    password = withSecurityToken;
  }

  /** Revokes any earlier token, with its sessions. */
  public synchronized void allowRefreshToken(String token, boolean rotate) {
    expireSessions();
    refreshToken = token;
    rotating = rotate;
  }

  public synchronized void allowJwt(PublicKey key) {
    certificate = key;
  }

  /** The app's setting for JWT-based access tokens, which is unrelated to the JWT bearer flow. */
  public synchronized void issueJwtTokens() {
    issuesJwtTokens = true;
  }

  public synchronized void expireSessions() {
    lastUse.clear();
  }

  public synchronized String newSession() {
    if (lastUse.size() == SESSIONS_KEPT) {
      lastUse.remove(lastUse.keySet().iterator().next());
    }
    String session =
        issuesJwtTokens
            ? Stream.of(
                    "{\"typ\":\"JWT\"}",
                    "{\"sub\":\"uid:" + USER_ID + "\"}",
                    UUID.randomUUID().toString())
                .map(
                    part ->
                        Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(part.getBytes(UTF_8)))
                .collect(joining("."))
            : org.id().substring(0, 15) + "!AQ" + UUID.randomUUID().toString().replace('-', '.');
    lastUse.put(session, new Use(org.id(), org.now()));
    return session;
  }

  synchronized void checkForSoap(String session, int version) {
    String complaint = "Invalid Session ID found in SessionHeader: Illegal Session";
    if (isJwt(session) && version < FIRST_SOAP_WITH_JWT_TOKENS) {
      throw new Refusal("INVALID_SESSION_ID", complaint);
    }
    check(session, complaint);
  }

  static boolean isJwt(String session) {
    return session.startsWith("eyJ");
  }

  void check(String session, String complaint) {
    if (!use(session)) {
      throw new Refusal("INVALID_SESSION_ID", complaint);
    }
  }

  /** False if the session has ended. Using it keeps it alive. */
  synchronized boolean use(String session) {
    Use last = lastUse.get(session);
    if (last == null
        || last.time.plus(IDLE_LIMIT).isBefore(org.now())
        || !last.orgId.equals(org.id())) {
      return false;
    }
    lastUse.put(session, new Use(org.id(), org.now()));
    return true;
  }

  synchronized String login(int version, String username, String given) {
    if (version >= 65) {
      throw new Refusal(
          "INVALID_OPERATION",
          "The SOAP Login operation is not available in the API version specified ("
              + version
              + ".0).");
    }
    if (password == null) {
      throw new Refusal(
          "INVALID_OPERATION", "SOAP API login() is disabled by default in this org.");
    }
    if (!username.equalsIgnoreCase(USERNAME) || !given.equals(password)) {
      throw new Refusal(
          "INVALID_LOGIN", "Invalid username, password, security token; or user locked out.");
    }
    return newSession();
  }

  synchronized Response token(Request request) {
    Map<String, String> form = Request.form(request.body());
    boolean isForm =
        request
            .headers()
            .getOrDefault("content-type", "")
            .startsWith("application/x-www-form-urlencoded");
    String grant =
        isForm && request.method().equals("POST") ? form.getOrDefault("grant_type", "") : "";
    if (grant.equals("urn:ietf:params:oauth:grant-type:jwt-bearer")) {
      return jwt(form.getOrDefault("assertion", ""));
    }
    if (!grant.equals("client_credentials") && !grant.equals("refresh_token")) {
      return error("unsupported_grant_type", "grant type not supported");
    }
    if (!CLIENT_ID.equals(form.get("client_id"))) {
      return error("invalid_client_id", "client identifier invalid");
    }
    if (!CLIENT_SECRET.equals(form.get("client_secret"))) {
      return error("invalid_client", "invalid client credentials");
    }
    return grant.equals("refresh_token")
        ? refresh(form.getOrDefault("refresh_token", ""))
        : granted(Map.of());
  }

  private Response refresh(String given) {
    if (spentRefreshTokens.contains(given)) {
      // Replaying a rotated token revokes the current one and its sessions.
      refreshToken = null;
      expireSessions();
    }
    if (!given.equals(refreshToken)) {
      return error("invalid_grant", "expired access/refresh token");
    }
    if (!rotating) {
      return granted(Map.of());
    }
    // Each exchange also ends the sessions of the earlier ones.
    expireSessions();
    spentRefreshTokens.add(given);
    refreshToken = "5Aep" + UUID.randomUUID();
    return granted(Map.of("refresh_token", refreshToken));
  }

  private Response jwt(String assertion) {
    String[] parts = assertion.split("\\.", -1);
    Base64.Decoder base64 = Base64.getUrlDecoder();
    if (parts.length != 3 || certificate == null) {
      return error(
          "invalid_grant",
          parts.length != 3 ? "invalid assertion" : "user hasn't approved this consumer");
    }
    JsonNode claims = Response.parse(new String(base64.decode(parts[1]), UTF_8));
    if (!claims.path("iss").asText().equals(CLIENT_ID)) {
      return error("invalid_client_id", "client identifier invalid");
    }
    try {
      Signature rs256 = Signature.getInstance("SHA256withRSA");
      rs256.initVerify(certificate);
      rs256.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
      if (!rs256.verify(base64.decode(parts[2]))) {
        return error("invalid_grant", "invalid assertion");
      }
    } catch (GeneralSecurityException e) {
      return error("invalid_grant", "invalid assertion");
    }
    if (!claims.path("aud").asText().equals("https://login.salesforce.com")) {
      return error("invalid_grant", "audience is invalid");
    }
    // The client signs by the real clock, before it can ask for the org's.
    long secondsLeft = claims.path("exp").asLong() - Instant.now().getEpochSecond();
    if (secondsLeft < 0 || secondsLeft > 300) {
      return error("invalid_grant", "expired authorization code");
    }
    return claims.path("sub").asText().equals(USERNAME)
        ? granted(Map.of())
        : error("invalid_grant", "user hasn't approved this consumer");
  }

  private Response granted(Map<String, String> extra) {
    Map<String, String> reply = new HashMap<>(extra);
    reply.put("access_token", newSession());
    reply.put("instance_url", url);
    reply.put("id", url + "/id/" + org.id() + "/" + USER_ID);
    reply.put("token_type", "Bearer");
    return Response.json(reply);
  }

  private static Response error(String error, String description) {
    return Response.json(
        400, Response.json(Map.of("error", error, "error_description", description)).text());
  }
}
