package io.sfmirror.database.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.secret.Secret;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGProperty;

/**
 * A {@code postgresql://} URL, as psql takes it and hosts hand it out, split into a JDBC URL and a
 * login. No error quotes the URL: in a malformed one, any part may be a piece of the password.
 *
 * @param user empty if the URL has none, as is the password
 */
public record LibpqUrl(String jdbcUrl, String user, Secret password) {
  private static final String SCHEME = "(?is)postgres(?:ql)?://";
  private static final Pattern PARTS =
      Pattern.compile(
          SCHEME
              + "(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<hosts>[^/?@]*)(?:/(?<database>[^?@]*))?(?:\\?(?<query>[^@]*))?");
  private static final Pattern HOST =
      Pattern.compile("(?:\\w[\\w.-]*|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?");
  private static final int LAST_PORT = 65_535;
  private static final String FORM =
      "Write it as in postgresql://user:password@localhost:5432/crm, with an IPv6 address in"
          + " brackets. In a name or password, write @ as %40, / as %2F, ? as %3F, & as %26 and %"
          + " as %25.";
  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "channel_binding", "channelBinding",
          "connect_timeout", "connectTimeout",
          "gssencmode", "gssEncMode",
          "sslnegotiation", "sslNegotiation",
          "target_session_attrs", "targetServerType");
  private static final Map<String, String> SERVER_TYPES =
      Map.of("read-write", "primary", "read-only", "secondary", "standby", "secondary");

  public static boolean isOne(String text) {
    return text.matches(SCHEME + ".*");
  }

  public static LibpqUrl parse(String text) {
    Matcher url = PARTS.matcher(text);
    if (!url.matches()) {
      throw malformed("has an @ after a / or a ?");
    }
    String hosts = part(url, "hosts");
    for (String host : hosts.split(",", -1)) {
      requireHost(host);
    }
    Map<String, String> parameters = parameters(part(url, "query"));
    boolean queryHasPassword = part(url, "query").contains("password=");
    String user = requireNonNullElse(parameters.remove("user"), decoded(part(url, "user")));
    String password =
        requireNonNullElse(parameters.remove("password"), decoded(part(url, "password")));

    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    parameters.forEach((name, value) -> query.add(forDriver(name, value, queryHasPassword)));
    String database = encoded(decoded(part(url, "database")));
    return new LibpqUrl(
        "jdbc:postgresql://" + hosts + "/" + database + query, user, new Secret(password));
  }

  private static String part(Matcher url, String name) {
    return requireNonNullElse(url.group(name), "");
  }

  private static void requireHost(String text) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      throw malformed("needs a host and may have a port; a socket's folder will not do");
    }
    if (host.group("port") != null && Integer.parseInt(host.group("port")) > LAST_PORT) {
      throw malformed("has a port above " + LAST_PORT);
    }
  }

  private static Map<String, String> parameters(String query) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String pair : query.split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        parameters.put(decoded(pair.substring(0, equals)), decoded(pair.substring(equals + 1)));
      } else if (!pair.isEmpty()) {
        throw malformed("has a parameter that is not name=value");
      }
    }
    return parameters;
  }

  /** The driver would ignore a name that it does not know, even one that demands encryption. */
  private static String forDriver(String name, String value, boolean mayBeOfPassword) {
    String known = DRIVER_NAMES.getOrDefault(name, name);
    if (PGProperty.forName(known) == null) {
      throw Failure.usage(
          "The database's URL has a parameter that PostgreSQL's JDBC driver does not know"
              + (mayBeOfPassword ? "." : ": " + name + "."),
          "Leave it out, or use the driver's name for it. In a password, write & as %26.");
    }
    boolean isServerType = known.equals("targetServerType");
    return known + "=" + encoded(isServerType ? SERVER_TYPES.getOrDefault(value, value) : value);
  }

  /** For libpq a plus is a plus, and not a blank as in a web form. */
  private static String decoded(String text) {
    if (text.matches("(?s).*%(?!\\p{XDigit}{2}).*")) {
      throw malformed("has a % without two hexadecimal digits after it");
    }
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  private static Failure malformed(String how) {
    return Failure.usage("The database's URL " + how + ".", FORM);
  }
}
