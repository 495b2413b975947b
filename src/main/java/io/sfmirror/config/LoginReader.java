package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.secret.Secret;
import io.sfmirror.secret.Secrets;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads the login from the {@code salesforce} section. The keys that are present choose the flow.
 */
record LoginReader(Section section, Secrets secrets) {
  static final Keys KEYS = new Keys();
  private static final Key<String> CLIENT_ID = KEYS.text("clientId");
  private static final Key<String> CLIENT_SECRET = KEYS.verbatim("clientSecret");
  private static final Key<String> USERNAME = KEYS.text("username");
  private static final Key<String> PRIVATE_KEY_FILE = KEYS.text("privateKeyFile");
  private static final Key<String> AUDIENCE = KEYS.text("audience");
  private static final Key<String> REFRESH_TOKEN = KEYS.verbatim("refreshToken");
  private static final Key<Path> TOKEN_FILE = KEYS.path("tokenFile");
  private static final Key<String> PASSWORD = KEYS.verbatim("password");
  private static final Key<String> SECURITY_TOKEN = KEYS.verbatim("securityToken");
  private static final Key<String> ACCESS_TOKEN = KEYS.verbatim("accessToken");
  static final Key<String> CLI_ALIAS = KEYS.text("cliAlias");

  Login read() {
    if (section.has(CLI_ALIAS)) {
      requireKeysOf("the Salesforce CLI's login", List.of(CLI_ALIAS));
      return new Login.Cli(text(CLI_ALIAS));
    }
    if (section.has(ACCESS_TOKEN)) {
      requireKeysOf("a ready token", List.of(ACCESS_TOKEN));
      return new Login.AccessToken(secret(ACCESS_TOKEN));
    }
    if (section.has(PRIVATE_KEY_FILE)) {
      requireKeysOf("JWT bearer", List.of(PRIVATE_KEY_FILE, CLIENT_ID, USERNAME), AUDIENCE);
      return new Login.JwtBearer(
          text(CLIENT_ID),
          text(USERNAME),
          section.resolve(text(PRIVATE_KEY_FILE)),
          section.find(AUDIENCE));
    }
    if (section.has(REFRESH_TOKEN) || section.has(TOKEN_FILE)) {
      requireKeysOf(
          "a refresh token", List.of(CLIENT_ID), REFRESH_TOKEN, TOKEN_FILE, CLIENT_SECRET);
      return new Login.RefreshToken(
          text(CLIENT_ID),
          section.has(CLIENT_SECRET) ? secret(CLIENT_SECRET) : null,
          section.has(REFRESH_TOKEN) ? secret(REFRESH_TOKEN) : null,
          requireNonNullElse(section.find(TOKEN_FILE), section.besideConfigFile(".token")));
    }
    if (section.has(PASSWORD) || (section.has(USERNAME) && !section.has(CLIENT_ID))) {
      requireKeysOf("SOAP login", List.of(USERNAME, PASSWORD), SECURITY_TOKEN);
      Secret password = secrets.add(text(PASSWORD));
      return new Login.Password(
          text(USERNAME), secrets.add(password.reveal() + secret(SECURITY_TOKEN).reveal()));
    }
    requireKeysOf("client credentials", List.of(CLIENT_ID, CLIENT_SECRET));
    return new Login.ClientCredentials(text(CLIENT_ID), secret(CLIENT_SECRET));
  }

  private void requireKeysOf(String name, List<Key<?>> required, Key<?>... optional) {
    List<String> absent =
        required.stream().filter(key -> !section.has(key)).map(Key::name).toList();
    if (!absent.isEmpty()) {
      section.missing(
          "logging in with "
              + name
              + " needs "
              + String.join(" and ", absent)
              + " under salesforce. See docs/configuration.md.");
    }
    for (Key<?> key : KEYS.all()) {
      if (section.has(key) && !required.contains(key) && !List.of(optional).contains(key)) {
        section.problem(
            key,
            key
                + " does not belong to logging in with "
                + name
                + ", which the other keys choose. Keep the keys of one flow.");
      }
    }
  }

  private String text(Key<String> key) {
    return requireNonNullElse(section.find(key), "");
  }

  private Secret secret(Key<String> key) {
    return secrets.add(text(key).strip());
  }
}
