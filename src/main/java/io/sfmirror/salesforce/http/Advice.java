package io.sfmirror.salesforce.http;

import java.util.List;
import java.util.Locale;

/** What to change in Salesforce, by the text of its error. */
public final class Advice {
  /** For a standard object that the user cannot see. */
  public static final String LICENCE =
      "an integration user sees no standard object without the Salesforce API Integration"
          + " permission set licence";

  private record Rule(String symptom, String remedy) {}

  private static final String MY_DOMAIN =
      "Set salesforce.url to your My Domain URL (Setup, My Domain).";
  private static final String FROZEN =
      "Salesforce may freeze a user and revoke its tokens for calls from an anonymising VPN or"
          + " proxy. Have an admin unfreeze the user (Setup, Users), and connect without those.";
  private static final String OR_FROZEN = " The user may also be frozen: " + FROZEN;
  private static final String SECURITY_TOKEN =
      "Set securityToken, or add this machine's address to the org's trusted IP ranges, in a range"
          + " no wider than /8.";

  // The first match wins, so the more specific come first.
  private static final List<Rule> RULES =
      List.of(
          new Rule("request not supported on this domain", MY_DOMAIN),
          new Rule("is frozen", FROZEN),
          new Rule("_FROZEN", FROZEN),
          new Rule(
              "no client credentials user",
              "In the app's policies, enable the client credentials flow and choose a Run As"
                  + " user."),
          new Rule(
              "client identifier invalid",
              "Set clientId to the app's consumer key. A new app may take some minutes to work."),
          new Rule("invalid client credentials", "Set clientSecret to the app's consumer secret."),
          new Rule(
              "expired access/refresh token",
              "The refresh token was revoked, has expired or was rotated elsewhere. Authorize the"
                  + " app again and set the new refreshToken."
                  + OR_FROZEN),
          new Rule(
              "hasn't approved this consumer",
              "In the app's policies, choose 'Admin approved users are pre-authorized' and add the"
                  + " user's profile or permission set."),
          new Rule(
              "refresh_token scope is required",
              "Add the scope 'Perform requests at any time (refresh_token, offline_access)' to the"
                  + " app, and pre-authorize the user in its policies."),
          new Rule(
              "no valid scopes", "Add the scope 'Manage user data via APIs (api)' to the app."),
          new Rule(
              "not admin approved",
              "In the app's policies, add the user's profile or permission set to those that are"
                  + " pre-authorized."),
          new Rule(
              "not installed in this org",
              "Check that clientId belongs to an app of this org or sandbox, and that the app is"
                  + " enabled."),
          new Rule(
              "already being processed",
              "Another program keeps using this refresh token. Give sfmirror one of its own."),
          new Rule(
              "rate exceeded",
              "The user has logged in 3,600 times within an hour. Wait, and give each integration a"
                  + " user of its own."),
          new Rule(
              "audience is invalid",
              "Set audience to https://login.salesforce.com, or https://test.salesforce.com for a"
                  + " sandbox."),
          new Rule(
              "invalid assertion",
              "In the app's settings, check Enable JWT Bearer Flow, and upload the certificate that"
                  + " matches privateKeyFile."),
          new Rule("expired authorization code", "Correct this machine's clock."),
          new Rule(
              "ip restricted",
              "Relax the app's IP restrictions, or add this machine's address to the user's login"
                  + " IP ranges."),
          new Rule(
              "authentication failure",
              "Check that the user is active and may use the app (Setup, Login History shows the"
                  + " reason)."
                  + OR_FROZEN),
          new Rule("inactive user", "Reactivate the user, or choose another." + OR_FROZEN),
          new Rule(
              "grant type not supported",
              "Enable this OAuth flow in the app's settings (Enable Client Credentials Flow, or"
                  + " Enable JWT Bearer Flow). "
                  + MY_DOMAIN),
          new Rule("LOGIN_MUST_USE_SECURITY_TOKEN", SECURITY_TOKEN),
          new Rule("TOKEN_REQUIRED", SECURITY_TOKEN),
          new Rule(
              "INVALID_LOGIN",
              "Check username, password and securityToken, and that salesforce.url is the right org"
                  + " or sandbox."
                  + OR_FROZEN),
          new Rule("PASSWORD_LOCKOUT", "Have an admin unlock the user."),
          new Rule("LOGIN_DURING_RESTRICTED_TIME", "Widen the login hours of the user's profile."),
          new Rule(
              "LOGIN_DURING_RESTRICTED_DOMAIN",
              "Add this machine's address to the profile's login IP ranges."),
          new Rule("ORG_LOCKED", "Contact Salesforce to unlock the org."),
          new Rule(
              "login() is disabled",
              "Enable SOAP API login() under Setup, User Interface and give the user Use Any API"
                  + " Auth, or switch to client credentials."),
          new Rule(
              "SOAP Login operation is not available",
              "Switch to client credentials: see docs/jobs/first-replica.md."),
          new Rule(
              "API_DISABLED_FOR_ORG",
              "The org's edition must include API access, and the user needs API Enabled."),
          new Rule("API_CURRENTLY_DISABLED", "Give the user the API Enabled permission."),
          new Rule(
              "UNSUPPORTED_API_VERSION",
              "Remove salesforce.apiVersion, or set a version that the org supports."),
          new Rule("TotalRequests", "The org's daily API calls are spent. A later run goes on."),
          new Rule(
              "ConcurrentRequests",
              "Lower salesforce.connections, or run when other integrations are quiet."),
          new Rule(
              "TXN_SECURITY_METERING_ERROR", "Give the user Exempt from Transaction Security."),
          new Rule("OPERATION_TOO_LARGE", "Give the user View All Data."),
          new Rule(
              "QUERY_TIMEOUT", "Simplify the object's 'where', or filter on an indexed field."),
          new Rule(
              "QUERY_TOO_COMPLICATED", "Leave out the largest formula fields with excludeFields."),
          new Rule(
              "MALFORMED_QUERY", "Check the object's 'where', which must be a SOQL condition."),
          new Rule(
              "INVALID_FIELD",
              "Check the object's 'where', and give the user View All Fields on the object."),
          new Rule("INVALID_QUERY_FILTER_OPERATOR", "Check the object's 'where'."),
          new Rule(
              "INVALID_TYPE",
              "Check that the object exists and that the user may read it; " + LICENCE + "."));

  private Advice() {}

  /** The remedy, or an empty text if none is known. */
  static String forError(String error) {
    return RULES.stream()
        .filter(
            rule -> error.toLowerCase(Locale.ROOT).contains(rule.symptom.toLowerCase(Locale.ROOT)))
        .findFirst()
        .map(Rule::remedy)
        .orElse("");
  }
}
