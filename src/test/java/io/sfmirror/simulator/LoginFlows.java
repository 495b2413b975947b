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
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the ways to log in that an admin has to turn on first. */
public final class LoginFlows extends Logins {
  /** A password that ends with this is refused without it. */
  public static final String SECURITY_TOKEN = "-security-token";

  private static final int FIRST_SOAP_WITH_JWT_TOKENS = 68;
  private static final Duration REFRESH_TOKEN_IDLE_LIMIT = Duration.ofDays(30);

  private final Set<String> spentRefreshTokens = new HashSet<>();
  private final Map<String, String> orgIdBySession = new HashMap<>();
  private @Nullable String password;
  private @Nullable String refreshToken;
  private boolean rotating;
  private boolean issuesJwtTokens;
  private Duration jwtLife = Duration.ofHours(12);
  private final Map<String, Instant> jwtExpiries = new HashMap<>();
  private Instant refreshTokenUsed = Instant.EPOCH;
  private boolean frozen;
  private @Nullable PublicKey certificate;
  private final Org org;

  LoginFlows(Org org, String url) {
    super(org, url);
    this.org = org;
  }

  /** Turns SOAP login on, as it is off in a new org. */
  public synchronized void allowPassword(String withSecurityToken) {
    password = withSecurityToken;
    org.permit("PermissionsUseAnyApiAuth", true);
  }

  /** Revokes any earlier token, with its sessions. */
  public synchronized void allowRefreshToken(String token, boolean rotate) {
    expireSessions();
    refreshToken = token;
    refreshTokenUsed = org.now();
    rotating = rotate;
  }

  public synchronized void allowJwt(PublicKey key) {
    certificate = key;
  }

  /** The app's setting for JWT-based access tokens, which is unrelated to the JWT bearer flow. */
  public synchronized void issueJwtTokens() {
    issuesJwtTokens = true;
  }

  /** The same. Such a token ends after this time, however much it is used. */
  public synchronized void issueJwtTokens(Duration life) {
    issueJwtTokens();
    jwtLife = life;
  }

  /** As for calls from an anonymising proxy: the user's sessions and refresh token are revoked. */
  public synchronized void freezeUser() {
    frozen = true;
    refreshToken = null;
    expireSessions();
  }

  public synchronized void expireSessions() {
    lastUse.clear();
  }

  /** Uses the session as a call would. False if it has ended. */
  public boolean touch(String session) {
    return use(session);
  }

  private static boolean isJwt(String session) {
    return session.startsWith("eyJ");
  }

  @Override
  synchronized Response refresh(String given) {
    if (spentRefreshTokens.contains(given)) {
      // Replaying a rotated token revokes the current one and its sessions.
      refreshToken = null;
      expireSessions();
    }
    // Calls on its session do not count as use.
    if (!given.equals(refreshToken)
        || refreshTokenUsed.plus(REFRESH_TOKEN_IDLE_LIMIT).isBefore(org.now())) {
      return super.refresh(given);
    }
    refreshTokenUsed = org.now();
    if (!rotating) {
      return granted(Map.of());
    }
    // Each exchange also ends the sessions of the earlier ones.
    expireSessions();
    spentRefreshTokens.add(given);
    refreshToken = "5Aep" + UUID.randomUUID();
    return granted(Map.of("refresh_token", refreshToken));
  }

  @Override
  synchronized Response jwt(String assertion) {
    String[] parts = assertion.split("\\.", -1);
    Base64.Decoder base64 = Base64.getUrlDecoder();
    if (parts.length != 3 || certificate == null) {
      return super.jwt(assertion);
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

  @Override
  synchronized String newToken() {
    if (!issuesJwtTokens) {
      return super.newToken();
    }
    Instant expiry = org.now().plus(jwtLife);
    String claims = "{\"sub\":\"uid:%s\",\"exp\":%s}".formatted(USER_ID, expiry.getEpochSecond());
    String token =
        Stream.of("{\"typ\":\"JWT\"}", claims, UUID.randomUUID().toString())
            .map(
                part ->
                    Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(UTF_8)))
            .collect(joining("."));
    jwtExpiries.put(token, expiry);
    return token;
  }

  @Override
  Response granted(Map<String, String> extra) {
    return frozen ? error("invalid_grant", "inactive user") : super.granted(extra);
  }

  @Override
  void requireForRest(String session) {
    if (isJwt(session) && !use(session)) {
      throw new Refusal("INVALID_AUTH_HEADER", "INVALID_JWT_FORMAT");
    }
    super.requireForRest(session);
  }

  @Override
  public synchronized String newSession() {
    String session = super.newSession();
    orgIdBySession.put(session, org.id());
    return session;
  }

  /** A session ends when the org gets another Id. */
  @Override
  synchronized boolean use(String session) {
    return org.id().equals(orgIdBySession.get(session))
        && org.now().isBefore(jwtExpiries.getOrDefault(session, Instant.MAX))
        && super.use(session);
  }

  @Override
  boolean useForSoap(String session, int version) {
    return (!isJwt(session) || version >= FIRST_SOAP_WITH_JWT_TOKENS) && use(session);
  }

  @Override
  boolean useForEvents(String session) {
    return !isJwt(session) && use(session);
  }

  @Override
  synchronized void soapLogin(Request request, Xml xml) {
    if (password == null || request.apiVersion() >= FIRST_WITHOUT_SOAP_LOGIN) {
      super.soapLogin(request, xml);
    }
    if (!org.permits("PermissionsUseAnyApiAuth")) {
      throw new Refusal(
          "INSUFFICIENT_ACCESS", "SOAP API login() requires the Use Any API Auth user permission.");
    }
    if (password.endsWith(SECURITY_TOKEN)
        && password.equals(SoapApi.argument(request, "password") + SECURITY_TOKEN)) {
      // Only the code is known. A trusted range wider than /8 does not spare the token.
      throw new Refusal("TOKEN_REQUIRED", "A security token is required.");
    }
    if (frozen
        || !SoapApi.argument(request, "username").equalsIgnoreCase(USERNAME)
        || !SoapApi.argument(request, "password").equals(password)) {
      throw new Refusal(
          "INVALID_LOGIN", "Invalid username, password, security token; or user locked out.");
    }
    String path = request.apiVersion() + ".0/" + org.id().substring(0, 15);
    xml.raw("<result>").add("metadataServerUrl", url() + "/services/Soap/m/" + path);
    xml.add("passwordExpired", false)
        .add("sandbox", false)
        .add("serverUrl", url() + "/services/Soap/u/" + path);
    xml.add("sessionId", newSession()).add("userId", USER_ID).raw("<userInfo>");
    SoapApi.userInfo(org, xml).raw("</userInfo></result>");
  }
}
