package io.sfmirror.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The credentials seen so far, so that text from drivers and servers can be cleared of them. */
public final class Secrets {
  static final String MASK = "***";
  // Masking a password such as "no" everywhere would garble messages, and so give it away.
  private static final int SHORTEST = 4;
  private static final int DISTINCTIVE = 12;
  private static final int TOKENS_KEPT = 32;
  private static final String SECRET_NAME = "\\w*(?:password|pwd|secret|token)\\d?";
  // After a semicolon, as for SQL Server, a value runs up to the next one or is in braces.
  private static final Pattern URL_PROPERTY =
      Pattern.compile("(?i)(;\\s*" + SECRET_NAME + "\\s*=\\s*)(\\{(?:[^}]|}})++}|[^;\\n]+)");
  private static final Pattern URL_PARAMETER =
      Pattern.compile("(?i)([?&,(\\s]" + SECRET_NAME + "=)([^&;\\s]+)");
  // In sqlserver://host:1433;user=ann@example.com, the colon is that of a port.
  private static final Pattern URL_USER =
      Pattern.compile(
          "(//(?!(?<=(?i:sqlserver)://)[^/:@;\\s]*(?::\\d+)?;\\s*\\w+\\s*=)[^/:@\\s]*:)([^\\s?]+)(?=@)");
  private static final List<Pattern> IN_URL = List.of(URL_PROPERTY, URL_PARAMETER, URL_USER);
  private static final Pattern SESSION_ID = Pattern.compile("\\b00D\\w{12,15}![\\w.]+");

  private final Set<String> configured = new HashSet<>();
  private final Deque<String> tokens = new ArrayDeque<>();

  public synchronized Secret add(String value) {
    // Masking the program's name in every remedy would give such a password away.
    if (!value.equals("sfmirror")) {
      configured.add(value);
      configured.add(URLEncoder.encode(value, UTF_8));
    }
    return new Secret(value);
  }

  /** Keeps only the latest tokens, as a scheduler gets new ones for years. */
  public synchronized Secret addToken(String value) {
    tokens.addFirst(value);
    if (tokens.size() > TOKENS_KEPT) {
      tokens.removeLast();
    }
    return new Secret(value);
  }

  /** Notes any password that the URL carries. */
  public Secret addUrl(String url) {
    for (Pattern pattern : IN_URL) {
      for (MatchResult match : pattern.matcher(url).results().toList()) {
        String value = match.group(2);
        add(value);
        if (value.startsWith("{") && value.endsWith("}")) {
          add(value.substring(1, value.length() - 1).replace("}}", "}"));
        }
      }
    }
    return new Secret(url);
  }

  public static boolean isInUrl(String url) {
    return IN_URL.stream().anyMatch(pattern -> pattern.matcher(url).find());
  }

  public synchronized String redact(String text) {
    List<String> known = new ArrayList<>(configured);
    known.addAll(tokens);
    known.sort(Comparator.comparingInt(String::length).reversed());
    String clean = text;
    for (String secret : known) {
      if (secret.length() >= DISTINCTIVE) {
        clean = clean.replace(secret, MASK);
      } else if (secret.length() >= SHORTEST && clean.contains(secret)) {
        clean =
            clean.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})", MASK);
      }
    }
    for (Pattern pattern : IN_URL) {
      clean = pattern.matcher(clean).replaceAll("$1" + MASK);
    }
    return SESSION_ID.matcher(clean).replaceAll(MASK);
  }
}
