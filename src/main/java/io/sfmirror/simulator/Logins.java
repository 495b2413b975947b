package io.sfmirror.simulator;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The org's one user and one app, and their sessions. Of the ways to log in, only client
 * credentials are turned on.
 */
public class Logins {
  public static final String CLIENT_ID = "simulated-client";
  public static final String CLIENT_SECRET = "simulated-secret";
  public static final String USERNAME = "integration@example.com";
  static final String USER_ID = "005000000000001AAA";
  static final int FIRST_WITHOUT_SOAP_LOGIN = 65;
  private static final Duration IDLE_LIMIT = Duration.ofHours(2);
  private static final int SESSIONS_KEPT = 100;

  private final SimulatedOrg org;
  private final String url;
  final Map<String, Instant> lastUse = new LinkedHashMap<>();

  Logins(SimulatedOrg org, String url) {
    this.org = org;
    this.url = url;
  }

  String url() {
    return url;
  }

  public synchronized String newSession() {
    if (lastUse.size() == SESSIONS_KEPT) {
      lastUse.remove(lastUse.keySet().iterator().next());
    }
    String session = newToken();
    lastUse.put(session, org.now());
    return session;
  }

  String newToken() {
    return org.id().substring(0, 15) + "!AQ" + UUID.randomUUID().toString().replace('-', '.');
  }

  /** False if the session has ended. Using it keeps it alive. */
  synchronized boolean use(String session) {
    Instant last = lastUse.get(session);
    if (last == null || last.plus(IDLE_LIMIT).isBefore(org.now())) {
      return false;
    }
    lastUse.put(session, org.now());
    return true;
  }

  void requireForRest(String session) {
    if (!use(session)) {
      throw new Refusal("INVALID_SESSION_ID", "Session expired or invalid");
    }
  }

  boolean useForSoap(String session, int version) {
    return use(session);
  }

  boolean useForEvents(String session) {
    return use(session);
  }

  /** SOAP login is off in a new org. */
  void soapLogin(Request request, Xml xml) {
    throw new Refusal(
        "INVALID_OPERATION",
        request.apiVersion() >= FIRST_WITHOUT_SOAP_LOGIN
            ? "The SOAP Login operation is not available in the API version specified ("
                + request.apiVersion()
                + ".0)."
            : "SOAP API login() is disabled by default in this org.");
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

  Response refresh(String given) {
    return error("invalid_grant", "expired access/refresh token");
  }

  Response jwt(String assertion) {
    return error(
        "invalid_grant",
        assertion.split("\\.", -1).length == 3
            ? "user hasn't approved this consumer"
            : "invalid assertion");
  }

  Response granted(Map<String, String> extra) {
    Map<String, String> reply = new HashMap<>(extra);
    reply.put("access_token", newSession());
    reply.put("instance_url", url);
    reply.put("id", url + "/id/" + org.id() + "/" + USER_ID);
    reply.put("token_type", "Bearer");
    reply.put("issued_at", String.valueOf(org.now().toEpochMilli()));
    return Response.json(reply);
  }

  static Response error(String error, String description) {
    return Response.json(
        400, Response.json(Map.of("error", error, "error_description", description)).text());
  }
}
